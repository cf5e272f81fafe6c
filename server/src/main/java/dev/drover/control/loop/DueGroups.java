package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Message;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Table;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.v1.InstanceGroupManager;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The groups that need a pass, because something that their last one depended on has changed. */
final class DueGroups {
    private final Fleet fleet;
    private final LinkedHashSet<String> due = new LinkedHashSet<>();
    /** Those of the due groups in which only the autoscaler's inputs have changed. */
    private final Set<String> onlyToResize = new HashSet<>();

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
        onChange(
                fleet.reservations,
                reservation -> zoneChanged(
                        reservation.getZone(), fleet.zone(reservation.getZone()).getRegion()));
        fleet.reservationStates.observe((path, _, _) -> Optional.ofNullable(fleet.reservations.find(path))
                .ifPresent(each -> roomFreed(fleet.zone(each.getZone()).getRegion())));
        onChange(fleet.quotas, _ -> List.copyOf(waitingForRoomByRegion.keySet()).forEach(this::roomFreed));
        fleet.instances.observe((_, before, after) -> {
            add(requireNonNull(after == null ? before : after).getGroup());
            if (before != null
                    && before.hasClaim()
                    && (after == null || !after.getClaim().equals(before.getClaim()))) {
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
        due.add(group);
        onlyToResize.remove(group);
    }

    void addToResize(String group) {
        if (due.add(group)) {
            onlyToResize.add(group);
        }
    }

    boolean isOnlyToResize(String group) {
        return onlyToResize.contains(group);
    }

    void remove(String group) {
        due.remove(group);
        onlyToResize.remove(group);
    }

    boolean contains(String group) {
        return due.contains(group);
    }

    boolean isEmpty() {
        return due.isEmpty();
    }

    String first() {
        return due.getFirst();
    }
}
