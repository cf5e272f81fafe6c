package dev.drover.control.state;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Paths;
import dev.drover.state.Ending;
import dev.drover.state.Stray;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Runs that may be alive in a zone and are no group's instances: abandoned ones, ones that were given up with their zone,
 * and unknown ones, of which the store had no record.
 */
public final class StrayBook {
    public final Table<Stray> table;
    /** By the instance's name, and without the abandoned. */
    private final ListMultimap<String, Stray> byName = ArrayListMultimap.create();

    private final ListMultimap<String, Stray> unknownByGroup = ArrayListMultimap.create();

    StrayBook(Table<Stray> table) {
        this.table = table;
        table.observe((_, before, after) -> {
            if (before != null && !before.getAbandoned()) {
                byName.remove(Paths.name(before.getPath()), before);
                unknownByGroup.remove(before.getGroup(), before);
            }
            if (after != null && !after.getAbandoned()) {
                byName.put(Paths.name(after.getPath()), after);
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

    /** An instance of this name has started with other data, so what was given up must never be taken for its own. */
    public void outdate(String group, String instance) {
        for (Stray stray : named(group, instance)) {
            if (stray.getForgotten() && stray.getStop().getEnding() == Ending.DELETE_BUT_KEEP_DATA) {
                addForgotten(
                        run(stray),
                        stray.getStop().toBuilder()
                                .setEnding(Ending.DELETE_AND_SET_DATA_ASIDE)
                                .build());
            }
        }
    }

    /** Returns the ending that was asked for, if this was the stop that a stray was waiting for. */
    public Optional<Ending> stopped(Driver.Run run, Ending reported) {
        Optional<Ending> asked = Optional.ofNullable(table.find(key(run)))
                .filter(stray -> stray.hasStop() && run(stray).equals(run))
                .map(stray -> stray.getStop().getEnding())
                // A remote driver reports data that it has set aside as kept.
                .filter(ending -> ending == reported
                        || (ending == Ending.DELETE_AND_SET_DATA_ASIDE && reported == Ending.DELETE_BUT_KEEP_DATA));
        if (asked.isPresent() && reported == Ending.ABANDON) {
            addAbandoned(run);
        } else if (asked.isPresent()) {
            table.remove(key(run));
        }
        return asked;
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

    private List<Stray> named(String group, String instance) {
        return byName.containsKey(instance)
                ? byName.get(instance).stream()
                        .filter(stray -> stray.getGroup().equals(group))
                        .toList()
                : List.of();
    }

    boolean isUnknown(String path) {
        return !byName.isEmpty()
                && byName.get(Paths.name(path)).stream()
                        .anyMatch(stray -> isUnknown(stray) && stray.getPath().equals(path));
    }

    /** One that was given up counts again when its zone answers, until it has been stopped. */
    List<String> zonesWith(String group, String instance, Set<String> unreachableZones) {
        return byName.isEmpty()
                ? List.of()
                : named(group, instance).stream()
                        .filter(stray -> !stray.getForgotten() || !unreachableZones.contains(stray.getZone()))
                        .map(Stray::getZone)
                        .toList();
    }

    public Set<String> groupsWithUnknown() {
        return Set.copyOf(unknownByGroup.keySet());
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
