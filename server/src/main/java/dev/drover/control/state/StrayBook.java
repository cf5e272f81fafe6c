package dev.drover.control.state;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.drover.control.ports.Driver;
import dev.drover.state.Stray;
import java.util.Collections;
import java.util.List;

/** Runs that are alive in a zone and are no group's instances: abandoned ones, and ones that the store never knew. */
public final class StrayBook {
    public final Table<Stray> table;
    private final Multiset<String> unknownPaths = HashMultiset.create();
    private final ListMultimap<String, Stray> unknownByGroup = ArrayListMultimap.create();

    StrayBook(Table<Stray> table) {
        this.table = table;
        table.observe((_, before, after) -> {
            if (before != null && !before.getAbandoned()) {
                unknownPaths.remove(before.getPath());
                unknownByGroup.remove(before.getGroup(), before);
            }
            if (after != null && !after.getAbandoned()) {
                unknownPaths.add(after.getPath());
                unknownByGroup.put(after.getGroup(), after);
            }
        });
    }

    private static String key(Driver.Run run) {
        return run.zone() + "#" + run.id();
    }

    public boolean has(Driver.Run run) {
        return table.has(key(run));
    }

    public void add(Driver.Run run, boolean abandoned) {
        table.put(
                key(run),
                Stray.newBuilder()
                        .setZone(run.zone())
                        .setGroup(run.group())
                        .setPath(run.path())
                        .setAbandoned(abandoned)
                        .build());
    }

    /** Forgets the zone's others, which have ended. */
    public void keepOnly(String zone, List<Driver.Run> alive) {
        Sets.difference(
                        table.startingWith(zone + "#").keySet(),
                        alive.stream().map(StrayBook::key).collect(toSet()))
                .immutableCopy()
                .forEach(table::remove);
    }

    boolean isUnknown(String path) {
        return unknownPaths.contains(path);
    }

    /** Without the abandoned. */
    public List<Stray> ofGroup(String group) {
        return unknownByGroup.containsKey(group) ? Collections.unmodifiableList(unknownByGroup.get(group)) : List.of();
    }

    /** The paths of those that were not abandoned. */
    public List<String> inZone(String zone) {
        return table.startingWith(zone + "#").values().stream()
                .filter(stray -> !stray.getAbandoned())
                .map(Stray::getPath)
                .toList();
    }
}
