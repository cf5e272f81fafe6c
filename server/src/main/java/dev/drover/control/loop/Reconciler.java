package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.control.state.Fleet;
import dev.drover.engine.Wake;
import dev.drover.engine.group.GroupPass;
import dev.drover.engine.group.GroupSnapshot;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Plan;
import dev.drover.engine.sizing.Sizer;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.state.AutoscalerState;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceGroupManager;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows which groups need a pass, gives the engine their snapshots, and writes down what it decides. */
public final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final long RETRY_AFTER_BUG_MILLIS = 10_000;

    private final Fleet fleet;
    private final Timeline timeline;
    private final RandomGenerator random;
    private final LinkedHashSet<String> due = new LinkedHashSet<>();
    private final Map<String, Set<String>> waitingForRoomByRegion = new HashMap<>();

    /** Made before the fleet is loaded, so that every stored group gets a first pass. */
    public Reconciler(Fleet fleet, Timeline timeline, RandomGenerator random) {
        this.fleet = fleet;
        this.timeline = timeline;
        this.random = random;
        fleet.groups.observe((path, _, _) -> due.add(path));
        fleet.groupStates.observe((path, _, _) -> due.add(path));
        fleet.autoscalers.observe((_, before, after) ->
                Stream.of(before, after).filter(Objects::nonNull).forEach(each -> due.add(each.getTarget())));
        fleet.autoscalerStates.observe((path, _, _) ->
                Optional.ofNullable(fleet.autoscalers.find(path)).ifPresent(each -> due.add(each.getTarget())));
        fleet.zones.observe((_, before, after) ->
                roomChanged(requireNonNull(after == null ? before : after).getRegion()));
        fleet.instances.observe((_, before, after) -> {
            due.add(requireNonNull(after == null ? before : after).getGroup());
            if (before != null
                    && before.hasClaim()
                    && (after == null || !after.getClaim().equals(before.getClaim()))) {
                roomChanged(fleet.zone(before.getZone()).getRegion());
            }
        });
    }

    private void roomChanged(String region) {
        due.addAll(requireNonNullElse(waitingForRoomByRegion.remove(region), Set.of()));
    }

    boolean hasWork() {
        return !due.isEmpty();
    }

    public boolean isDue(String group) {
        return due.contains(group);
    }

    /** Nothing shrinks or is cut short because the clock jumped, and schedules act at once. */
    public void afterClockStep(long millis) {
        fleet.instances.replaceAll(instance -> Instances.afterClockStep(instance, millis));
        fleet.autoscalerStates.replaceAll(state -> Sizer.afterClockStep(state, millis));
    }

    void reconcileNext() {
        String path = due.getFirst();
        Wake wake = new Wake(timeline.now());
        int mark = fleet.journal.size();
        try {
            InstanceGroupManager group = fleet.groups.find(path);
            if (group != null) {
                reconcile(group, wake);
            }
        } catch (RuntimeException e) {
            // One group's fault must not stop the others.
            LOG.error("The pass over {} failed and will be tried again", path, e);
            fleet.journal.rollBackTo(mark);
            wake.reached(wake.now() + RETRY_AFTER_BUG_MILLIS);
        }
        due.remove(path);
        wake.next().ifPresentOrElse(time -> timeline.at(path, time, () -> due.add(path)), () -> timeline.cancel(path));
    }

    private void reconcile(InstanceGroupManager group, Wake wake) {
        String path = group.getPath();
        GroupState state = autoscale(group, fleet.groupStates.get(path), wake);
        boolean autoscaled = fleet.isAutoscaled(path);
        if (!autoscaled && group.getTargetSize() != state.getTargetSize()) {
            // An autoscaler has let go, so the size that it left is now the user's to change.
            fleet.groups.put(
                    path,
                    Kinds.GROUP.withEtag(group.toBuilder()
                            .setTargetSize(state.getTargetSize())
                            .build()));
        }
        Plan plan = GroupPass.plan(
                new GroupSnapshot(group, state, fleet.instancesOf(path), autoscaled, fleet), wake, random);

        fleet.groupStates.put(path, plan.state());
        plan.steps().forEach(this::write);
        fleet.errors.append(path, plan.errors());
        if (plan.waitsForRoom()) {
            String region = fleet.zone(GroupRules.zones(group).getFirst()).getRegion();
            waitingForRoomByRegion
                    .computeIfAbsent(region, _ -> new LinkedHashSet<>())
                    .add(path);
        }
        if (state.getDeleting() && fleet.instancesOf(path).isEmpty()) {
            fleet.groups.remove(path);
            fleet.groupStates.remove(path);
            fleet.errors.clear(path);
        }
    }

    private GroupState autoscale(InstanceGroupManager group, GroupState state, Wake wake) {
        Autoscaler autoscaler = fleet.autoscalerOf(group.getPath()).orElse(null);
        if (autoscaler == null) {
            return state;
        }
        AutoscalerState before = requireNonNullElse(
                fleet.autoscalerStates.find(autoscaler.getPath()), AutoscalerState.getDefaultInstance());
        Sizer.Result result =
                new Sizer(autoscaler.getAutoscalingPolicy(), group, state.getTargetSize(), wake).evaluate(before);
        fleet.autoscalerStates.put(autoscaler.getPath(), result.state());
        return state.toBuilder().setTargetSize(result.targetSize()).build();
    }

    private void write(Plan.Step step) {
        Instance before = step.before();
        Instance after = step.after();
        if (before != null && (after == null || !after.getZone().equals(before.getZone()))) {
            fleet.instances.remove(Instances.path(before));
        }
        if (after != null) {
            fleet.instances.put(Instances.path(after), after);
        }
    }
}
