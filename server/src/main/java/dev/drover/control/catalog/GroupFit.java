package dev.drover.control.catalog;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Multiset;
import dev.drover.control.state.Fleet;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.group.Instances;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.UpdateChecks;
import dev.drover.state.Instance;
import dev.drover.v1.AttachedDisk;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.Zone;
import java.util.Collection;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Judges a group against its zones, its templates and the instances that it has. */
final class GroupFit {
    private static final FieldPath SHAPE = FieldPath.of("distribution_policy.target_shape");
    private static final FieldPath ZONES = FieldPath.of("distribution_policy.zones");

    private static final Map<Integer, Integer> COMPACT_LIMIT_BY_DISTANCE = Map.of(1, 22, 2, 150);
    private static final int COMPACT_LIMIT = 1500;

    private final Fleet fleet;
    private final InstanceGroupManager group;
    private final @Nullable InstanceGroupManager stored;
    private final Problems problems;
    private final List<Instance> members;
    private final List<String> zones;

    GroupFit(Fleet fleet, InstanceGroupManager group, @Nullable InstanceGroupManager stored, Problems problems) {
        this.fleet = fleet;
        this.group = group;
        this.stored = stored;
        this.problems = problems;
        members = fleet.instancesOf(group.getPath()).all().stream()
                .filter(Instances::isMember)
                .toList();
        zones = GroupRules.zones(group);
    }

    private boolean changes(Function<InstanceGroupManager, Object> part) {
        return stored == null || !part.apply(stored).equals(part.apply(group));
    }

    void check() {
        ZoneFit zoneFit = ZoneFit.of(fleet, group);
        boolean changesCode =
                changes(each -> List.of(each.getVersionsList(), each.getAllInstancesConfig(), GroupRules.zones(each)));
        if (changesCode) {
            zoneFit.requireRightToRunCode();
        }
        for (int i = 0; i < group.getVersionsCount(); i++) {
            FieldPath field = FieldPath.of("versions").index(i).field("instance_template");
            InstanceTemplate template = fleet.template(group.getVersions(i).getInstanceTemplate());
            // What the zones have lost since must not block a resize or some other edit.
            if (changes(InstanceGroupManager::getVersionsList)
                    || changes(InstanceGroupManager::getDistributionPolicy)
                    || changes(InstanceGroupManager::getInstanceFlexibilityPolicy)) {
                checkHardware(template, field);
                checkNamedReservations(template, field);
            }
            checkDrivers(template, field);
            if (changesCode) {
                zoneFit.check(group, template, field, problems);
            }
            checkCompactSize(template);
            checkStatefulDisks(template);
        }
        UpdateChecks.checkPercentages(
                group, stored, fleet.isAutoscaled(group.getPath()) ? members.size() : group.getTargetSize(), problems);
        checkEvenness();
        checkState();
    }

    /** A driver of one's own may need neither a command nor an image. */
    private void checkDrivers(InstanceTemplate template, FieldPath field) {
        Set<Zone.Driver> drivers = zones.stream()
                .map(fleet::zone)
                .filter(fleet::runsAnything)
                .map(Zone::getDriver)
                .collect(toSet());
        boolean hasCommand = template.getProperties().getCommandCount() > 0;
        boolean hasImage = !template.getProperties().getContainerImage().isEmpty();
        if (!hasCommand
                && !hasImage
                && (drivers.contains(Zone.Driver.PROCESS) || drivers.contains(Zone.Driver.NOMAD))) {
            problems.add(
                    field,
                    template.getPath(),
                    "The group's zones run processes, and this template has no command. Give it one, or rehearse on `drover server --emulate`.");
        }
        if (drivers.contains(Zone.Driver.NOMAD) && group.getStatefulPolicy().getDisksCount() > 0) {
            problems.add(
                    FieldPath.of("stateful_policy.disks"),
                    group.getStatefulPolicy().getDisks(0).getDeviceName(),
                    "A Nomad zone keeps no instance's data. Use process or remote zones.");
        }
    }

    private void checkHardware(InstanceTemplate template, FieldPath field) {
        Demand demand = Demand.of(group, template.getProperties());
        Shape shape = GroupRules.shape(group);
        if (demand.isSoleTenant() && shape != Shape.EVEN) {
            problems.add(
                    SHAPE,
                    shape,
                    "Sole-tenant nodes need the shape EVEN. Use that shape, or a template with no node affinities.");
        }
        List<String> lacking = zones.stream()
                .filter(zone -> !demand.canRunIn(fleet.zone(zone)))
                .toList();
        List<String> occupied =
                lacking.stream().filter(Instances.perZone(members)::contains).toList();
        String lack = "No pool in " + lacking
                + " has this template's machine type, accelerators, CPU platform and node affinities. ";
        if (lacking.equals(zones)) {
            problems.add(field, template.getPath(), lack + "Add such a pool, or use other zones.");
        } else if (!lacking.isEmpty() && shape == Shape.EVEN) {
            problems.add(
                    field,
                    template.getPath(),
                    lack + "The shape EVEN needs them in every zone: leave those zones out, or use BALANCED or ANY.");
        } else if (!occupied.isEmpty()) {
            problems.add(
                    field,
                    template.getPath(),
                    lack + "Delete the group's instances in " + occupied + " first, or leave those zones out.");
        }
    }

