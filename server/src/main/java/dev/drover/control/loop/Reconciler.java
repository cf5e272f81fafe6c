package dev.drover.control.loop;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Faults;
import dev.drover.control.state.Fleet;
import dev.drover.engine.Wake;
import dev.drover.engine.group.GroupPass;
import dev.drover.engine.group.InstanceRequests;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Observations;
import dev.drover.engine.group.Plan;
import dev.drover.engine.group.Serving;
import dev.drover.engine.group.ZoneExit;
import dev.drover.engine.sizing.SizeChanges;
import dev.drover.engine.sizing.Sizer;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.ZoneRules;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.ServingCounts;
import dev.drover.v1.ActRequest;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceGroupManager;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Gives the engine each due group's snapshot, and writes down what it decides. */
public final class Reconciler {

    private static final long RETRY_AFTER_BUG_MILLIS = 10_000;

    /** Counts that follow each other within this time share one entry of the history. */
    private static final long COUNT_RESOLUTION_MILLIS = 2000;

    /** The key of an autoscaler's alarm. Its group's is the path alone. */
    private record Resizing(String group) {}

    private final Fleet fleet;
    private final Timeline timeline;
    private final RandomGenerator random;
    private final DueGroups due;
    private final SlotReleases releases;

    /** Zones whose drivers have not said yet what runs there, and the groups that wait to hear it. */
    private final Set<String> silentZones = new HashSet<>();

    private final Set<String> parked = new LinkedHashSet<>();
    private final Faults faults;

    /** Made before the fleet is loaded, so that every stored group gets a first pass. */
    public Reconciler(Fleet fleet, Timeline timeline, RandomGenerator random, Faults faults) {
        this.faults = faults;
        this.fleet = fleet;
        this.timeline = timeline;
        this.random = random;
        due = new DueGroups(fleet);
        releases = new SlotReleases(fleet.reservationStates, timeline);
    }

    boolean hasWork() {
        return !due.isEmpty();
    }

    public boolean isDue(String group) {
        return due.contains(group) || parked.contains(group);
    }

    void awaitNews(String zone) {
        silentZones.add(zone);
    }

    void noteNews(String zone) {
        if (silentZones.remove(zone)) {
            parked.forEach(due::add);
            parked.clear();
        }
    }

    /** Nothing shrinks or is cut short because the clock jumped, and schedules act at once. */
    public void afterClockStep(long millis) {
        fleet.instances.replaceAll(instance -> Observations.afterClockStep(instance, millis));
        fleet.autoscalerStates.replaceAll(state -> Sizer.afterClockStep(state, millis));
        fleet.groupStates.replaceAll(state -> state.toBuilder()
                .putAllRebalanceAt(Maps.transformValues(state.getRebalanceAtMap(), time -> time + millis))
                .setRebalancePausedUntil(
                        state.getRebalancePausedUntil() == 0 ? 0 : state.getRebalancePausedUntil() + millis)
                .build());
        fleet.zones.replaceAll(zone -> zone.getContactChangedAt().isEmpty()
                ? zone
                : zone.toBuilder()
                        .setContactChangedAt(Instant.ofEpochMilli(ZoneRules.contactChangedAt(zone) + millis)
                                .toString())
                        .build());
        releases.afterClockStep(millis);
    }

    /** Carries out a request on particular instances, and returns its warnings. */
    @CanIgnoreReturnValue
    public List<ErrorDetail> act(ActRequest request) {
        InstanceGroupManager group = fleet.groups.get(request.getPath());
        InstanceRequests requests =
                new InstanceRequests(fleet.snapshot(group.getPath()), request, new Wake(timeline.now()), random);
        int size = fleet.groupStates.get(group.getPath()).getTargetSize();
        write(group, requests.plan());
        recordResize(group.getPath(), size);
        Problems problems = new Problems();
        Kinds.GROUP.validate(fleet.groups.get(group.getPath()), problems);
        problems.throwIfAny();
        return requests.warnings();
    }

    public ZoneExit exit(String group, String zone) {
        return new ZoneExit(fleet.snapshot(group), zone, new Wake(timeline.now()), random);
    }

    /** Gives up a group's instances in a zone. */
    public void forget(String group, ZoneExit exit) {
        write(fleet.groups.get(group), exit.forget());
    }

    /** Notes in the group's history that a request has changed its size. */
    public void recordResize(String group, int sizeBefore) {
        int size = fleet.groupStates.get(group).getTargetSize();
        if (size != sizeBefore) {
            fleet.sizes.append(group, List.of(SizeChanges.byUser(timeline.now(), sizeBefore, size)));
        }
    }

