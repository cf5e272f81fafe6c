package dev.drover.resources;

import dev.drover.schedule.Starts;
import dev.drover.v1.AutoscalingPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Warnings about an autoscaler's schedules. */
final class ScheduleAdvice {
    private ScheduleAdvice() {}

    static List<Advice> of(AutoscalingPolicy policy, Problems problems, Instant now) {
        List<Advice> advice = new ArrayList<>();
        new TreeMap<>(policy.getScalingSchedulesMap()).forEach((name, schedule) -> {
            FieldPath path =
                    FieldPath.of("autoscaling_policy.scaling_schedules").key(name);
            if (policy.hasMaxNumReplicas() && schedule.getMinRequiredReplicas() > policy.getMaxNumReplicas()) {
                advice.add(new Advice(
                        path.field("min_required_replicas"),
                        "Schedule '" + name + "' asks for more than the maximum",
                        "It asks for %d instances and will get %d. Raise max_replicas, or lower min_required_replicas."
                                .formatted(schedule.getMinRequiredReplicas(), policy.getMaxNumReplicas())));
            }
            if (!problems.known(path.field("schedule"), path.field("time_zone"), path.field("duration_sec"))) {
                return;
            }
            Starts starts = AutoscalerRules.starts(schedule);
            if (starts.next(now.minusSeconds(schedule.getDurationSec())).isEmpty()) {
                advice.add(new Advice(
                        path.field("schedule"),
                        "Schedule '" + name + "' never starts",
                        "'" + schedule.getSchedule()
                                + "' has no occurrence from now on. Correct its date, or remove it."));
            }
            if (starts.cron().restrictsBothDays()) {
                advice.add(
                        new Advice(
                                path.field("schedule"),
                                "Schedule '" + name + "' restricts both day fields",
                                "'" + schedule.getSchedule()
                                        + "' starts on each day that matches either the day of the month or the day of the week, so it cannot mean a day such as the first Tuesday. If that is not what you want, write * in one of them."));
            }
        });
        return advice;
    }
}
