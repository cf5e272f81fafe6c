package dev.drover.faults;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.control.ports.Driver;
import dev.drover.engine.group.Instances;
import dev.drover.state.Instance;
import dev.drover.state.Stray;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Reason;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What must hold after every turn, judged by the machines and the stored rows. */
final class Invariants {
    final Map<String, Integer> capacities = new HashMap<>();
    int quota;

    private final FaultyStore store;
    private final FaultyDriver driver;
    private final Machines machines;

    /** These gave up their quota, so others may have taken it. */
    private final Set<Long> onceLost = new HashSet<>();

    private Map<String, Instance> before = Map.of();

    Invariants(FaultyStore store, FaultyDriver driver, Machines machines) {
        this.store = store;
        this.driver = driver;
        this.machines = machines;
    }

    /** Call it after each commit. */
    void checkCommit() {
        Map<String, Instance> after = store.rows("instances", Instance.class);
        for (Map.Entry<String, Instance> row : after.entrySet()) {
            Instance old = before.get(row.getKey());
            if (row.getValue().getLost()) {
                onceLost.add(row.getValue().getId());
            }
            if (old != null && isHealthyMember(old) && isRemovedAsSurplus(row.getValue())) {
                after.values().stream()
                        .filter(other -> other.getGroup().equals(old.getGroup()) && isDeadMember(other))
                        .findFirst()
                        .ifPresent(dead -> {
                            throw new AssertionError("The healthy " + old.getName() + " is removed while the dead "
                                    + dead.getName() + " is kept");
                        });
            }
        }
        before = Map.copyOf(after);
    }

    private boolean isHealthyMember(Instance instance) {
        return Instances.isActiveMember(instance)
                && Instances.isAvailable(instance)
                && !machines.outages.containsKey(instance.getZone())
                && machines.answers(instance.getId());
    }

    private static boolean isRemovedAsSurplus(Instance instance) {
        return !Instances.isMember(instance)
                && Set.of(Reason.Cause.RESIZE, Reason.Cause.REDISTRIBUTION)
                        .contains(instance.getRemoval().getCause());
    }

    /** A substitute's place may still be filled by the instance that it replaces. */
    private boolean isDeadMember(Instance instance) {
        return Instances.isActiveMember(instance)
                && instance.getReplaces().isEmpty()
                && machines.isKnownOut(instance.getZone())
                && !machines.answers(instance.getId());
    }

    void checkNothingIsLeakedOrOverALimit() {
        Map<String, Instance> stored = store.rows("instances", Instance.class);
        Collection<Stray> strays = store.rows("strays", Stray.class).values();
        Multiset<String> perZone = HashMultiset.create();
        int charged = 0;
        for (Driver.Run run : driver.alive.keySet()) {
            Instance instance = stored.get(run.path());
            if (strays.stream()
                    .anyMatch(stray ->
                            stray.getId() == run.id() && stray.getZone().equals(run.zone()))) {
                continue;
            }
            if (instance == null || instance.getId() != run.id() || instance.getIncarnation() != run.incarnation()) {
                throw new AssertionError(run + " is leaked: the store has " + instance);
            }
            perZone.add(run.zone());
            charged += onceLost.contains(run.id()) ? 0 : 1;
        }
        if (charged > quota
                || capacities.entrySet().stream().anyMatch(zone -> perZone.count(zone.getKey()) > zone.getValue())) {
            throw new AssertionError(perZone + " run, over the quota of " + quota + " or the capacities " + capacities);
        }
        if (strays.stream().anyMatch(stray -> !stray.getAbandoned() && !stray.getForgotten())) {
            throw new AssertionError("An instance is taken for unknown, though no backup was restored");
        }
    }

    /** No more are reported as serving than would answer, once the truth has had time to arrive. */
    void checkTruthful(InstanceGroupManager group) {
        GroupStatus status = group.getStatus();
        if (store.refusing) {
            return;
        }
        status.getZonesMap().forEach((zone, reported) -> {
            if (!machines.isInTransit(zone) && reported.getServing() > answering(group, zone::equals)) {
                throw new AssertionError(group.getName() + " reports " + reported.getServing() + " serving in " + zone
                        + ", where " + answering(group, zone::equals) + " answer");
            }
        });
        if (status.getIsStable()
                && Operator.ZONES.stream().noneMatch(machines::isInTransit)
                && answering(group, _ -> true) < status.getTargetSize()) {
            throw new AssertionError(
                    group.getName() + " is stable, though fewer than " + status.getTargetSize() + " answer");
        }
    }

    /** How many of a group's instances take work and would answer a request. */
    long answering(InstanceGroupManager group, Predicate<String> zone) {
        return store.rows("instances", Instance.class).values().stream()
                .filter(instance -> instance.getGroup().equals(group.getPath())
                        && zone.test(instance.getZone())
                        && Instances.isOnDuty(instance)
                        && machines.answers(instance.getId()))
                .count();
    }
}
