package dev.drover.control.catalog;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Empty;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import dev.drover.control.access.Caller;
import dev.drover.control.state.Table;
import dev.drover.resources.Fields;
import dev.drover.resources.Kind;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.References;
import dev.drover.resources.Refusal;
import dev.drover.resources.Updates;
import dev.drover.state.Receipt;
import dev.drover.v1.AccessRole;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.ListRequest;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Get, list, create, update and delete for one kind of resource. */
public final class Catalog<T extends Message> {

    private static final int LARGEST_PAGE = 5000;

    private final Kind<T> kind;
    private final Table<T> table;
    private final Steward<T> steward;
    private final Workplace at;

    Catalog(Kind<T> kind, Table<T> table, Steward<T> steward, Workplace at) {
        this.kind = kind;
        this.table = table;
        this.steward = steward;
        this.at = at;
    }

    public Kind<T> kind() {
        return kind;
    }

    public CompletableFuture<T> get(String path) {
        return at.loop().read(() -> view(path));
    }

    /** By name, or by its id in place of its name. */
    public CompletableFuture<Optional<T>> find(String path) {
        return at.loop()
                .read(() -> Optional.ofNullable(table.find(byName(path))).map(steward::present));
    }

    /** The path with the resource's name, if it has the id in its place. Call it from the loop. */
    public String byName(String path) {
        Long id = com.google.common.primitives.Longs.tryParse(Paths.name(path));
        if (id == null) {
            return path;
        }
        return table.startingWith(path.substring(0, path.lastIndexOf('/') + 1)).entrySet().stream()
                .filter(row -> Fields.get(row.getValue(), "id").equals(id))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(path);
    }

    public CompletableFuture<Page<T>> list(ListRequest request) {
        String prefix = request.getParent().isEmpty() ? "" : request.getParent() + "/";
        int size = Page.size(request.getPageSize(), LARGEST_PAGE);
        Caller caller = Caller.current();
        Predicate<T> wanted =
                row -> (request.getName().isEmpty() || Fields.text(row, "name").equals(request.getName()))
                        && caller.sees(Fields.text(row, "path"));
        return at.loop()
                .read(() ->
                        Page.of(table.startingWith(prefix), request.getPageToken(), size, wanted, steward::present));
    }

    /** @param requestId if not empty, lets the caller repeat the call safely */
    public CompletableFuture<T> create(T request, String requestId) {
        T resource = kind.normalize(request);
        String path = kind.path(resource);
        return at.loop()
                .change(
                        () -> {
                            Receipt receipt = at.fleet().receipts.find(path);
                            if (!table.has(path)
                                    || receipt == null
                                    || !receipt.getRequestId().equals(requestId)) {
                                insert(resource);
                                if (!requestId.isEmpty()) {
                                    at.fleet()
                                            .receipts
                                            .put(
                                                    path,
                                                    Receipt.newBuilder()
                                                            .setRequestId(requestId)
                                                            .build());
                                }
                            }
                        },
                        () -> view(path));
    }

    /** Creates a normalized resource. Call it from the loop. */
    public void insert(T resource) {
        String path = kind.path(resource);
        check(resource, Set.of());
        if (table.has(path)) {
            throw new Refusal(Refusal.Code.ALREADY_EXISTS, "The resource '" + path + "' already exists");
        }
        at.fleet().receipts.remove(path);
        String now = Instant.ofEpochMilli(at.timeline().now()).toString();
        store(steward.admit(identified(resource, at.random().nextLong(1, Long.MAX_VALUE), now), null));
    }

    /** Replaces the masked fields, or with an empty mask the whole resource, which is found by its path or its name. */
    public CompletableFuture<T> update(T request, FieldMask mask) {
        String path = kind.pathToUpdate(request);
        return at.loop()
                .change(
                        () -> {
                            T stored = stored(path, Fields.text(request, "etag"));
                            replace(stored, mask.getPathsCount() == 0 ? request : kind.patch(stored, request, mask));
                        },
                        () -> view(path));
    }

