package dev.drover.control.state;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Driver;
import dev.drover.state.Ending;
import dev.drover.state.Stray;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Runs that may be alive in a zone and are no group's instances: abandoned ones, ones that were given up with their zone,
 * and unknown ones, of which the store had no record.
 */
public final class StrayBook {
    public final Table<Stray> table;
    private final Multiset<String> paths = HashMultiset.create();
    private final ListMultimap<String, Stray> unknownByGroup = ArrayListMultimap.create();

    StrayBook(Table<Stray> table) {
        this.table = table;
        table.observe((_, before, after) -> {
            if (before != null && !before.getAbandoned()) {
                paths.remove(before.getPath());
                unknownByGroup.remove(before.getGroup(), before);
            }
            if (after != null && !after.getAbandoned()) {
                paths.add(after.getPath());
            }
            if (after != null && isUnknown(after)) {
                unknownByGroup.put(after.getGroup(), after);
            }
        });
    }

    private static boolean isUnknown(Stray stray) {
        return !stray.getAbandoned() && !stray.getForgotten();
    }

    private static String key(Driver.Run run) {
        return run.zone() + "#" + run.id();
    }

    public static Driver.Run run(Stray stray) {
        return new Driver.Run(stray.getGroup(), stray.getPath(), stray.getId(), stray.getIncarnation());
    }

    private static Stray.Builder of(Driver.Run run) {
        return Stray.newBuilder()
                .setZone(run.zone())
                .setGroup(run.group())
                .setPath(run.path())
                .setId(run.id())
                .setIncarnation(run.incarnation());
    }

    public boolean has(Driver.Run run) {
        return table.has(key(run));
    }

    public void addUnknown(Driver.Run run) {
        table.put(key(run), of(run).build());
    }

    public void addAbandoned(Driver.Run run) {
        table.put(key(run), of(run).setAbandoned(true).build());
    }

    /** It is stopped if its zone ever returns. */
    public void addForgotten(Driver.Run run, Stray.Stop stop) {
        table.put(key(run), of(run).setForgotten(true).setStop(stop).build());
    }

    /** Nothing says whether an unknown run's data matters, so it is kept. */
    private static Stray.Stop keepingData(int graceSec) {
        return Stray.Stop.newBuilder()
                .setEnding(Ending.DELETE_BUT_KEEP_DATA)
                .setGraceSec(graceSec)
                .build();
    }

    /** Marks a group's unknown runs to be stopped, and returns their paths. */
    @CanIgnoreReturnValue
    public List<String> stopUnknown(String group, int graceSec) {
        List<Stray> unknown = List.copyOf(unknownOf(group));
        unknown.stream()
                .map(Stray::getZone)
                .distinct()
                .forEach(zone -> edit(
                        zone,
                        stray -> stray.getGroup().equals(group) && !stray.hasStop()
                                ? stray.toBuilder()
                                        .setStop(keepingData(graceSec))
                                        .build()
                                : stray));
        return unknown.stream().map(Stray::getPath).sorted().toList();
    }

    /** Ends the wait for a zone's unknown runs. */
    public void forget(String zone, int graceSec) {
        edit(
                zone,
                stray -> stray.toBuilder()
                        .setForgotten(true)
                        .setStop(keepingData(graceSec))
                        .build());
    }

    private void edit(String zone, UnaryOperator<Stray> ofUnknown) {
        ImmutableMap.copyOf(Maps.filterValues(table.startingWith(zone + "#"), StrayBook::isUnknown))
                .forEach((key, stray) -> table.put(key, ofUnknown.apply(stray)));
    }

    /** Returns whether this was the stop that a stray was waiting for. */
    public boolean stopped(Driver.Run run, Ending ending) {
        Stray stray = table.find(key(run));
        boolean awaited = stray != null
                && stray.hasStop()
                && stray.getStop().getEnding() == ending
                && run(stray).equals(run);
        if (awaited && ending == Ending.ABANDON) {
            addAbandoned(run);
        } else if (awaited) {
            table.remove(key(run));
        }
        return awaited;
    }

    /** Drops the zone's strays that have ended, unless their stop has still to remove their files. */
    public void surveyed(String zone, List<Driver.Run> alive) {
        Map<String, Driver.Run> byKey = alive.stream()
                .collect(toMap(
                        StrayBook::key,
                        run -> run,
                        (one, other) -> one.incarnation() > other.incarnation() ? one : other));
        ImmutableMap.copyOf(table.startingWith(zone + "#")).forEach((key, stray) -> {
            Driver.Run run = byKey.get(key);
            if (run != null) {
                table.put(
                        key,
                        stray.toBuilder()
                                .setId(run.id())
                                .setIncarnation(run.incarnation())
                                .build());
            } else if (!stray.hasStop() || stray.getId() == 0) {
                table.remove(key);
            }
        });
    }

    public void clear(String zone) {
        List.copyOf(table.startingWith(zone + "#").keySet()).forEach(table::remove);
    }

    boolean isEmpty() {
        return paths.isEmpty();
    }

    /** Not counting the abandoned. */
    boolean hasPath(String path) {
        return paths.contains(path);
    }

    public List<Stray> unknownOf(String group) {
        return unknownByGroup.containsKey(group) ? Collections.unmodifiableList(unknownByGroup.get(group)) : List.of();
    }

    public Collection<Stray> inZone(String zone) {
        return table.startingWith(zone + "#").values();
    }

    public List<Stray> unknownIn(String zone) {
        return inZone(zone).stream().filter(StrayBook::isUnknown).toList();
    }
}
