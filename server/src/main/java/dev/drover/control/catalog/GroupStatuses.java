package dev.drover.control.catalog;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Instances;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.Stray;
import dev.drover.v1.AutoHealingPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Puts a group's status together, from its instances and from all that lies around them. */
final class GroupStatuses {
    private static final int NAMED_STRAYS = 20;
    private static final Duration FAULT_SHOWN_FOR = Duration.ofMinutes(5);

    private final Workplace at;
    private final Fleet fleet;

    GroupStatuses(Workplace at) {
        this.at = at;
        fleet = at.fleet();
    }

    InstanceGroupManager of(InstanceGroupManager group) {
        String path = group.getPath();
        InstanceGroupManager.Builder view = GroupViews.group(
                fleet.snapshot(path),
                at.reconciler().isDue(path),
                at.timeline().now(),
                instance -> lastError(path, instance));
        GroupStatus.Builder status = view.getStatusBuilder();
        fleet.autoscalerOf(path).ifPresent(autoscaler -> status.setAutoscaler(autoscaler.getPath()));
        status.getStatefulBuilder()
                .setHasStatefulConfig(GroupRules.hasStatefulPolicy(group)
                        || !fleet.configsOf(path).isEmpty())
                .getPerInstanceConfigsBuilder()
                .setAllEffective(fleet.configsOf(path).stream()
                        .allMatch(config ->
                                InstanceConfigSteward.status(fleet, config) == PerInstanceConfig.Status.EFFECTIVE));
        addUnknownInstances(group, status);
        addZones(group, status);
        addFaults(group, status);
        return view.build();
    }

    private Optional<ErrorDetail> lastError(String group, String instance) {
        return fleet.errors.newestFirst(group).values().stream()
                .filter(error -> error.getInstanceActionDetails().getInstance().equals(instance))
                .map(InstanceError::getError)
                .findFirst();
    }

    private void addUnknownInstances(InstanceGroupManager group, GroupStatus.Builder status) {
        List<Stray> unknown = fleet.strays.unknownOf(group.getPath());
        if (unknown.isEmpty()) {
            return;
        }
        status.setIsStable(false)
                .addConditions(GroupStatus.Condition.UNKNOWN_INSTANCES)
                .addProblems("Unknown instances: %d of its instances run that the store does not know: %s. %s"
                        .formatted(
                                unknown.size(),
                                unknown.stream()
                                        .map(stray -> Paths.name(stray.getPath()))
                                        .sorted()
                                        .limit(NAMED_STRAYS)
                                        .collect(joining(", ")),
                                unknown.stream().allMatch(Stray::hasStop)
                                        ? "They are being stopped."
                                        : "They do not count toward its size. End them with `drover groups stop-unknown "
                                                + group.getName() + "`."));
    }

    private void addZones(InstanceGroupManager group, GroupStatus.Builder status) {
        Set<String> names = new TreeSet<>(status.getZonesMap().keySet());
        Multiset<String> unstopped = HashMultiset.create();
        if (!fleet.unreachableZones().isEmpty()) {
            fleet.instancesOf(group.getPath())
                    .where(Instances::isLeaving)
                    .forEach(instance -> unstopped.add(instance.getZone()));
            fleet.strays.unknownOf(group.getPath()).stream()
                    .filter(Stray::hasStop)
                    .forEach(stray -> unstopped.add(stray.getZone()));
            names.addAll(unstopped);
        }
        for (String name : names) {
            Zone zone = fleet.zone(name);
            if (zone.getForgotten()) {
                status.addProblems("The zone '" + name + "' has been forgotten. Take it out of the group's zones.");
            } else if (zone.getUnreachable() && unstopped.contains(name)) {
                status.addProblems(
                        "%s %d of the group's instances there will be stopped when it answers. If it never will, run `drover zones forget %s`."
                                .formatted(zone.getProblem(), unstopped.count(name), name));
            } else if (!zone.getProblem().isEmpty()) {
                status.addProblems(zone.getProblem());
            } else if (zone.getDraining()
                    && status.getZonesOrDefault(name, GroupStatus.ZoneCount.getDefaultInstance())
                                    .getInstances()
                            > 0) {
                status.addProblems("The zone '" + name
                        + "' is draining, and some of the group's instances have not left it. `drover zones drain "
                        + name + "` says why.");
            }
        }
    }

    /** A zone's faults may be about another project's instances, so only their task is named. */
    private void addFaults(InstanceGroupManager group, GroupStatus.Builder status) {
        String check = GroupRules.autohealing(group)
                .map(AutoHealingPolicy::getHealthCheck)
                .orElse(group.getPath());
        at.faults()
                .recent(
                        FAULT_SHOWN_FOR,
                        subject -> subject.equals(group.getPath())
                                || subject.equals(check)
                                || (subject.startsWith(Paths.zone("")) && status.containsZones(Paths.name(subject))))
                .forEach(fault ->
                        status.addProblems("%s failed for '%s' at %s. An admin can see why with `drover faults`."
                                .formatted(fault.getTask(), Paths.name(fault.getSubject()), fault.getTimestamp())));
    }
}
