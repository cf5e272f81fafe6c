package dev.drover.control.state;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Sets;
import dev.drover.resources.Paths;
import dev.drover.state.KeptData;
import dev.drover.v1.Zone;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which zone holds the data of each deleted stateful instance. */
public final class KeptDataBook {
    private final Table<KeptData> table;
    private final Table<Zone> zones;

    KeptDataBook(Table<KeptData> table, Table<Zone> zones) {
        this.table = table;
        this.zones = zones;
    }

    /** An instance of the store's own has ended there, so no copy is newer. */
    public void putNewest(String group, String instance, String zone) {
        String name = Paths.keptData(group, instance);
        remove(name, zone::equals);
        table.put(
                name,
                KeptData.newBuilder()
                        .addZones(zone)
                        .addAllZones(find(name).getZonesList())
                        .setFirstIsNewest(true)
                        .build());
    }

    /** Notes a copy of unknown age. */
    public void add(String group, String instance, String zone) {
        add(Paths.keptData(group, instance), zone);
    }

    private void add(String name, String zone) {
        if (!find(name).getZonesList().contains(zone)) {
            table.put(name, find(name).toBuilder().addZones(zone).build());
        }
    }

    /** An instance has started there, with the copy that was on its machine. */
    public void taken(String group, String instance, String zone) {
        remove(Paths.keptData(group, instance), other -> machine(other).equals(machine(zone)));
    }

    private void remove(String name, Predicate<String> gone) {
        KeptData kept = find(name);
        List<String> left = kept.getZonesList().stream().filter(gone.negate()).toList();
        if (left.size() == kept.getZonesCount()) {
            return;
        }
        if (left.isEmpty()) {
            table.remove(name);
        } else {
            boolean newest = kept.getFirstIsNewest() && machine(left.getFirst()).equals(machine(kept.getZones(0)));
            table.put(
                    name,
                    KeptData.newBuilder()
                            .addAllZones(left)
                            .setFirstIsNewest(newest)
                            .build());
        }
    }

    private KeptData find(String name) {
        return requireNonNullElse(table.find(name), KeptData.getDefaultInstance());
    }

    /** Takes a driver's word for what a zone holds, which covers what a restored store does not know. */
    public void surveyed(String zone, Set<String> names) {
        Sets.difference(table.startingWith("").keySet(), names)
                .immutableCopy()
                .forEach(name -> remove(name, zone::equals));
        names.forEach(name -> add(name, zone));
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
        String holder = kept.getZones(0);
        return Stream.concat(
                        Stream.of(holder),
                        zones.all().stream()
                                .map(Zone::getName)
                                .filter(zone -> machine(zone).equals(machine(holder))))
                .distinct()
                .toList();
    }

    /** A zone of each machine that has a copy, if there is no telling which one to use. */
    List<String> rivals(String group, String instance) {
        KeptData kept = find(Paths.keptData(group, instance));
        Collection<String> copies = kept.getZonesList().stream()
                .collect(toMap(this::machine, zone -> zone, (first, _) -> first))
                .values();
        return kept.getFirstIsNewest() || copies.size() < 2
                ? List.of()
                : copies.stream().sorted().toList();
    }

    private List<Object> machine(String name) {
        Zone zone = zones.get(Paths.zone(name));
        return List.of(zone.getDriver(), zone.getHost(), zone.getRemote().getEndpoint());
    }
}