    /** Call it from the loop. */
    public void replace(T stored, T request) {
        T resource = kind.normalize(kind.cast(Updates.keep(stored, request)));
        check(resource, References.of(stored).values());
        Problems problems = new Problems();
        Updates.immutableChanges(stored, resource)
                .forEach((field, value) ->
                        problems.add(field, value, "This cannot change. Create a new resource instead."));
        problems.throwIfAny();
        T identified = identified(resource, Fields.get(stored, "id"), Fields.text(stored, "creation_timestamp"));
        store(steward.admit(identified, stored));
    }

    /** Replies once the resource is gone. */
    public CompletableFuture<Empty> delete(DeleteRequest request) {
        String path = request.getPath();
        AtomicReference<Object> id = new AtomicReference<>(0L);
        return at.loop()
                .changeAndWait(
                        () -> {
                            if (request.getAllowMissing() && !table.has(path)) {
                                return;
                            }
                            T stored = stored(path, request.getEtag());
                            id.set(Fields.get(stored, "id"));
                            remove(stored);
                        },
                        () -> table.has(path)
                                        && Fields.get(table.get(path), "id").equals(id.get())
                                ? Optional.empty()
                                : Optional.of(Empty.getDefaultInstance()));
    }

    /** Removes a resource, or begins to. Call it from the loop. */
    public void remove(T stored) {
        String path = kind.path(stored);
        refuseIfUsed(path);
        at.fleet().receipts.remove(path);
        if (steward.release(stored)) {
            table.remove(path);
        }
    }

    /** As in Compute Engine, an autoscaler does not keep its group from being deleted. */
    private void refuseIfUsed(String path) {
        at.fleet().users(path).stream()
                .filter(user -> !at.fleet().autoscalers.has(user))
                .findFirst()
                .ifPresent(user -> {
                    String type = CaseFormat.UPPER_CAMEL.to(
                            CaseFormat.LOWER_UNDERSCORE,
                            kind.prototype().getDescriptorForType().getName());
                    throw new Refusal(
                            Refusal.Code.IN_USE,
                            "The %s resource '%s' is already being used by '%s'. Change or delete that first."
                                    .formatted(type, path, user));
                });
    }

    /** The resource with its status. Call it from the loop. */
    public T view(String path) {
        return steward.present(table.get(path));
    }

    public Table<T> table() {
        return table;
    }

    /** The settings, if they still have this etag, or it is empty. Call it from the loop. */
    public T stored(String path, String etag) {
        T stored = table.get(path);
        if (!etag.isEmpty() && !etag.equals(Fields.text(stored, "etag"))) {
            throw new Refusal(
                    Refusal.Code.STALE,
                    "The resource '" + path + "' has changed since it was read. Read it again and repeat the change.");
        }
        return stored;
    }

    /** @param namedBefore references that need not exist any more, as an autoscaler's group need not */
    private void check(T resource, Collection<String> namedBefore) {
        Problems problems = new Problems();
        kind.validate(resource, problems);
        problems.throwIfAny();
        References.of(resource).forEach((field, path) -> {
            if (!namedBefore.contains(path)) {
                // To use another project's resource is to read it, and to keep it from being deleted.
                Caller.current().require(AccessRole.EDITOR, path);
            }
            if (!at.fleet().has(path) && !namedBefore.contains(path)) {
                problems.add(field, path, "There is no such resource. Create it first.");
            }
        });
        problems.throwIfAny();
    }

    private T identified(T resource, Object id, String created) {
        Message.Builder builder = Fields.set(resource.toBuilder(), "path", kind.path(resource));
        return kind.cast(Fields.set(Fields.set(builder, "id", id), "creation_timestamp", created)
                .build());
    }

    private void store(T resource) {
        Caller.current().requireToChange(Fields.text(resource, "path"));
        table.put(Fields.text(resource, "path"), kind.withEtag(resource));
    }
}
