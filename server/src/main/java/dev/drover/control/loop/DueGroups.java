package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Message;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Table;
import dev.drover.engine.capacity.Ledger;
import dev.drover.engine.group.Instances;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.v1.InstanceGroupManager;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The groups that need a pass, because something that their last one depended on has changed. */
final class DueGroups {
    /** The halves of a pass: the autoscaler's, and the one that looks after the instances. */
    enum Work {
        RESIZE,
        PLACE,
        BOTH
    }

    private final Fleet fleet;
    private final LinkedHashMap<String, Work> due = new LinkedHashMap<>();

    private final Map<String, Set<String>> waitingForRoomByRegion = new HashMap<>();

    DueGroups(Fleet fleet) {
        this.fleet = fleet;
        onChange(fleet.groups, group -> add(group.getPath()));
        fleet.groupStates.observe((path, _, _) -> add(path));
        fleet.loads.observe((path, _, _) -> addToResize(path));
        onChange(fleet.samples.table, series -> addToResize(series.getGroup()));
        onChange(
                fleet.backendServices,
                service -> service.getBackendsList().forEach(backend -> add(backend.getGroup())));
        onChange(fleet.strays.table, stray -> add(stray.getGroup()));
        onChange(fleet.configs, config -> add(config.getInstanceGroupManager()));
        onChange(fleet.autoscalers, autoscaler -> add(autoscaler.getTarget()));
        fleet.autoscalerStates.observe((path, _, _) ->
                Optional.ofNullable(fleet.autoscalers.find(path)).ifPresent(each -> addToResize(each.getTarget())));
        onChange(fleet.zones, zone -> zoneChanged(zone.getName(), zone.getRegion()));
        // A group that no longer lists a zone may still have instances there.
        fleet.zones.observe((_, before, after) -> {
            if (before != null && after != null && (before.getUnreachable() || after.getUnreachable())) {
                fleet.instancesIn(after.getName()).forEach(instance -> add(instance.getGroup()));
            }
        });
        onChange(
                fleet.healthChecks,
                check -> fleet.users(check.getPath()).stream()
                        .filter(fleet.groups::has)
                        .forEach(this::add));
        onChange(
                fleet.reservations,
                reservation -> zoneChanged(
                        reservation.getZone(), fleet.zone(reservation.getZone()).getRegion()));
        fleet.reservationStates.observe((path, _, _) -> Optional.ofNullable(fleet.reservations.find(path))
                .ifPresent(each -> roomFreed(fleet.zone(each.getZone()).getRegion())));
        onChange(fleet.quotas, _ -> List.copyOf(waitingForRoomByRegion.keySet()).forEach(this::roomFreed));
        fleet.instances.observe((_, before, after) -> {
            add(
                    requireNonNull(after == null ? before : after).getGroup(),
                    Instances.isAtWork(before) || Instances.isAtWork(after) ? Work.BOTH : Work.PLACE);
            if (before != null && before.hasClaim() && (after == null || !Ledger.holdTheSame(before, after))) {
                roomFreed(before.getClaim().getRegion());
            }
        });
    }

    private static <T extends Message> void onChange(Table<T> table, Consumer<T> action) {
        table.observe((_, before, after) -> {
            if (before != null) {
                action.accept(before);
            }
            if (after != null) {
                action.accept(after);
            }
        });
    }

    private void zoneChanged(String zone, String region) {
        roomFreed(region);
        fleet.users(Paths.zone(zone)).stream().filter(fleet.groups::has).forEach(this::add);
    }

    private void roomFreed(String region) {
        requireNonNullElse(waitingForRoomByRegion.remove(region), Set.<String>of())
                .forEach(this::add);
    }

    void waitForRoom(InstanceGroupManager group) {
        String region = fleet.zone(GroupRules.zones(group).getFirst()).getRegion();
        waitingForRoomByRegion
                .computeIfAbsent(region, _ -> new LinkedHashSet<>())
                .add(group.getPath());
    }

    void add(String group) {
        due.put(group, Work.BOTH);
    }

    void addToResize(String group) {
        add(group, Work.RESIZE);
    }

    private void add(String group, Work work) {
        due.merge(group, work, (earlier, later) -> earlier == later ? later : Work.BOTH);
    }

    boolean needs(String group, Work half) {
        Work work = due.get(group);
        return work == half || work == Work.BOTH;
    }

    void remove(String group) {
        due.remove(group);
    }

    boolean contains(String group) {
        return due.containsKey(group);
    }

    boolean isEmpty() {
        return due.isEmpty();
    }

    String first() {
        return due.sequencedKeySet().getFirst();
    }
}
