package dev.drover.engine.sizing;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multiset;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.capacity.Errors;
import dev.drover.engine.capacity.Room;
import dev.drover.engine.group.GroupSnapshot;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Surroundings;
import dev.drover.resources.GroupRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.Recommendation;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.StatusDetail;
import dev.drover.v1.Vote;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** The warnings and errors that an autoscaler reports. */
public final class StatusDetails {
    private static final Set<StatusDetail.Type> ERRORS = EnumSet.of(
            StatusDetail.Type.SCALING_TARGET_DOES_NOT_EXIST,
            StatusDetail.Type.CUSTOM_METRIC_INVALID,
            StatusDetail.Type.BACKEND_SERVICE_DOES_NOT_EXIST,
            StatusDetail.Type.MORE_THAN_ONE_BACKEND_SERVICE,
            StatusDetail.Type.UNSUPPORTED_MAX_RATE_LOAD_BALANCING_CONFIGURATION,
            StatusDetail.Type.NOT_ENOUGH_QUOTA_AVAILABLE,
            StatusDetail.Type.ZONE_RESOURCE_STOCKOUT,
            StatusDetail.Type.REGION_RESOURCE_STOCKOUT);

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

    public static List<StatusDetail> of(AutoscalingPolicy policy, Recommendation recommendation, GroupSnapshot group) {
        StatusDetails found = new StatusDetails();
        recommendation.getVotesList().stream()
                .filter(Vote::hasProblem)
                .map(Vote::getProblem)
                .distinct()
                .forEach(found.details::add);
        found.addInstances(group);
        found.addMode(policy.getMode());
        found.addBounds(policy, recommendation);
        new TreeMap<>(policy.getScalingSchedulesMap())
                .forEach((name, schedule) -> found.addSchedule(policy, name, schedule));
        return found.details;
    }

    private void addInstances(GroupSnapshot group) {
        List<Instance> members = group.instances().all().stream()
                .filter(Instances::isActiveMember)
                .toList();
        if (!members.isEmpty()
                && members.stream()
                        .noneMatch(instance -> Instances.isRunning(instance)
                                && !group.serving().isUnknown(instance))) {
            add(StatusDetail.Type.ALL_INSTANCES_UNHEALTHY, "None of the group's instances is known to run.");
        }
        List<ErrorDetail> shortages = members.stream()
                .filter(instance -> !instance.hasClaim())
                .map(Instance::getLastError)
                .toList();
        shortages.stream()
                .filter(error -> error.getCode().equals(Errors.QUOTA_EXCEEDED))
                .findFirst()
                .ifPresent(error -> add(StatusDetail.Type.NOT_ENOUGH_QUOTA_AVAILABLE, error.getMessage()));

        // A full zone matters only if the group wanted more there.
        Multiset<String> placed =
                Instances.perZone(members.stream().filter(Instance::hasClaim).toList());
        List<String> zones = GroupRules.zones(group.spec());
        int fullest = zones.stream().mapToInt(placed::count).max().orElseThrow();
        boolean waiting = shortages.stream()
                .anyMatch(error -> error.getCode().equals(Errors.STOCKOUT)
                        || error.getCode().equals(Errors.ZONE_DOWN));
        Surroundings outside = group.surroundings();
        Room room = new Room(outside, outside.ledger());
        Demand demand = Demand.of(
                group.spec(),
                outside.template(group.spec().getVersions(0).getInstanceTemplate())
                        .getProperties());
        List<String> full = zones.stream()
                .filter(zone -> (waiting || placed.count(zone) < fullest - 1)
                        && !ZoneRules.isAvoided(room.zone(zone))
                        && demand.canRunIn(room.zone(zone))
                        && room.offer(zone, demand).isEmpty())
                .filter(zone -> !room.shortage(zone, demand, "").getCode().equals(Errors.QUOTA_EXCEEDED))
                .toList();
        if (group.spec().hasRegion() && full.equals(zones)) {
            add(StatusDetail.Type.REGION_RESOURCE_STOCKOUT, "No zone of the group has room for more instances.");
        } else if (!full.isEmpty()) {
            add(
                    StatusDetail.Type.ZONE_RESOURCE_STOCKOUT,
                    full.stream()
                            .map(zone -> room.zone(zone).getDown() ? zone + " (which is down)" : zone)
                            .collect(joining(", ", "There is no room for more instances in ", ".")));
        }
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
