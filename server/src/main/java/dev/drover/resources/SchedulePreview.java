package dev.drover.resources;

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
import java.util.stream.Stream;

/** What a schedule would do. */
public record SchedulePreview(List<Window> windows, List<String> warnings) {
    /** @param note what a clock change does to it, if anything */
    public record Window(String start, String end, String words, String note) {}

    private static final DateTimeFormatter DAY_AND_TIME =
            DateTimeFormatter.ofPattern("EEEE d MMMM yyyy 'at' HH:mm", Locale.ENGLISH);

    /**
     * The window that is open, if one is, and those that follow.
     *
     * @throws Refusal if the schedule is not valid
     */
    public static SchedulePreview of(String name, ScalingSchedule schedule, int maximum, Instant now, int count) {
        Autoscaler alone = Kinds.AUTOSCALER.normalize(ScheduleEdits.add(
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
        return new SchedulePreview(
                windows,
                Kinds.AUTOSCALER.advise(alone, problems, now).stream()
                        .map(advice -> advice.summary() + ". " + advice.detail())
                        .toList());
    }
}