    private void checkNamedReservations(InstanceTemplate template, FieldPath field) {
        Demand demand = Demand.of(group, template.getProperties());
        if (!demand.needsNamedReservation()) {
            return;
        }
        List<Reservation> named = zones.stream()
                .flatMap(zone -> fleet.reservationsIn(zone).stream())
                .filter(demand::names)
                .toList();
        named.stream()
                .filter(each -> !each.getSpecificReservationRequired())
                .findFirst()
                .ifPresent(each -> problems.add(
                        field,
                        template.getPath(),
                        "Specified reservations [" + each.getName() + "] can not be targeted as"
                                + " specificReservationRequired is not set. Set it, or use ANY_RESERVATION."));
        List<String> lacking = zones.stream()
                .filter(zone -> named.stream()
                        .noneMatch(each -> each.getZone().equals(zone)
                                && demand.choices().stream().anyMatch(choice -> demand.canUse(each, choice))))
                .toList();
        if (problems.list().isEmpty()
                && (GroupRules.shape(group) == Shape.EVEN ? !lacking.isEmpty() : lacking.equals(zones))) {
            problems.add(
                    field,
                    template.getPath(),
                    "No reservation in " + lacking
                            + " has a name that this template gives and its exact hardware. Create one in each.");
        }
    }

    private void checkCompactSize(InstanceTemplate template) {
        for (String path : template.getProperties().getResourcePoliciesList()) {
            ResourcePolicy policy = fleet.resourcePolicies.get(path);
            ResourcePolicy.Placement placement = policy.getGroupPlacementPolicy();
            int size = group.getTargetSize();
            int limit = COMPACT_LIMIT_BY_DISTANCE.getOrDefault(placement.getMaxDistance(), COMPACT_LIMIT);
            if (!policy.getRegion().equals(fleet.zone(zones.getFirst()).getRegion())) {
                problems.add(
                        FieldPath.of("versions"),
                        template.getPath(),
                        "Its placement policy is in the region '" + policy.getRegion()
                                + "'. Use one in the group's region.");
            } else if (placement.hasVmCount() && size != 0 && size != placement.getVmCount()) {
                problems.add(
                        FieldPath.of("target_size"),
                        size,
                        "The placement policy '" + policy.getName() + "' has a vm_count. Write "
                                + placement.getVmCount() + " or 0.");
            } else if (size > limit) {
                problems.add(
                        FieldPath.of("target_size"),
                        size,
                        "The placement policy '" + policy.getName() + "' allows at most " + limit
                                + " instances. Write fewer.");
            }
        }
    }

    /** A template with no disks is a process's, whose data directory any name stands for. */
    private void checkStatefulDisks(InstanceTemplate template) {
        List<AttachedDisk> disks = template.getProperties().getDisksList();
        List<String> devices = IntStream.range(0, disks.size())
                .mapToObj(i -> disks.get(i).hasDeviceName() ? disks.get(i).getDeviceName() : "persistent-disk-" + i)
                .toList();
        group.getStatefulPolicy().getDisksList().stream()
                .filter(disk -> !devices.isEmpty() && !devices.contains(disk.getDeviceName()))
                .forEach(disk -> problems.add(
                        FieldPath.of("stateful_policy.disks"),
                        disk.getDeviceName(),
                        "The template has no such disk. Write one of " + devices + "."));
    }

    private void checkEvenness() {
        if (stored == null || GroupRules.redistributes(stored) || !GroupRules.redistributes(group)) {
            return;
        }
        Multiset<String> sizes = Instances.perZone(
                members.stream().filter(Instances::isActiveMember).toList());
        IntSummaryStatistics range = zones.stream()
                .filter(GroupRules.zones(stored)::contains)
                .mapToInt(sizes::count)
                .summaryStatistics();
        if (range.getCount() > 0 && range.getMax() - range.getMin() > 1) {
            problems.add(
                    FieldPath.of("update_policy.instance_redistribution_type"),
                    "PROACTIVE",
                    "The zones hold from " + range.getMin() + " to " + range.getMax()
                            + " instances, so this would delete some at once. Write NONE, and even the group"
                            + " out by resizing it or deleting instances first.");
        }
    }

    private void checkState() {
        Collection<PerInstanceConfig> configs = fleet.configsOf(group.getPath());
        if (!configs.isEmpty()) {
            GroupRules.checkKeepsState(group, problems);
        }
        List<Instance> stateful = members.stream()
                .filter(instance -> Instances.isStateful(
                        instance, group, fleet.configs.has(Paths.instanceConfig(group.getPath(), instance.getName()))))
                .toList();
        stateful.stream()
                .filter(instance -> !zones.contains(instance.getZone()))
                .findFirst()
                .ifPresent(instance -> problems.add(
                        ZONES,
                        zones,
                        "The stateful instance '" + instance.getName() + "' cannot leave " + instance.getZone()
                                + ". Keep that zone, or delete the instance first."
                                + (fleet.zone(instance.getZone()).getUnreachable()
                                        ? " If its machine will not return, `drover zones forget " + instance.getZone()
                                                + "` starts it empty in another zone."
                                        : "")));
        if (!stateful.isEmpty()
                && GroupRules.shape(group) == Shape.ANY_SINGLE_ZONE
                && Instances.perZone(members).elementSet().size() > 1) {
            problems.add(
                    SHAPE,
                    Shape.ANY_SINGLE_ZONE,
                    "Stateful instances cannot move into one zone. Delete those in the other zones first.");
        }
    }
}
