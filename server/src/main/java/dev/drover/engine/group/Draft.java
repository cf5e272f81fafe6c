package dev.drover.engine.group;

import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.drover.engine.Wake;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.Decision;
import dev.drover.v1.Deletion;
import dev.drover.v1.DistributionPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Reason;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A group as one pass is changing it. Each edit books its room at once, so that later choices see it. */
final class Draft {
    final GroupSnapshot snapshot;
    final InstanceGroupManager spec;
    final GroupState.Builder state;
    final Room room;
    final Wake wake;
    final RandomGenerator random;
    final Revisions revisions;
    final Serving serving;
    /** By instance name. */
    final Map<String, PerInstanceConfig> configs;

    private final Roster.Editable instances;
    /** Most passes concern a few instances of many, so these are kept apart. */
    private final Roster.Editable unsettled = new Roster.Editable();

    private final Set<String> edited = new LinkedHashSet<>();
    private final List<InstanceError> errors = new ArrayList<>();
    private final List<Decision> decisions = new ArrayList<>();
    private final List<Plan.Release> releases = new ArrayList<>();

    private final int[] memberCounts =
            new int[Instance.Role.getDescriptor().getValues().size()];
    /** The group's zones, and how many instances count toward the target size in each. */
    private final List<String> listedZones;

    private final int[] activeCounts;
    private String timestamp = "";
    private boolean waitsForRoom;

    Draft(GroupSnapshot snapshot, Wake wake, RandomGenerator random) {
        this.snapshot = snapshot;
        this.wake = wake;
        this.random = random;
        spec = snapshot.spec();
        state = snapshot.state().toBuilder();
        Surroundings outside = snapshot.surroundings();
        room = new Room(outside, outside.ledger().fork());
        instances = new Roster.Editable(snapshot.instances());
        configs = Maps.uniqueIndex(outside.configsOf(spec.getPath()), PerInstanceConfig::getName);
        revisions = new Revisions(snapshot, state);
        serving = snapshot.serving();
        listedZones = List.copyOf(GroupRules.zones(spec));
        activeCounts = new int[listedZones.size()];
        List<String> usable = new ArrayList<>();
        for (String zone : listedZones) {
            if (!ZoneRules.isClosed(room.zone(zone))) {
                usable.add(zone);
            }
        }
        // In these groups any instance may need attention without a change of its own.
        boolean special = GroupRules.shape(spec) == DistributionPolicy.Shape.ANY_SINGLE_ZONE
                || GroupRules.hasStatefulPolicy(spec)
                || !configs.isEmpty()
                || spec.getVersionsCount() > 1;
        for (int i = 0; i < instances.size(); i++) {
            Instance instance = instances.at(i);
            tally(instance, 1);
            if (special || !isSettled(instance) || !usable.contains(instance.getZone())) {
                unsettled.set(instance.getName(), instance);
            }
        }
    }

    private boolean isSettled(Instance instance) {
        return Instances.isAvailable(instance)
                && instance.getRevision() == revisions.main()
                && instance.getReplaces().isEmpty()
                && !instance.getSuperseded()
                && !instance.getClaim().getSpot()
                && !instance.getDataOutlivesIt()
                && !instance.getHasData()
                && !instance.getLost()
                && !CrashLoops.isLooping(instance)
                && !instance.hasRemoval();
    }

    long now() {
        return wake.now();
    }

    /** A copy, so that the caller may edit as it goes. */
    List<Instance> where(Predicate<Instance> test) {
        return instances.where(test);
    }

    /**
     * The same, for a test that no settled instance passes: one that is available, ordinary and stateless, on the only
     * version, in one of the group's zones that is up, in no crash loop, and no part of a substitution.
     */
    List<Instance> unsettled(Predicate<Instance> test) {
        return unsettled.where(test);
    }

    /** How many count toward one of the group's sizes. */
    int count(Instance.Role role) {
        return memberCounts[role.getNumber()];
    }

    private void tally(@Nullable Instance instance, int sign) {
        if (instance != null && Instances.isMember(instance)) {
            memberCounts[instance.getRole().getNumber()] += sign;
            int zone = instance.getRole() == Instance.Role.SERVING ? listedZones.indexOf(instance.getZone()) : -1;
            if (zone >= 0) {
                activeCounts[zone] += sign;
            }
        }
    }

    /** How many count toward the target size in one of the group's zones. */
    int countIn(String zone) {
        return activeCounts[listedZones.indexOf(zone)];
    }

    /** The instances that count toward one of the group's sizes. */
    List<Instance> members(Instance.Role role) {
        return where(instance -> instance.getRole() == role && Instances.isMember(instance));
    }

    /** The instances that count toward the target size. */
    List<Instance> active() {
        return members(Instance.Role.SERVING);
    }

    Optional<Instance> find(String name) {
        return name.isEmpty() ? Optional.empty() : Optional.ofNullable(instances.find(name));
    }

    boolean isNameFree(String name, String zone) {
        return !instances.has(name) && !existsOutside(name, zone);
    }

    boolean existsOutside(String name, String zone) {
        return snapshot.surroundings().instanceExists(Paths.instance(spec.getProject(), zone, name));
    }

    boolean isStateful(Instance instance) {
        return Instances.isStateful(instance, spec, configs.containsKey(instance.getName()));
    }

