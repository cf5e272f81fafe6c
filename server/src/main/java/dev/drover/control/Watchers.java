package dev.drover.control;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import dev.drover.control.access.Caller;
import dev.drover.control.access.Gate;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Table;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Instances;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.state.Stray;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.Zone;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Tells watchers what exists, and then what each commit changed. */
public final class Watchers {
    /** Called on the control loop, so it must not block. */
    public interface Sink {
        /** Returns whether it wants more. */
        boolean accept(List<WatchEvent> events);

        default void end(Refusal why) {}
    }

    private record Watcher(String path, Sink sink, Caller caller) {}

    private static final int MOST_WATCHERS = 1000;

    private final Workplace at;
    private final Fleet fleet;
    private final Catalogs catalogs;
    private final List<Watcher> watchers = new ArrayList<>();

    private final Gate gate;

    Watchers(Workplace at, Catalogs catalogs, Gate gate) {
        this.gate = gate;
        this.at = at;
        this.catalogs = catalogs;
        fleet = at.fleet();
    }

    public CompletableFuture<Empty> watch(String path, Sink sink) {
        return at.loop().read(() -> {
            if (watchers.size() >= MOST_WATCHERS) {
                throw new Refusal(
                        Refusal.Code.CONDITION_NOT_MET,
                        "The server already has " + MOST_WATCHERS
                                + " watchers. Share one, which can watch a whole project.");
            }
            List<WatchEvent> events = new ArrayList<>();
            for (Catalog<?> catalog : catalogs.all()) {
                catalog.table().startingWith(path).keySet().stream()
                        .filter(key -> Paths.isWithin(key, path))
                        .forEach(key -> events.add(event(catalog, key)));
            }
            fleet.instances.all().stream()
                    .filter(instance -> covers(path, instance))
                    .forEach(instance -> events.add(event(Instances.path(instance), instance)));
            events.add(WatchEvent.newBuilder().setType(WatchEvent.Type.SYNCED).build());
            if (sink.accept(events)) {
                watchers.add(new Watcher(path, sink, Caller.current()));
            }
            return Empty.getDefaultInstance();
        });
    }

    void committed(List<Change<?>> changes) {
        watchers.removeIf(watcher -> {
            String token = watcher.caller().tokenHash();
            if (!token.isEmpty() && gate.holder(token).isEmpty()) {
                watcher.sink().end(new Refusal(Refusal.Code.UNAUTHENTICATED, Gate.REMEDY));
                return true;
            }
            return !watcher.sink().accept(watcher.caller().call(() -> events(changes, watcher.path())));
        });
    }

    void endAll() {
        watchers.forEach(watcher -> watcher.sink().end(Refusal.leaderLost()));
    }

    private List<WatchEvent> events(List<Change<?>> changes, String path) {
        List<WatchEvent> events = new ArrayList<>();
        Set<String> touched = new LinkedHashSet<>();
        for (Change<?> change : changes) {
            if (requireNonNullElse(change.after(), change.before()) instanceof Instance instance) {
                touched.add(instance.getGroup());
                if (covers(path, instance)) {
                    events.add(event(change.key(), (Instance) change.after()));
                }
            } else if (isResourceOrItsState(change.table())) {
                touched.add(change.key());
            } else if (requireNonNullElse(change.after(), change.before()) instanceof Stray stray
                    && fleet.groups.has(stray.getGroup())) {
                touched.add(stray.getGroup());
            }
            // What is known of its instances changes with a zone's reach, though their rows do not.
            if (change.before() instanceof Zone before
                    && change.after() instanceof Zone after
                    && before.getUnreachable() != after.getUnreachable()) {
                for (Instance instance : fleet.instancesIn(after.getName())) {
                    touched.add(instance.getGroup());
                    if (covers(path, instance)) {
                        events.add(event(Instances.path(instance), instance));
                    }
                }
            }
        }
        for (Catalog<?> catalog : catalogs.all()) {
            touched.stream()
                    .filter(key -> Paths.isWithin(key, path)
                            && Paths.collection(key).equals(catalog.kind().collection()))
                    .forEach(key -> events.add(event(catalog, key)));
        }
        return events;
    }

    private boolean isResourceOrItsState(Table<?> table) {
        return table.equals(fleet.groupStates)
                || table.equals(fleet.autoscalerStates)
                || catalogs.all().stream().anyMatch(catalog -> catalog.table().equals(table));
    }

    private static boolean covers(String path, Instance instance) {
        return Paths.isWithin(instance.getGroup(), path) || Paths.isWithin(Instances.path(instance), path);
    }

    private WatchEvent event(String path, @Nullable Instance instance) {
        return eventOf(
                path, instance == null ? null : GroupViews.instance(instance, fleet.snapshot(instance.getGroup())));
    }

    private static WatchEvent event(Catalog<?> catalog, String path) {
        return eventOf(path, catalog.table().has(path) ? catalog.view(path) : null);
    }

    private static WatchEvent eventOf(String path, @Nullable Message resource) {
        WatchEvent.Builder event = WatchEvent.newBuilder().setPath(path);
        if (resource == null) {
            return event.setType(WatchEvent.Type.DELETED).build();
        }
        String field = CaseFormat.UPPER_CAMEL.to(
                CaseFormat.LOWER_UNDERSCORE, resource.getDescriptorForType().getName());
        Fields.set(event, field, resource);
        return event.setType(WatchEvent.Type.PUT).build();
    }
}
