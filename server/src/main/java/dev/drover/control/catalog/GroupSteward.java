package dev.drover.control.catalog;

import static java.util.Comparator.comparingInt;

import com.google.common.base.Strings;
import dev.drover.control.loop.Reconciler;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupViews;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.Refusal;
import dev.drover.state.GroupState;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class GroupSteward implements Steward<InstanceGroupManager> {
    private static final int DEFAULT_ZONE_COUNT = 3;
    private static final int ZONES_TO_SUGGEST = 8;

    private final Fleet fleet;
    private final Reconciler reconciler;

    GroupSteward(Fleet fleet, Reconciler reconciler) {
        this.fleet = fleet;
        this.reconciler = reconciler;
    }

    @Override
    public InstanceGroupManager admit(InstanceGroupManager request, @Nullable InstanceGroupManager stored) {
        String path = request.getPath();
        GroupState state = stored == null ? GroupState.getDefaultInstance() : GroupSizes.changeable(fleet, path);
        InstanceGroupManager.Builder builder = request.toBuilder().setTargetSize(request.getTargetSize());
        if (GroupRules.zones(request).isEmpty()) {
            builder.getDistributionPolicyBuilder().addAllZones(defaultZones(request));
        }
        InstanceGroupManager group = builder.build();

        Problems problems = new Problems();
        checkZones(group, problems);
        problems.throwIfAny();
        checkTemplates(group, problems);
        fleet.autoscalerOf(path)
                .ifPresent(autoscaler -> GroupRules.barToAutoscaling(group)
                        .ifPresent(bar -> problems.add(
                                FieldPath.of("distribution_policy.target_shape"),
                                GroupRules.shape(group),
                                bar + ", or delete the autoscaler '" + autoscaler.getName() + "' first.")));
        problems.throwIfAny();

        if (stored == null) {
            fleet.groupStates.put(
                    path, state.toBuilder().setTargetSize(group.getTargetSize()).build());
        } else if (group.getTargetSize() != stored.getTargetSize()) {
            GroupSizes.resize(fleet, group, group.getTargetSize());
        }
        return group;
    }

    private List<String> defaultZones(InstanceGroupManager group) {
        List<String> zones =
                zonesOf(group.getRegion()).limit(DEFAULT_ZONE_COUNT).toList();
        if (zones.isEmpty()) {
            throw Refusal.invalid(
                    "region",
                    group.getRegion(),
                    "No zone is in this region. Create one with drover_zone, or use one of "
                            + suggest(fleet.zones.all().stream().map(Zone::getRegion), group.getRegion()) + ".");
        }
        return zones;
    }

    private Stream<String> zonesOf(String region) {
        return fleet.zones.all().stream()
                .filter(zone -> zone.getRegion().equals(region))
                .map(Zone::getName);
    }

    private void checkZones(InstanceGroupManager group, Problems problems) {
        FieldPath path = FieldPath.of(group.hasZone() ? "zone" : "distribution_policy.zones");
        for (String name : GroupRules.zones(group)) {
            Zone zone = fleet.zones.find(Paths.zone(name));
            if (zone == null) {
                problems.add(
                        path,
                        name,
                        "There is no such zone. Create it with drover_zone, or use one of "
                                + suggest(fleet.zones.all().stream().map(Zone::getName), name) + ".");
            } else if (group.hasRegion() && !zone.getRegion().equals(group.getRegion())) {
                problems.add(
                        path,
                        name,
                        "This zone is in the region '%s'. Use zones of '%s': %s."
                                .formatted(
                                        zone.getRegion(),
                                        group.getRegion(),
                                        zonesOf(group.getRegion()).toList()));
            }
        }
    }

    private static List<String> suggest(Stream<String> names, String given) {
        return names.distinct()
                .sorted(comparingInt(name -> -Strings.commonPrefix(name, given).length()))
                .limit(ZONES_TO_SUGGEST)
                .toList();
    }

    private void checkTemplates(InstanceGroupManager group, Problems problems) {
        boolean runsProcesses = !fleet.server().getEmulated()
                && GroupRules.zones(group).stream()
                        .anyMatch(zone -> fleet.zone(zone).getDriver() == Zone.Driver.PROCESS);
        for (int i = 0; i < group.getVersionsCount(); i++) {
            FieldPath field = FieldPath.of("versions").index(i).field("instance_template");
            String path = group.getVersions(i).getInstanceTemplate();
            InstanceTemplate template = fleet.templates.find(path);
            if (template == null) {
                problems.add(field, path, "There is no such template. Create it first.");
            } else if (runsProcesses && template.getProperties().getCommandCount() == 0) {
                problems.add(
                        field,
                        path,
                        "The group's zones run processes, and this template has no command. Give it"
                                + " one, or rehearse on `drover server --emulate`.");
            }
        }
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
                group, fleet.groupStates.get(path), fleet.instancesOf(path).values(), reconciler.isDue(path));
        fleet.autoscalerOf(path).ifPresent(autoscaler -> view.getStatusBuilder().setAutoscaler(autoscaler.getPath()));
        return view.build();
    }
}
