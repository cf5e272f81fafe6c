package dev.drover.control.catalog;

import static java.util.stream.Collectors.joining;

import dev.drover.control.loop.Reconciler;
import dev.drover.control.state.Fleet;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.group.GroupViews;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.state.GroupState;
import dev.drover.state.Stray;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Zone;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class GroupSteward implements Steward<InstanceGroupManager> {
    private static final int NAMED_STRAYS = 20;

    private final Fleet fleet;
    private final Reconciler reconciler;
    private final Places places;

    GroupSteward(Fleet fleet, Reconciler reconciler) {
        this.fleet = fleet;
        this.reconciler = reconciler;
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
        GroupRules.zones(group).forEach(zone -> places.checkAdmitted(zone, group.getProject()));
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
        String path = group.getPath();
        InstanceGroupManager.Builder view = GroupViews.group(
                group, fleet.groupStates.get(path), fleet.instancesOf(path).all(), reconciler.isDue(path));
        fleet.autoscalerOf(path).ifPresent(autoscaler -> view.getStatusBuilder().setAutoscaler(autoscaler.getPath()));
        view.getStatusBuilder()
                .getStatefulBuilder()
                .setHasStatefulConfig(GroupRules.hasStatefulPolicy(group)
                        || !fleet.configsOf(path).isEmpty())
                .getPerInstanceConfigsBuilder()
                .setAllEffective(fleet.configsOf(path).stream()
                        .allMatch(config ->
                                InstanceConfigSteward.status(fleet, config) == PerInstanceConfig.Status.EFFECTIVE));
        return view.setStatus(view.getStatusBuilder().addAllProblems(problems(group)))
                .build();
    }

    private List<String> problems(InstanceGroupManager group) {
        List<String> problems = new ArrayList<>();
        GroupRules.zones(group).stream()
                .map(zone -> fleet.zone(zone).getProblem())
                .filter(problem -> !problem.isEmpty())
                .forEach(problems::add);
        List<Stray> unknown = fleet.strays.ofGroup(group.getPath());
        if (!unknown.isEmpty()) {
            problems.add(
                    "%d of its instances run that the store does not know: %s. They are left alone, and take the place of new ones until they end."
                            .formatted(
                                    unknown.size(),
                                    unknown.stream()
                                            .limit(NAMED_STRAYS)
                                            .map(stray -> Paths.name(stray.getPath()))
                                            .sorted()
                                            .collect(joining(", "))));
        }
        return problems;
    }
}
