package dev.drover.resources;

import dev.drover.schedule.Cron;
import dev.drover.schedule.ScheduleException;
import dev.drover.schedule.Starts;
import dev.drover.schedule.TimeZones;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.CpuUtilization;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.ScaleInControl;
import dev.drover.v1.ScalingSchedule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** The rules of an autoscaler, and the values that follow from its settings. */
public final class AutoscalerRules implements Kind.Rules<Autoscaler> {
    private static final FieldPath POLICY = FieldPath.of("autoscaling_policy");
    private static final int DEFAULT_MINIMUM = 2;
    private static final int DEFAULT_STABILIZATION_SEC = 600;

    private static final int DEFAULT_SCALE_IN_WINDOW_SEC = 600;

    AutoscalerRules() {}

    private static boolean hasSignal(AutoscalingPolicy policy) {
        return policy.hasCpuUtilization()
                || policy.hasLoadBalancingUtilization()
                || policy.getCustomMetricUtilizationsCount() > 0
                || policy.getScalingSchedulesCount() > 0;
    }

    public static Starts starts(ScalingSchedule schedule) {
        return Starts.parse(
                schedule.getSchedule(),
                schedule.getTimeZone(),
                schedule.getExceptDatesList().toArray(String[]::new));
    }

    public static boolean predicts(AutoscalingPolicy policy) {
        return policy.getCpuUtilization().getPredictiveMethod() == CpuUtilization.Method.OPTIMIZE_AVAILABILITY;
    }

    /** Whether a signal reads a metric. */
    public static boolean reads(AutoscalingPolicy policy, String metric) {
        return (policy.hasLoadBalancingUtilization() && metric.equals(MetricRules.REQUEST_RATE))
                || policy.getCustomMetricUtilizationsList().stream()
                        .anyMatch(each -> each.getMetric().equals(metric));
    }

    public static Duration stabilization(AutoscalingPolicy policy) {
        return Duration.ofSeconds(
                policy.hasStabilizationPeriodSec()
                        ? policy.getStabilizationPeriodSec()
                        : Math.max(DEFAULT_STABILIZATION_SEC, policy.getCoolDownPeriodSec()));
    }

    /** Zero if there is no scale-in control. */
    public static Duration scaleInWindow(AutoscalingPolicy policy) {
        ScaleInControl control = policy.getScaleInControl();
        return Duration.ofSeconds(
                policy.hasScaleInControl() && !control.hasTimeWindowSec()
                        ? DEFAULT_SCALE_IN_WINDOW_SEC
                        : control.getTimeWindowSec());
    }

    /** Whether it sets its group's size, as opposed to only recommending one. */
    public static boolean acts(Autoscaler autoscaler) {
        return autoscaler.getAutoscalingPolicy().getMode() != AutoscalingPolicy.Mode.OFF;
    }

    @Override
    public Autoscaler withDefaults(Autoscaler autoscaler) {
        if (!autoscaler.hasAutoscalingPolicy()) {
            return autoscaler;
        }
        AutoscalingPolicy.Builder policy = autoscaler.getAutoscalingPolicy().toBuilder();
        if (!policy.hasMinNumReplicas()) {
            policy.setMinNumReplicas(Math.clamp(policy.getMaxNumReplicas(), 0, DEFAULT_MINIMUM));
        }
        if (!hasSignal(autoscaler.getAutoscalingPolicy())) {
            policy.getCpuUtilizationBuilder()
                    .mergeFrom(new Normalizer(autoscaler).normalize(CpuUtilization.getDefaultInstance()));
        }
        return autoscaler.toBuilder().setAutoscalingPolicy(policy).build();
    }

    @Override
    public void check(Autoscaler autoscaler, Problems problems) {
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        References.checkBeside(autoscaler, "target", problems);
        if (policy.hasMaxNumReplicas() && policy.getMinNumReplicas() > Math.max(0, policy.getMaxNumReplicas())) {
            problems.add(
                    POLICY.field("min_num_replicas"),
                    policy.getMinNumReplicas(),
                    "The minimum is above the maximum of " + policy.getMaxNumReplicas()
                            + ". Lower the minimum or raise the maximum.");
        }
        policy.getScalingSchedulesMap().forEach((name, schedule) -> {
            FieldPath path = POLICY.field("scaling_schedules").key(name);
            if (schedule.hasSchedule()) {
                checkParses(schedule.getSchedule(), Cron::parse, path.field("schedule"), problems);
            }
            checkParses(schedule.getTimeZone(), TimeZones::parse, path.field("time_zone"), problems);
            schedule.getExceptDatesList()
                    .forEach(date -> checkParses(date, Starts::parseDate, path.field("except_dates"), problems));
        });
        MetricRules.check(
                policy.getCustomMetricUtilizationsList(), POLICY.field("custom_metric_utilizations"), problems);
        if (policy.getScaleInControl().hasMaxScaledInReplicas()) {
            FixedOrPercent allowed = policy.getScaleInControl().getMaxScaledInReplicas();
            FieldPath path = POLICY.field("scale_in_control").field("max_scaled_in_replicas");
            UpdateChecks.checkOneAmount(allowed, path, problems);
            if (!allowed.hasFixed() && !allowed.hasPercent() && problems.known(path)) {
                problems.add(path.field("fixed"), null, "Write a number of 0 or more, or a percent.");
            }
        }
    }

    @Override
    public List<Advice> advise(Autoscaler autoscaler, Problems problems, Instant now) {
        return ScheduleAdvice.of(autoscaler.getAutoscalingPolicy(), problems, now);
    }

    @Override
    public void checkPatched(Autoscaler autoscaler) {
        if (!hasSignal(autoscaler.getAutoscalingPolicy())) {
            throw Refusal.invalid(
                    POLICY.toString(),
                    "no signal",
                    "A policy needs at least one signal. Add another before"
                            + " removing the last, or delete the autoscaler.");
        }
    }

    private static void checkParses(String text, Consumer<String> parser, FieldPath path, Problems problems) {
        try {
            parser.accept(text);
        } catch (ScheduleException e) {
            problems.add(path, text, String.valueOf(e.getMessage()));
        }
    }
}
