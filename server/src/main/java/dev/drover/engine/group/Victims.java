package dev.drover.engine.group;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.drover.state.Instance;
import dev.drover.v1.Reason;
import dev.drover.v1.Reason.Rule;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/** The order in which a shrinking group gives up its instances. */
final class Victims {
    record Choice(Instance instance, Rule rule, int zoneSize) {
        Reason reason(Reason.Cause cause) {
            return Reasons.of(cause, rule, zoneSize);
        }
    }

    /** One reason to go first: the instance with the highest score does. */
    private record Criterion(Rule rule, ToIntFunction<Instance> score) {}

    private final Map<String, Deque<Instance>> byZone = new TreeMap<>();
    private final List<Criterion> criteria;
    private final Comparator<Instance> order;

    Victims(Draft draft, List<Instance> members) {
        List<String> zones = draft.zones();
        Criterion outside = new Criterion(Rule.OUTSIDE_ZONES, instance -> zones.contains(instance.getZone()) ? 0 : 1);
        Criterion notRunning = new Criterion(
                Rule.NOT_RUNNING,
                instance -> distanceFromRunning(
                        Substitutions.standIn(draft, instance).orElse(instance)));
        Criterion fullestZone = new Criterion(Rule.FULLEST_ZONE, this::zoneSize);
        Criterion oldVersion =
                new Criterion(Rule.OLD_VERSION, instance -> draft.revisions.isOutdated(instance) ? 1 : 0);
        Criterion worstRank = new Criterion(Rule.WORST_RANK, Instance::getRank);
        Criterion idle = new Criterion(
                Rule.IDLE,
                instance ->
                        Substitutions.standIn(draft, instance).orElse(instance).getBusy() ? 0 : 1);
        Criterion stateless =
                new Criterion(Rule.STATELESS, instance -> draft.configs.containsKey(instance.getName()) ? 0 : 1);
        Criterion notCanary = new Criterion(Rule.NOT_CANARY, instance -> draft.revisions.isCanary(instance) ? 0 : 1);
        criteria = switch (draft.shape()) {
            case EVEN -> List.of(outside, stateless, fullestZone, notRunning, idle, oldVersion, notCanary);
            case BALANCED ->
                List.of(outside, stateless, notRunning, fullestZone, idle, worstRank, oldVersion, notCanary);
            default -> List.of(outside, stateless, notRunning, oldVersion, idle, worstRank);
        };
        order = order(criteria);
        Comparator<Instance> withinZone = order(criteria.stream()
                .filter(each -> each.rule() != Rule.FULLEST_ZONE)
                .toList());
        members.stream()
                .sorted(withinZone)
                .forEachOrdered(instance -> byZone.computeIfAbsent(instance.getZone(), _ -> new ArrayDeque<>())
                        .add(instance));
    }

    private static Comparator<Instance> order(List<Criterion> criteria) {
        Comparator<Instance> order = (_, _) -> 0;
        for (Criterion criterion : criteria) {
            order = order.thenComparing(comparingInt(criterion.score()).reversed());
        }
        // The last zone by name goes first, which undoes the order of growth.
        return order.thenComparing(comparingLong(Instance::getCreatedAt)
                .thenComparing(Instance::getZone)
                .reversed());
    }

    private static int distanceFromRunning(Instance instance) {
        return switch (instance.getPhase()) {
            case RUNNING, SUSPENDED -> Instances.isUnhealthy(instance) ? 1 : 0;
            case STOPPED -> instance.getRole() == Instance.Role.SERVING ? 2 : 0;
            case STARTING -> 1;
            default -> 2;
        };
    }

    private int zoneSize(Instance instance) {
        return requireNonNull(byZone.get(instance.getZone())).size();
    }

    Choice next() {
        List<Deque<Instance>> zones =
                byZone.values().stream().filter(zone -> !zone.isEmpty()).toList();
        Deque<Instance> zone = Collections.min(zones, comparing(Deque::getFirst, order));
        Instance victim = zone.getFirst();
        // The first criterion that sets it apart from some other instance is why it goes.
        Rule rule = criteria.stream()
                .filter(criterion -> zones.stream()
                        .anyMatch(other -> criterion.score().applyAsInt(victim)
                                > criterion.score().applyAsInt(other.getLast())))
                .map(Criterion::rule)
                .findFirst()
                .orElse(Rule.YOUNGEST);
        Choice choice = new Choice(victim, rule, zone.size());
        zone.removeFirst();
        return choice;
    }
}
