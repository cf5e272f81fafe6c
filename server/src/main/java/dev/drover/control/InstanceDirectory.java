package dev.drover.control;

import dev.drover.control.catalog.Page;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Instances;
import dev.drover.resources.Refusal;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Revision;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.ManagedInstance;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds instances by their own paths, whatever their groups. One that is still waiting to be created is not found. */
public final class InstanceDirectory {
    public record Entry(ManagedInstance instance, InstanceProperties properties, Instant created)
            implements Page.Sized {
        @Override
        public long bytes() {
            return (long) instance.getSerializedSize() + properties.getSerializedSize();
        }
    }

    private final Workplace at;
    private final Fleet fleet;

    InstanceDirectory(Workplace at) {
        this.at = at;
        fleet = at.fleet();
    }

    public CompletableFuture<Entry> get(String path) {
        return at.loop().read(() -> entry(path));
    }

    /** Call it from the loop. */
    public Entry entry(String path) {
        return Optional.ofNullable(fleet.instances.find(path))
                .filter(InstanceDirectory::exists)
                .map(this::entry)
                .orElseThrow(() -> Refusal.notFound(path));
    }

    public CompletableFuture<Page<Entry>> list(String parent, String token) {
        return at.loop()
                .read(() -> Page.of(
                        fleet.instances.startingWith(parent + "/"),
                        token,
                        Page.STANDARD_SIZE,
                        InstanceDirectory::exists,
                        this::entry));
    }

    private static boolean exists(Instance instance) {
        return instance.getIncarnation() > 0;
    }

    private Entry entry(Instance instance) {
        GroupState state = fleet.groupStates.get(instance.getGroup());
        Revision revision = state.getRevisionsOrThrow(instance.getRevision());
        return new Entry(
                GroupViews.instance(instance, fleet.snapshot(instance.getGroup())),
                Instances.properties(instance, state).toBuilder()
                        .putAllLabels(revision.getAllInstancesConfig().getLabelsMap())
                        .build(),
                Instant.ofEpochMilli(instance.getCreatedAt()));
    }
}