    /**
     * A stateful instance's data outlives it unless it has disks that all say otherwise, even after its config has
     * gone.
     */
    boolean dataOutlives(Instance instance) {
        PerInstanceConfig config = configs.get(instance.getName());
        if (config == null && !GroupRules.hasStatefulPolicy(spec)) {
            return instance.getDataOutlivesIt();
        }
        List<Deletion.Rule> rules = new ArrayList<>();
        spec.getStatefulPolicy().getDisksList().forEach(disk -> rules.add(disk.getAutoDelete()));
        if (config != null) {
            config.getPreservedState().getDisksList().forEach(disk -> rules.add(disk.getAutoDelete()));
        }
        return rules.isEmpty() || rules.contains(Deletion.Rule.NEVER);
    }

    /** The shape by which it places and removes: an autoscaled {@code EVEN} group behaves as {@code BALANCED}. */
    DistributionPolicy.Shape shape() {
        DistributionPolicy.Shape written = GroupRules.shape(spec);
        return written == DistributionPolicy.Shape.EVEN && snapshot.autoscaled()
                ? DistributionPolicy.Shape.BALANCED
                : written;
    }

    /** The zones that instances may be in. Once an {@code ANY_SINGLE_ZONE} group has instances, that is one zone. */
    List<String> zones() {
        if (shape() != DistributionPolicy.Shape.ANY_SINGLE_ZONE) {
            return listedZones;
        }
        List<String> staying =
                listedZones.stream().filter(zone -> !mustLeave(zone)).toList();
        List<String> zones = staying.isEmpty() ? listedZones : staying;
        Multiset<String> members = Instances.perZone(where(Instances::isMember));
        Multiset<String> present =
                Instances.perZone(where(instance -> !instance.getSuperseded() && !Instances.isLeftBehind(instance)));
        return zones.stream()
                .filter(present::contains)
                .max(Comparator.<String>comparingInt(members::count).thenComparingInt(present::count))
                .map(List::of)
                .orElse(zones);
    }

    /** Whether a group that keeps to one zone has to give this one up. It cannot while data or a passing check holds it there. */
    private boolean mustLeave(String name) {
        Zone zone = room.zone(name);
        if (!ZoneRules.isAvoided(zone)) {
            return false;
        }
        List<Instance> there = where(
                instance -> Instances.isMember(instance) && instance.getZone().equals(name));
        return there.stream().noneMatch(this::isPinned)
                && (zone.getDraining()
                        || zone.getForgotten()
                        || (new Outages(this).isLost(name) && there.stream().noneMatch(serving::isServing)));
    }

    /** Whether its data, or the data that it is to take over, ties it to its zone. */
    boolean isPinned(Instance instance) {
        return isStateful(instance)
                && (instance.getIncarnation() > 0
                        || !zonesWithData(instance.getName()).isEmpty());
    }

    List<String> zonesWithData(String instance) {
        return snapshot.surroundings().zonesWithData(spec.getPath(), instance);
    }

    void put(Instance.Builder builder) {
        Instance instance = builder.build();
        book(instance.getName(), instances.set(instance.getName(), instance), instance);
    }

    void remove(Instance instance) {
        book(instance.getName(), instances.set(instance.getName(), null), null);
    }

    private void book(String name, @Nullable Instance before, @Nullable Instance after) {
        edited.add(name);
        unsettled.set(name, after);
        tally(before, -1);
        tally(after, 1);
        room.ledger().move(before, after);
        String slot = before == null ? "" : before.getClaim().getReservation();
        if (before != null
                && !slot.isEmpty()
                && (after == null || !after.getClaim().getReservation().equals(slot))) {
            long delay = room.zone(before.getZone()).getReservationReleaseSec() * 1000L;
            if (delay > 0) {
                room.ledger().takeSlots(slot, 1);
                releases.add(new Plan.Release(slot, now() + delay));
            }
        }
    }

    /** An error of the instance itself, as opposed to a lack of room. */
    void recordFailure(Instance instance, ErrorDetail error) {
        state.setFailures(state.getFailures() + 1);
        recordError(instance, error);
    }

    void recordError(Instance instance, ErrorDetail error) {
        errors.add(InstanceError.newBuilder()
                .setError(error)
                .setTimestamp(timestamp())
                .setInstanceActionDetails(InstanceError.ActionDetails.newBuilder()
                        .setAction(instance.getAction())
                        .setInstance(Instances.path(instance))
                        .setVersion(Revisions.version(state.getRevisionsOrThrow(instance.getRevision()))))
                .build());
    }

    void recordDecision(Decision.Type type, Instance instance, Reason reason) {
        decisions.add(Decision.newBuilder()
                .setTimestamp(timestamp())
                .setType(type)
                .setInstance(instance.getName())
                .setZone(instance.getZone())
                .setReason(reason)
                .build());
    }

    private String timestamp() {
        if (timestamp.isEmpty()) {
            timestamp = Instant.ofEpochMilli(now()).toString();
        }
        return timestamp;
    }

    void waitForRoom() {
        waitsForRoom = true;
    }

    Plan finish() {
        revisions.dropUnused(instances);
        List<Plan.Step> steps = new ArrayList<>();
        for (String name : edited) {
            Plan.Step step = new Plan.Step(snapshot.instances().find(name), instances.find(name));
            if (!Objects.equals(step.before(), step.after())) {
                steps.add(step);
            }
        }
        return new Plan(state.build(), steps, errors, decisions, releases, waitsForRoom);
    }
}
