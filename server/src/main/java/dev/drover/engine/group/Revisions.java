package dev.drover.engine.group;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.engine.capacity.Demand;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Revision;
import dev.drover.v1.AttachedDisk;
import dev.drover.v1.Disruption;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Version;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** The configurations that a group's instances have, and the ones that they should have. */
final class Revisions {
    private final InstanceGroupManager spec;
    private final GroupState.Builder state;
    /** The stored map until a revision is added, since a builder's is slow to read. */
    private Map<Integer, Revision> known;

    private final Map<Integer, Demand> demands = new HashMap<>();
    private final int main;
    /** The same as {@link #main} if there is no canary. */
    private final int canary;

    private final FixedOrPercent canaryShare;

    Revisions(GroupSnapshot group, GroupState.Builder state) {
        Surroundings outside = group.surroundings();
        known = group.state().getRevisionsMap();
        spec = group.spec();
        this.state = state;
        List<Version> mainFirst = GroupRules.isCanary(spec.getVersions(0))
                ? spec.getVersionsList().reversed()
                : spec.getVersionsList();
        main = intern(mainFirst.getFirst(), outside);
        canary = mainFirst.size() == 1 ? main : intern(mainFirst.getLast(), outside);
        canaryShare = mainFirst.getLast().getTargetSize();
    }

    static Version version(Revision revision) {
        Version.Builder version = Version.newBuilder().setInstanceTemplate(revision.getTemplate());
        return (revision.getVersionName().isEmpty() ? version : version.setName(revision.getVersionName())).build();
    }

    private int intern(Version version, Surroundings outside) {
        Revision revision = Revision.newBuilder()
                .setTemplate(version.getInstanceTemplate())
                .setVersionName(version.getName())
                .setProperties(outside.template(version.getInstanceTemplate()).getProperties())
                .setAllInstancesConfig(spec.getAllInstancesConfig())
                .build();
        int last = 0;
        for (Map.Entry<Integer, Revision> each : known.entrySet()) {
            if (each.getValue().equals(revision)) {
                return each.getKey();
            }
            last = Math.max(last, each.getKey());
        }
        known = state.putRevisions(last + 1, revision).getRevisionsMap();
        return last + 1;
    }

    private Revision revision(int number) {
        return requireNonNull(known.get(number));
    }

    int main() {
        return main;
    }

    boolean isCanary(Instance instance) {
        return canary != main && instance.getRevision() == canary;
    }

    boolean isOutdated(Instance instance) {
        return instance.getRevision() != main && instance.getRevision() != canary;
    }

    Demand demand(int revision) {
        Demand demand = demands.get(revision);
        if (demand == null) {
            demand = Demand.of(spec, revision(revision).getProperties());
            demands.put(revision, demand);
        }
        return demand;
    }

    /** An instance keeps the machine type that a flexibility policy gave it. */
    Demand demand(Instance instance) {
        Demand demand = demand(instance.getRevision());
        if (instance.getMachineType().isEmpty() && !instance.hasClaim()) {
            return demand;
        }
        return demand.only(new Demand.Choice(Paths.name(Instances.machineType(instance, state)), instance.getRank()));
    }

    private int canaryCount() {
        return canary == main ? 0 : GroupRules.canarySize(canaryShare, state.getTargetSize());
    }

    /** Gives each new instance, by its zone, the revision that keeps the canaries spread over the zones. */
    ToIntFunction<String> forNewInstances(Supplier<List<Instance>> serving) {
        if (canary == main) {
            return _ -> main;
        }
        Multiset<String> canaries = Instances.perZone(canaries(serving.get()));
        return zone -> {
            boolean fewest =
                    GroupRules.zones(spec).stream().allMatch(other -> canaries.count(other) >= canaries.count(zone));
            if (canaries.size() >= canaryCount() || !fewest) {
                return main;
            }
            canaries.add(zone);
            return canary;
        };
    }

    private List<Instance> canaries(List<Instance> serving) {
        return serving.stream().filter(this::isCanary).toList();
    }

    /** The revision that each instance should have. It changes as few as it can, and splits the canaries evenly. */
    ToIntFunction<Instance> intended(Supplier<List<Instance>> members) {
        if (canary == main) {
            return _ -> main;
        }
        List<Instance> serving = members.get();
        Map<String, Deque<Instance>> candidates = new TreeMap<>(Comparator.reverseOrder());
        serving.stream()
                .sorted(comparing((Instance instance) -> instance.getRevision() != canary)
                        .thenComparing(instance -> !isOutdated(instance)))
                .forEachOrdered(instance -> candidates
                        .computeIfAbsent(instance.getZone(), _ -> new ArrayDeque<>())
                        .add(instance));
        Multiset<String> perZone = HashMultiset.create();
        Set<String> chosen = new HashSet<>();
        Comparator<Instance> order = comparing((Instance instance) -> instance.getRevision() != canary)
                .thenComparingInt(instance -> perZone.count(instance.getZone()));
        while (chosen.size() < Math.min(canaryCount(), serving.size())) {
            Instance next = candidates.values().stream()
                    .filter(zone -> !zone.isEmpty())
                    .min(comparing(Deque::getFirst, order))
                    .orElseThrow()
                    .remove();
            chosen.add(next.getName());
            perZone.add(next.getZone());
        }
        return instance -> chosen.contains(instance.getName()) ? canary : main;
    }

    /** The least that it takes to move an instance from one revision to another. */
    Disruption.Level disruption(int from, int to) {
        Revision before = revision(from);
        Revision after = revision(to);
        InstanceProperties.Builder old = withoutRefreshable(before.getProperties());
        InstanceProperties.Builder wanted = withoutRefreshable(after.getProperties());
        if (old.build().equals(wanted.build())) {
            boolean same = before.getProperties().equals(after.getProperties())
                    && before.getAllInstancesConfig().equals(after.getAllInstancesConfig());
            return same ? Disruption.Level.NONE : Disruption.Level.REFRESH;
        }
        return old.clearMachineType().build().equals(wanted.clearMachineType().build())
                ? Disruption.Level.RESTART
                : Disruption.Level.REPLACE;
    }

    private static InstanceProperties.Builder withoutRefreshable(InstanceProperties properties) {
        List<AttachedDisk> fixed = IntStream.range(0, properties.getDisksCount())
                .filter(i -> i == 0
                        || properties.getDisks(i).getBoot()
                        || properties.getDisks(i).getType().equals("SCRATCH"))
                .mapToObj(properties::getDisks)
                .toList();
        return properties.toBuilder()
                .clearMetadata()
                .clearLabels()
                .clearTags()
                .clearDisks()
                .addAllDisks(fixed);
    }

    void dropUnused(Roster instances) {
        if (known.size() > (main == canary ? 1 : 2)) {
            Set<Integer> unused = new HashSet<>(known.keySet());
            unused.removeAll(List.of(main, canary));
            instances.all().forEach(instance -> unused.remove(instance.getRevision()));
            unused.forEach(state::removeRevisions);
        }
    }
}
