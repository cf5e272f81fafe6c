package dev.drover.engine.group;

import dev.drover.engine.Wake;
import dev.drover.engine.capacity.Room;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** A group as one pass is changing it. Each edit books its room at once, so that later choices see it. */
final class Draft {
    final GroupSnapshot snapshot;
    final InstanceGroupManager spec;
    final GroupState.Builder state;
    final Room room;
    final Wake wake;
    final RandomGenerator random;

    private final SortedMap<String, Instance> instances;
    private final Set<String> edited = new LinkedHashSet<>();
    private final List<InstanceError> errors = new ArrayList<>();
    private boolean waitsForRoom;

    Draft(GroupSnapshot snapshot, Wake wake, RandomGenerator random) {
        this.snapshot = snapshot;
        this.wake = wake;
        this.random = random;
        spec = snapshot.spec();
        state = snapshot.state().toBuilder();
        room = new Room(
                snapshot.surroundings()::zone, snapshot.surroundings().ledger().fork());
        instances = new TreeMap<>(snapshot.instances());
    }

    long now() {
        return wake.now();
    }

    /** A copy, so that the caller may edit as it goes. */
    List<Instance> where(Predicate<Instance> test) {
        return instances.values().stream().filter(test).toList();
    }

    /** The instances that count toward the group's size. */
    List<Instance> members() {
        return where(Instances::isMember);
    }

    boolean has(String name) {
        return instances.containsKey(name);
    }

    void put(Instance.Builder builder) {
        Instance instance = builder.build();
        room.ledger().move(instances.put(instance.getName(), instance), instance);
        edited.add(instance.getName());
    }

    void remove(Instance instance) {
        room.ledger().move(instances.remove(instance.getName()), null);
        edited.add(instance.getName());
    }

    void recordError(Instance instance, ErrorDetail error) {
        errors.add(InstanceError.newBuilder()
                .setError(error)
                .setTimestamp(Instant.ofEpochMilli(now()).toString())
                .setInstanceActionDetails(InstanceError.ActionDetails.newBuilder()
                        .setAction(instance.getAction())
                        .setInstance(Instances.path(instance))
                        .setVersion(Revisions.version(state.getRevisionsOrThrow(instance.getRevision()))))
                .build());
    }

    void waitForRoom() {
        waitsForRoom = true;
    }

    Plan finish() {
        List<Plan.Step> steps = edited.stream()
                .map(name -> new Plan.Step(snapshot.instances().get(name), instances.get(name)))
                .filter(step -> !Objects.equals(step.before(), step.after()))
                .toList();
        return new Plan(state.build(), steps, errors, waitsForRoom);
    }
}
