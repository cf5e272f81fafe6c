package dev.drover.resources;

import com.google.common.base.Ascii;
import com.google.protobuf.FieldMask;
import dev.drover.schedule.Starts;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.ScalingSchedule;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Changes to one schedule of an autoscaler, and what one would do. The result keeps the etag that it was read with. */
public final class ScheduleEdits {
    public static final FieldMask POLICY =
            FieldMask.newBuilder().addPaths("autoscaling_policy").build();

    /** @param note what a clock change does to it, if anything */
    public record Window(String start, String end, String words, String note) {}

    public record Preview(List<Window> windows, List<String> warnings) {}

    private static final DateTimeFormatter DAY_AND_TIME =
            DateTimeFormatter.ofPattern("EEEE d MMMM yyyy 'at' HH:mm", Locale.ENGLISH);

    private ScheduleEdits() {}

    public static ScalingSchedule get(Autoscaler autoscaler, String name) {
        Map<String, ScalingSchedule> schedules =
                autoscaler.getAutoscalingPolicy().getScalingSchedulesMap();
        ScalingSchedule schedule = schedules.get(name);
        if (schedule == null) {
            throw new Refusal(
                    Refusal.Code.NOT_FOUND,
                    "There is no schedule '" + name + "'. The group has "
                            + (schedules.isEmpty()
                                    ? "none"
                                    : Ascii.truncate(String.join(", ", new TreeSet<>(schedules.keySet())), 200, "..."))
                            + ".");
        }
        return schedule;
    }

    public static Autoscaler add(Autoscaler autoscaler, String name, ScalingSchedule schedule) {
        if (autoscaler.getAutoscalingPolicy().containsScalingSchedules(name)) {
            throw new Refusal(
                    Refusal.Code.ALREADY_EXISTS,
                    "There is already a schedule '" + name + "'. Edit that one, or choose another name.");
        }
        return edited(autoscaler, policy -> policy.putScalingSchedules(name, schedule));
    }

    /** @param changes only its fields that are set */
    public static Autoscaler change(Autoscaler autoscaler, String name, ScalingSchedule changes) {
        return edited(
                autoscaler,
                policy -> policy.putScalingSchedules(
                        name,
                        get(autoscaler, name).toBuilder().mergeFrom(changes).build()));
    }

    public static Autoscaler setDisabled(Autoscaler autoscaler, String name, boolean disabled) {
        return change(
                autoscaler,
                name,
                ScalingSchedule.newBuilder().setDisabled(disabled).build());
    }

    public static Autoscaler remove(Autoscaler autoscaler, String name) {
        var _ = get(autoscaler, name);
        return edited(autoscaler, policy -> policy.removeScalingSchedules(name));
    }

    public static Autoscaler edited(Autoscaler autoscaler, Consumer<AutoscalingPolicy.Builder> edit) {
        Autoscaler.Builder builder = autoscaler.toBuilder();
        edit.accept(builder.getAutoscalingPolicyBuilder());
        return builder.build();
    }

    /**
     * The window that is open, if one is, and those that follow.
     *
     * @throws Refusal if the schedule is not valid
     */
    public static Preview preview(String name, ScalingSchedule schedule, int maximum, Instant now, int count) {
        Autoscaler alone = Kinds.AUTOSCALER.normalize(add(
                Autoscaler.newBuilder()
                        .setName("a")
                        .setRegion("r")
                        .setTarget("g")
                        .setAutoscalingPolicy(AutoscalingPolicy.newBuilder().setMaxNumReplicas(maximum))
                        .build(),
                name,
                schedule));
        Problems problems = new Problems();
        Kinds.AUTOSCALER.validate(alone, problems);
        problems.throwIfAny();
        Starts starts = AutoscalerRules.starts(schedule);
        Duration length = Duration.ofSeconds(schedule.getDurationSec());
        List<Window> windows = Stream.concat(
                        starts.next(now.minus(length)).filter(start -> !start.isAfter(now)).stream(), starts.after(now))
                .limit(count)
                .map(start -> {
                    ZonedDateTime from = start.atZone(starts.zone());
                    ZonedDateTime to = from.plus(length);
                    String until = to.toLocalDate().equals(from.toLocalDate())
                            ? to.toLocalTime().toString()
                            : DAY_AND_TIME.format(to);
                    String when = start.isAfter(now) ? "in " + Spans.roughly(Duration.between(now, start)) : "open now";
                    return new Window(
                            DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(from),
                            DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(to),
                            DAY_AND_TIME.format(from) + ", until " + until + " (" + when + ")",
                            starts.clockChange(start, length));
                })
                .toList();
        return new Preview(
                windows,
                Kinds.AUTOSCALER.advise(alone, problems, now).stream()
                        .map(advice -> advice.summary() + ". " + advice.detail())
                        .toList());
    }
}
