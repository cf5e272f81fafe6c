package dev.drover.rehearse.standin;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import dev.drover.hcl.HclResources;
import dev.drover.resources.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/** What all the stand-ins of one command share. */
public final class Scene {
    /** The emulator that the groups go to. */
    public interface Emulator {
        boolean has(Kind<?> kind, String path);

        boolean hasReservation(String name);

        boolean hasPools();

        /** Adds a plain template, health check or group, unless it is there. Returns whether it did. */
        boolean provide(String path);
    }

    /** After an attribute, it marks the keys that are looked up once its text has been decoded. */
    public static final String AS_JSON = ":json";

    private final Optional<Emulator> emulator;
    private final Map<String, String> defaults;
    private final Set<String> types;
    private final Multimap<String, String> keysRead;
    private final Multiset<String> created = ConcurrentHashMultiset.create();
    private final Set<List<String>> planned = ConcurrentHashMap.newKeySet();
    private final SortedSet<String> used = new ConcurrentSkipListSet<>();

    /**
     * @param emulator without one a configuration is only being read, and its groups are stand-ins too
     * @param defaults the {@code project}, {@code region} and {@code zone} of resources that name none
     * @param types those that the configuration names
     * @param keysRead by {@code TYPE.ATTRIBUTE}, the keys that the configuration looks up in it
     */
    public Scene(
            Optional<Emulator> emulator,
            Map<String, String> defaults,
            Set<String> types,
            Multimap<String, String> keysRead) {
        this.emulator = emulator;
        this.defaults = defaults;
        this.types = types;
        this.keysRead = keysRead;
    }

    Optional<Emulator> emulator() {
        return emulator;
    }

    boolean onlyReads() {
        return emulator.isEmpty();
    }

    Map<String, String> defaults() {
        return defaults;
    }

    Set<String> types() {
        return types;
    }

    Multimap<String, String> keysRead() {
        return keysRead;
    }

    void notePlanned(String type, String name) {
        HclResources.ALL.stream()
                .filter(each -> each.typeName().equals(type.replace("google_", "drover_")))
                .forEach(each -> planned.add(List.of(each.kind().collection(), name)));
    }

    /** Whether the configuration itself has a resource of this name. */
    boolean isPlanned(String collection, String name) {
        return planned.contains(List.of(collection, name));
    }

    /** Has a plain resource stand in for one that is made elsewhere. Returns whether one was added. */
    boolean provide(String path) {
        boolean added = emulator.filter(running -> running.provide(path)).isPresent();
        if (added) {
            used.add(path);
        }
        return added;
    }

    /** How many with the same configuration were created before this one. */
    int countTwins(String configuration) {
        return created.add(configuration, 1);
    }

    /** The types that a stand-in has answered for, with {@code data.} before a data source's. */
    public SortedSet<String> used() {
        return used;
    }
}
