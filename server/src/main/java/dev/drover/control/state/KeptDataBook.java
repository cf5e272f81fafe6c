package dev.drover.control.state;

import com.google.common.collect.Maps;
import dev.drover.resources.Paths;
import dev.drover.state.KeptData;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which zone holds the data of each deleted stateful instance. */
public final class KeptDataBook {
    private final Table<KeptData> table;
    private final Table<Zone> zones;

    KeptDataBook(Table<KeptData> table, Table<Zone> zones) {
        this.table = table;
        this.zones = zones;
    }

    public void put(String group, String instance, String zone) {
        table.put(
                Paths.keptData(group, instance),
                KeptData.newBuilder().setZone(zone).build());
    }

    public void remove(String group, String instance) {
        table.remove(Paths.keptData(group, instance));
    }

    /** Takes a driver's word for what a zone holds, which covers what a restored store does not know. */
    public void surveyed(String zone, Set<String> names) {
        List.copyOf(Maps.filterEntries(
                                table.startingWith(""),
                                row -> row.getValue().getZone().equals(zone) && !names.contains(row.getKey()))
                        .keySet())
                .forEach(table::remove);
        names.stream()
                .filter(name -> !table.has(name))
                .forEach(name ->
                        table.put(name, KeptData.newBuilder().setZone(zone).build()));
    }

    public void clear(String zone) {
        surveyed(zone, Set.of());
    }

    /** The zone that holds it, and then the others on that machine. */
    List<String> zonesWith(String group, String instance) {
        KeptData kept = table.all().isEmpty() ? null : table.find(Paths.keptData(group, instance));
        if (kept == null) {
            return List.of();
        }
        Zone holder = zones.get(Paths.zone(kept.getZone()));
        return Stream.concat(
                        Stream.of(holder),
                        zones.all().stream().filter(zone -> machine(zone).equals(machine(holder))))
                .map(Zone::getName)
                .distinct()
                .toList();
    }

    private static List<Object> machine(Zone zone) {
        return List.of(zone.getDriver(), zone.getHost(), zone.getRemote().getEndpoint());
    }
}
