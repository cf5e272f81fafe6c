package dev.drover.control;

import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import dev.drover.control.access.Caller;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.catalog.Page;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Change;
import dev.drover.control.state.Table;
import dev.drover.state.GroupState;
import dev.drover.v1.AuditEntry;
import dev.drover.v1.ListRequest;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Who changed what. An entry is committed with its change. */
public final class AuditLog {

    private final Workplace at;
    private final InstantSource wallClock;
    private final Set<Table<?>> settings = new HashSet<>();

    AuditLog(Workplace at, Catalogs catalogs, InstantSource wallClock) {
        this.at = at;
        this.wallClock = wallClock;
        Iterables.concat(catalogs.all(), catalogs.plainRecords).forEach(catalog -> settings.add(catalog.table()));
        settings.add(at.fleet().tokens);
    }

    void record(Caller caller, List<Change<?>> changes) {
        if (caller.request().isEmpty()) {
            return;
        }
        AuditEntry base = AuditEntry.newBuilder()
                .setTimestamp(wallClock.instant().truncatedTo(ChronoUnit.MILLIS).toString())
                .setCaller(caller.name())
                .setRequest(caller.request())
                .build();
        List<AuditEntry> entries = new ArrayList<>();
        for (Change<?> change : changes) {
            if (settings.contains(change.table())) {
                entries.add(describe(change, base.toBuilder().setPath(change.key())));
            } else if (change.after() instanceof GroupState state && state.getDeleting()) {
                entries.add(base.toBuilder()
                        .setPath(change.key())
                        .setChange("delete")
                        .build());
            }
        }
        if (entries.isEmpty()) {
            entries.add(
                    base.toBuilder().setPath(caller.target()).setChange("act").build());
        }
        entries.forEach(entry -> at.fleet().audit.append(book(entry.getPath()), List.of(entry)));
    }

    private static String book(String path) {
        return "audit/" + Caller.projectOf(path);
    }

    private static AuditEntry describe(Change<?> change, AuditEntry.Builder entry) {
        Message before = change.before();
        Message after = change.after();
        if (before == null || after == null) {
            return entry.setChange(before == null ? "create" : "delete").build();
        }
        return entry.setChange("update")
                .addAllFields(differences(before, after, "").toList())
                .build();
    }

    private static Stream<String> differences(Message before, Message after, String prefix) {
        return before.getDescriptorForType().getFields().stream()
                .filter(field -> !field.getName().equals("etag")
                        && !before.getField(field).equals(after.getField(field)))
                .flatMap(field -> before.getField(field) instanceof Message inner
                        ? differences(inner, (Message) after.getField(field), prefix + field.getName() + ".")
                        : Stream.of(prefix + field.getName()));
    }

    public CompletableFuture<Page<AuditEntry>> list(ListRequest request) {
        int size = Page.size(request.getPageSize(), Page.STANDARD_SIZE);
        return at.loop()
                .read(() -> Page.of(
                        at.fleet().audit.newestFirst(book(request.getParent())),
                        request.getPageToken(),
                        size,
                        _ -> true,
                        entry -> entry));
    }
}
