package dev.drover.resources;

import com.google.common.base.Ascii;
import com.google.protobuf.FieldMask;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.ScalingSchedule;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Changes to one schedule of an autoscaler. The result keeps the etag that it was read with. */
public final class ScheduleEdits {
    public static final FieldMask POLICY =
            FieldMask.newBuilder().addPaths("autoscaling_policy").build();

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
}
