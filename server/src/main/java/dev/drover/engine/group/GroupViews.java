package dev.drover.engine.group;

import com.google.common.base.CaseFormat;
import dev.drover.resources.Fields;
import dev.drover.resources.GroupRules;
import dev.drover.state.Ending;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Revision;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import java.time.Instant;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** How a group and its instances look to users. */
public final class GroupViews {
    private GroupViews() {}

    public static ManagedInstance instance(Instance instance, GroupSnapshot group) {
        InstanceGroupManager spec = group.spec();
        GroupState state = group.state();
        Serving serving = group.serving();
        Revision revision = state.getRevisionsOrThrow(instance.getRevision());
        ManagedInstance.Builder view = ManagedInstance.newBuilder()
                .setName(instance.getName())
                .setInstance(Instances.path(instance))
                .setGroup(instance.getGroup())
                .setZone(instance.getZone())
                .setId(instance.getId())
                .setInstanceStatus(serving.isUnknown(instance) ? InstanceStatus.Value.UNKNOWN : status(instance))
                .setServing(serving.isServing(instance))
                .setCurrentAction(instance.getAction())
                .setMachineType(Instances.machineType(instance, state))
                .setBusy(instance.getBusy())
                .setDraining(Instances.isDraining(instance))
                .setPool(instance.getClaim().getPool())
                .setReservation(instance.getClaim().getReservation())
                .setPlacement(instance.getPlacement());
        if (instance.getPhase() == Instance.Phase.DRAINING
                || (instance.getPhase() == Instance.Phase.STOPPING && instance.getKillAt() != 0)) {
            long drained = Math.max(instance.getBalancedUntil(), instance.getBusy() ? instance.getDrainUntil() : 0);
            view.setDeadline(Instant.ofEpochMilli(
                            instance.getPhase() == Instance.Phase.DRAINING ? drained : instance.getKillAt())
                    .toString());
        }
        if (!Instances.isLeaving(instance)) {
            view.setVersion(Revisions.version(revision));
        }
        if (GroupRules.autohealing(spec).isPresent()) {
            view.setHealth(instance.getHealth());
        }
        if (instance.hasPreserved()) {
            view.setPreservedStateFromConfig(instance.getPreserved());
        }
        if (GroupRules.hasStatefulPolicy(spec)) {
            view.setPreservedStateFromPolicy(spec.getStatefulPolicy());
        }
        if (instance.hasLastError()) {
            view.getLastAttemptBuilder().addErrors(instance.getLastError());
        }
        if (instance.hasEndpoint()) {
            view.setEndpoint(instance.getEndpoint());
        }
        if (instance.hasRemoval()) {
            view.setRemoval(instance.getRemoval());
        }
        return view.build();
    }

    private static InstanceStatus.Value status(Instance instance) {
        return switch (instance.getPhase()) {
            case RUNNING, DRAINING -> InstanceStatus.Value.RUNNING;
            case STARTING -> InstanceStatus.Value.STAGING;
            case STOPPING, ENDED ->
                instance.getEnding() == Ending.ABANDON ? InstanceStatus.Value.RUNNING : InstanceStatus.Value.STOPPING;
            case STOPPED ->
                instance.getRole() == Instance.Role.SERVING
                        ? InstanceStatus.Value.TERMINATED
                        : InstanceStatus.Value.STOPPED;
            case SUSPENDING -> InstanceStatus.Value.SUSPENDING;
            case SUSPENDED -> InstanceStatus.Value.SUSPENDED;
            default ->
                instance.getAction() == InstanceAction.Value.RECREATING
                        ? InstanceStatus.Value.REPAIRING
                        : InstanceStatus.Value.PROVISIONING;
        };
    }

    /** Adds an instance to its zone's counts, unless it is a standby or leaving. */
    public static void count(Instance instance, Serving serving, Map<String, GroupStatus.ZoneCount.Builder> zones) {
        if (instance.getRole() == Instance.Role.SERVING && !Instances.isLeaving(instance)) {
            GroupStatus.ZoneCount.Builder zone =
                    zones.computeIfAbsent(instance.getZone(), _ -> GroupStatus.ZoneCount.newBuilder());
            boolean unknown = serving.isUnknown(instance);
            zone.setInstances(zone.getInstances() + (Instances.isMember(instance) ? 1 : 0))
                    .setRunning(zone.getRunning() + (Instances.isRunning(instance) && !unknown ? 1 : 0))
                    .setServing(zone.getServing() + (serving.isServing(instance) ? 1 : 0))
                    .setUnknown(zone.getUnknown() + (unknown ? 1 : 0));
        }
    }

    /**
     * @param passDue whether a change is waiting for a pass, in which case the group is not yet stable
     * @param lastFailure the latest error of an instance, by its path
     */
    public static InstanceGroupManager.Builder group(
            GroupSnapshot group, boolean passDue, long now, Function<String, Optional<ErrorDetail>> lastFailure) {
        InstanceGroupManager spec = group.spec();
        GroupState state = group.state();
        Serving serving = group.serving();
        Map<String, GroupStatus.ZoneCount.Builder> zones = new TreeMap<>();
        GroupRules.zones(spec).forEach(zone -> zones.put(zone, GroupStatus.ZoneCount.newBuilder()));
        Map<InstanceAction.Value, Integer> actions = new EnumMap<>(InstanceAction.Value.class);
        BitSet revisions = new BitSet();
        boolean idle = true;
        int draining = 0;
        for (Instance instance : group.instances().all()) {
            actions.merge(instance.getAction(), 1, Integer::sum);
            count(instance, serving, zones);
            if (!Instances.isLeftBehind(instance)) {
                revisions.set(instance.getRevision());
                idle &= instance.getAction() == InstanceAction.Value.NONE;
                draining += Instances.isDraining(instance) ? 1 : 0;
            }
        }
        boolean configured = revisions.stream()
                .allMatch(revision -> state.getRevisionsOrThrow(revision)
                        .getAllInstancesConfig()
                        .equals(spec.getAllInstancesConfig()));
        InstanceGroupManager.Builder view = spec.toBuilder();
        actions.forEach((action, count) ->
                view.putCurrentActions(CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, action.name()), count));
        Conditions conditions = new Conditions(group, now);
        GroupStatus.Builder status = view.getStatusBuilder()
                .setIsStable(idle && conditions.isWhole() && !passDue && !state.getDeleting())
                .setTargetSize(state.getTargetSize())
                .setDraining(draining)
                .setDeleting(state.getDeleting());
        conditions.addTo(status, lastFailure);
        status.getVersionTargetBuilder().setIsReached(state.getVersionsReached() && !passDue);
        status.getAllInstancesConfigBuilder().setEffective(configured);
        if (spec.hasAllInstancesConfig()) {
            status.getAllInstancesConfigBuilder().setCurrentRevision(Fields.digest(spec.getAllInstancesConfig()));
        }
        zones.forEach((name, count) -> status.putZones(name, count.build()));
        return view;
    }
}
