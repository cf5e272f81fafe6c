package dev.drover.control.catalog;

import dev.drover.control.loop.Reconciler;
import dev.drover.control.state.Fleet;
import dev.drover.engine.capacity.Demand;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.resources.Problems;
import dev.drover.state.GroupState;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Zone;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class GroupSteward implements Steward<InstanceGroupManager> {

    private final Fleet fleet;
    private final Reconciler reconciler;
    private final Places places;
    private final GroupStatuses statuses;

    GroupSteward(Workplace at) {
        fleet = at.fleet();
        reconciler = at.reconciler();
        statuses = new GroupStatuses(at);
        places = new Places(fleet);
    }

    @Override
    public InstanceGroupManager admit(InstanceGroupManager request, @Nullable InstanceGroupManager stored) {
        String path = request.getPath();
        GroupState state = stored == null ? GroupState.getDefaultInstance() : GroupSizes.changeable(fleet, path);
        InstanceGroupManager.Builder builder = request.toBuilder()
                .setTargetSize(request.getTargetSize())
                .setTargetStoppedSize(request.getTargetStoppedSize())
                .setTargetSuspendedSize(request.getTargetSuspendedSize());
        if (GroupRules.zones(request).isEmpty()) {
            builder.getDistributionPolicyBuilder().addAllZones(defaultZones(request));
        }
        InstanceGroupManager group = builder.build();

        Problems problems = new Problems();
        GroupRules.zones(group)
                .forEach(zone -> places.checkZone(
                        zone,
                        group.getRegion(),
                        FieldPath.of(group.hasZone() ? "zone" : "distribution_policy.zones"),
                        problems));
        problems.throwIfAny();
        places.checkAdmitted(GroupRules.zones(group), group.getProject());
        // Again, since some rules count the zones.
        Kinds.GROUP.validate(group, problems);
        new GroupFit(fleet, group, stored, problems).check();
        fleet.autoscalerOf(path)
                .ifPresent(autoscaler -> GroupRules.barToAutoscaling(group)
                        .ifPresent(bar -> problems.add(
                                bar.path(),
                                bar.value(),
                                bar.remedy() + ", or delete the autoscaler '" + autoscaler.getName() + "' first.")));
        problems.throwIfAny();

        fleet.groupStates.put(
                path,
                state.toBuilder()
                        .setTargetSize(stored == null ? group.getTargetSize() : state.getTargetSize())
                        .setStoppedSize(group.getTargetStoppedSize())
                        .setSuspendedSize(group.getTargetSuspendedSize())
                        .build());
        if (stored != null && group.getTargetSize() != stored.getTargetSize()) {
            GroupSizes.resize(fleet, reconciler, group, group.getTargetSize());
        }
        return group;
    }

    /** If no zone can run the template, any are chosen, so that the check of the hardware can say what is missing. */
    private List<String> defaultZones(InstanceGroupManager group) {
        List<Zone> zones = places.zonesOf(group.getRegion());
        List<Zone> capable = zones.stream()
                .filter(zone -> places.admits(zone.getName(), group.getProject()))
                .filter(zone -> group.getVersionsList().stream()
                        .allMatch(version -> Demand.of(
                                        group,
                                        fleet.template(version.getInstanceTemplate())
                                                .getProperties())
                                .canRunIn(zone)))
                .toList();
        return (capable.isEmpty() ? zones : capable)
                .stream()
                        .map(Zone::getName)
                        .limit(GroupRules.DEFAULT_ZONE_COUNT)
                        .toList();
    }

    @Override
    public boolean release(InstanceGroupManager group) {
        fleet.groupStates.put(
                group.getPath(),
                fleet.groupStates.get(group.getPath()).toBuilder()
                        .setDeleting(true)
                        .build());
        return false;
    }

    @Override
    public InstanceGroupManager present(InstanceGroupManager group) {
        return statuses.of(group);
    }
}
