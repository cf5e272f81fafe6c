package dev.drover.control;

import com.google.protobuf.Message;
import dev.drover.control.catalog.Page;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Table;
import dev.drover.resources.Fields;
import dev.drover.state.Operation;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceGroupManager;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Makes changes that a client can look up afterwards, and can safely ask for again. */
public final class OperationLog {
    /** What a change was made to. */
    public record Effect(String target, long targetId, List<ErrorDetail> warnings) {
        public static Effect on(Message resource) {
            return on(resource, List.of());
        }

        public static Effect on(Message resource, List<ErrorDetail> warnings) {
            return new Effect(Fields.text(resource, "path"), (Long) Fields.get(resource, "id"), warnings);
        }
    }

    private static final int KEPT = 10_000;

    private final Workplace at;
    private final Table<Operation> operations;
    private final NavigableMap<Long, String> pathsById = new TreeMap<>();

    OperationLog(Workplace at) {
        this.at = at;
        operations = at.fleet().operations;
        operations.observe((path, before, after) -> {
            if (after != null) {
                pathsById.put(after.getId(), path);
            } else if (before != null) {
                pathsById.remove(before.getId());
            }
        });
    }

    /**
     * Runs a change on the loop and records it, in one commit.
     *
     * @param path the operation's; if it is already taken, the change has been made and is not made again
     */
    public CompletableFuture<Operation> perform(String path, String type, Supplier<Effect> change) {
        return at.loop()
                .change(
                        () -> {
                            if (!operations.has(path)) {
                                record(path, type, change.get());
                            }
                        },
                        () -> view(operations.get(path)));
    }

    private void record(String path, String type, Effect effect) {
        long id = pathsById.isEmpty() ? 1 : pathsById.lastKey() + 1;
        operations.put(
                path,
                Operation.newBuilder()
                        .setPath(path)
                        .setId(id)
                        .setType(type)
                        .setTarget(effect.target())
                        .setTargetId(effect.targetId())
                        .setStartedAt(at.timeline().now())
                        .addAllWarnings(effect.warnings())
                        .build());
        if (pathsById.size() > KEPT) {
            operations.remove(pathsById.firstEntry().getValue());
        }
    }

    public CompletableFuture<Operation> get(String path) {
        return at.loop().read(() -> view(operations.get(path)));
    }

    public CompletableFuture<Operation> whenDone(String path) {
        return at.loop()
                .waitFor(() -> Optional.of(view(operations.get(path))).filter(operation -> !operation.getRunning()));
    }

    public CompletableFuture<Page<Operation>> list(String parent, String token) {
        return at.loop()
                .read(() -> Page.of(
                        operations.startingWith(parent + "/"), token, Page.STANDARD_SIZE, _ -> true, this::view));
    }

    private Operation view(Operation operation) {
        InstanceGroupManager group = at.fleet().groups.find(operation.getTarget());
        boolean running =
                operation.getType().equals("delete") && group != null && group.getId() == operation.getTargetId();
        return operation.toBuilder().setRunning(running).build();
    }
}