    /** Each half of the pass runs only if its inputs have changed. A new size is an input of the second. */
    void reconcileNext() {
        String path = due.first();
        Wake sizing = new Wake(timeline.now());
        Wake placing = new Wake(timeline.now());
        int mark = fleet.journal.size();
        boolean resizes = due.needs(path, DueGroups.Work.RESIZE);
        boolean places = true;
        boolean again = false;
        try {
            InstanceGroupManager group = fleet.groups.find(path);
            if (group != null
                    && !silentZones.isEmpty()
                    && !Collections.disjoint(silentZones, GroupRules.zones(group))) {
                parked.add(path);
            } else if (group != null) {
                if (resizes) {
                    new Autoscaling(fleet, faults).resize(group, sizing);
                }
                places = due.needs(path, DueGroups.Work.PLACE);
                again = places
                        && place(group, placing)
                        && fleet.autoscalerOf(path).isPresent();
            }
        } catch (RuntimeException e) {
            // One group's fault must not stop the others.
            faults.record("Reconciling the group", path, e);
            fleet.journal.rollBackTo(mark);
            placing.reached(placing.now() + RETRY_AFTER_BUG_MILLIS);
        }
        due.remove(path);
        if (again) {
            due.addToResize(path);
        }
        if (!fleet.groups.has(path)) {
            timeline.cancel(new Resizing(path));
        } else if (resizes) {
            setAlarm(new Resizing(path), sizing, () -> due.addToResize(path));
        }
        if (places) {
            setAlarm(path, placing, () -> due.add(path));
        }
    }

    private void setAlarm(Object key, Wake wake, Runnable action) {
        OptionalLong next = wake.next();
        if (next.isPresent()) {
            timeline.at(key, next.getAsLong(), action);
        } else {
            timeline.cancel(key);
        }
    }

    /** Returns whether it changed which instances serve, which an autoscaler has yet to see. */
    private boolean place(InstanceGroupManager group, Wake wake) {
        String path = group.getPath();
        Plan plan = GroupPass.plan(fleet.snapshot(path), wake, random);
        write(group, plan);
        recordServing(group);
        if (plan.state().getDeleting()) {
            fleet.strays.stopUnknown(path, group.getDrainPolicy().getStopGraceSec());
            if (fleet.instancesOf(path).isEmpty()
                    && fleet.strays.unknownOf(path).isEmpty()) {
                fleet.removeGroup(path);
            }
        }
        return Iterables.any(plan.steps(), Plan.Step::changesService);
    }

    private void recordServing(InstanceGroupManager group) {
        if (!fleet.servingCounts.isKept()) {
            return;
        }
        String path = group.getPath();
        Map<String, Integer> zones =
                Serving.of(group, fleet).countByZone(fleet.instancesOf(path).all());
        ServingCounts last = fleet.servingCounts.last(path).orElse(ServingCounts.getDefaultInstance());
        if (zones.equals(last.getZonesMap())) {
            return;
        }
        ServingCounts.Builder counts = ServingCounts.newBuilder().putAllZones(zones);
        if (timeline.now() - last.getTime() < COUNT_RESOLUTION_MILLIS) {
            fleet.servingCounts.replaceLast(path, counts.setTime(last.getTime()).build());
        } else {
            fleet.servingCounts.append(
                    path, List.of(counts.setTime(timeline.now()).build()));
        }
    }

    private void write(InstanceGroupManager group, Plan plan) {
        String path = group.getPath();
        fleet.groupStates.put(path, plan.state());
        plan.steps().forEach(this::write);
        plan.releases().forEach(releases::add);
        fleet.errors.append(path, plan.errors());
        fleet.decisions.append(path, plan.decisions());
        if (plan.waitsForRoom()) {
            due.waitForRoom(group);
        }
        // The settings follow the sizes in force, except the one that an autoscaler has charge of.
        GroupState state = plan.state();
        int size = state.getTargetSize() != group.getTargetSize() && fleet.isAutoscaled(path)
                ? group.getTargetSize()
                : state.getTargetSize();
        if (size != group.getTargetSize()
                || state.getStoppedSize() != group.getTargetStoppedSize()
                || state.getSuspendedSize() != group.getTargetSuspendedSize()) {
            fleet.groups.put(
                    path,
                    Kinds.GROUP.withEtag(group.toBuilder()
                            .setTargetSize(size)
                            .setTargetStoppedSize(state.getStoppedSize())
                            .setTargetSuspendedSize(state.getSuspendedSize())
                            .build()));
        }
    }

    private void write(Plan.Step step) {
        Instance before = step.before();
        Instance after = step.after();
        if (before != null && (after == null || !after.getZone().equals(before.getZone()))) {
            fleet.instances.remove(Instances.path(before));
        }
        if (after != null) {
            fleet.instances.put(Instances.path(after), after);
            if (after.getHasData() && (before == null || !before.getHasData())) {
                fleet.keptData.taken(after.getGroup(), after.getName(), after.getZone());
            }
            if (after.getKeepsData() && after.getPhase() == Instance.Phase.STARTING) {
                fleet.strays.outdate(after.getGroup(), after.getName());
            }
        } else if (before != null) {
            fleet.configs.remove(Paths.instanceConfig(before.getGroup(), before.getName()));
        }
    }
}
