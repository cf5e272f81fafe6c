package dev.drover.engine.sizing;

import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Recommendation;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.StatusDetail;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** The warnings and errors that an autoscaler reports. */
public final class StatusDetails {
    private static final Set<StatusDetail.Type> ERRORS = EnumSet.of(StatusDetail.Type.SCALING_TARGET_DOES_NOT_EXIST);

    private final List<StatusDetail> details = new ArrayList<>();

    private StatusDetails() {}

    public static boolean isError(StatusDetail detail) {
        return ERRORS.contains(detail.getType());
    }

    public static List<StatusDetail> withoutGroup(Autoscaler autoscaler) {
        StatusDetails found = new StatusDetails();
        found.add(
                StatusDetail.Type.SCALING_TARGET_DOES_NOT_EXIST,
                "The group '" + autoscaler.getTarget() + "' does not exist. Create it, or delete this autoscaler.");
        return found.details;
    }

    public static List<StatusDetail> of(AutoscalingPolicy policy, Recommendation recommendation) {
        StatusDetails found = new StatusDetails();
        found.addMode(policy.getMode());
        found.addBounds(policy, recommendation);
        new TreeMap<>(policy.getScalingSchedulesMap())
                .forEach((name, schedule) -> found.addSchedule(policy, name, schedule));
        return found.details;
    }

    private void addMode(AutoscalingPolicy.Mode mode) {
        if (mode != AutoscalingPolicy.Mode.ON) {
            add(StatusDetail.Type.valueOf("MODE_" + mode), "Autoscaling operates in a restricted mode: " + mode + ".");
        }
    }

    private void addBounds(AutoscalingPolicy policy, Recommendation recommendation) {
        if (policy.getMinNumReplicas() == policy.getMaxNumReplicas()) {
            add(StatusDetail.Type.MIN_EQUALS_MAX, "The minimum equals the maximum, so the size cannot vary.");
        }
        if (recommendation.getLimit() == Recommendation.Limit.MAXIMUM) {
            add(
                    StatusDetail.Type.CAPPED_AT_MAX_NUM_REPLICAS,
                    "The signals ask for %d instances, but the maximum is %d."
                            .formatted(recommendation.getVotes(0).getSize(), recommendation.getSize()));
        }
    }

    private void addSchedule(AutoscalingPolicy policy, String name, ScalingSchedule schedule) {
        if (schedule.getDisabled()) {
            return;
        }
        int size = schedule.getMinRequiredReplicas();
        if (size > policy.getMaxNumReplicas()) {
            add(
                    StatusDetail.Type.SCHEDULED_INSTANCES_GREATER_THAN_AUTOSCALER_MAX,
                    "The schedule '%s' asks for %d instances, more than the maximum of %d."
                            .formatted(name, size, policy.getMaxNumReplicas()));
        } else if (size < policy.getMinNumReplicas()) {
            add(
                    StatusDetail.Type.SCHEDULED_INSTANCES_LESS_THAN_AUTOSCALER_MIN,
                    "The schedule '%s' asks for %d instances, fewer than the minimum of %d."
                            .formatted(name, size, policy.getMinNumReplicas()));
        }
    }

    private void add(StatusDetail.Type type, String message) {
        details.add(StatusDetail.newBuilder().setType(type).setMessage(message).build());
    }
}
