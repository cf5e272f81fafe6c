package dev.drover.engine.group;

import static java.util.Comparator.comparing;

import dev.drover.state.Instance;
import dev.drover.v1.Reason;
import dev.drover.v1.Reason.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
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

    /** With its score under each criterion. That of the fullest zone is brought up to date before it is read. */
    @SuppressWarnings("ArrayRecordComponent") // Candidates are never compared for equality.
    private record Candidate(Instance instance, int[] scores) {}

    /** The last zone by name goes first, which undoes the order of growth. */
    private static final Comparator<Candidate> ORDER = (one, other) -> {
        int order = Arrays.compare(other.scores, one.scores);
        order = order != 0 ? order : Long.compare(other.instance.getCreatedAt(), one.instance.getCreatedAt());
        return order != 0 ? order : other.instance.getZone().compareTo(one.instance.getZone());
    };

    private final Map<String, List<Candidate>> byZone = new TreeMap<>();
    private final List<Criterion> criteria;
    private final int fullestZoneIndex;

    Victims(Draft draft, List<Instance> members) {
        List<String> zones = draft.zones();
        Criterion outside = new Criterion(Rule.OUTSIDE_ZONES, instance -> zones.contains(instance.getZone()) ? 0 : 1);
        Criterion notRunning = new Criterion(
                Rule.NOT_RUNNING,
                instance -> distanceFromRunning(
                        Substitutions.standIn(draft, instance).orElse(instance)));
        Criterion fullestZone = new Criterion(Rule.FULLEST_ZONE, _ -> 0);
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
        fullestZoneIndex = criteria.indexOf(fullestZone);
        for (Instance instance : members) {
            int[] scores = new int[criteria.size()];
            Arrays.setAll(scores, i -> criteria.get(i).score().applyAsInt(instance));
            byZone.computeIfAbsent(instance.getZone(), _ -> new ArrayList<>()).add(new Candidate(instance, scores));
        }
        for (List<Candidate> zone : byZone.values()) {
            zone.sort(ORDER);
            // The first to go is last, where removing it costs nothing.
            Collections.reverse(zone);
        }
    }

    private static int distanceFromRunning(Instance instance) {
        return switch (instance.getPhase()) {
            case RUNNING, SUSPENDED -> Instances.isUnhealthy(instance) ? 1 : 0;
            case STOPPED -> instance.getRole() == Instance.Role.SERVING ? 2 : 0;
            case STARTING -> 1;
            default -> 2;
        };
    }

    Choice next() {
        if (fullestZoneIndex >= 0) {
            for (List<Candidate> zone : byZone.values()) {
                zone.getFirst().scores[fullestZoneIndex] = zone.size();
                zone.getLast().scores[fullestZoneIndex] = zone.size();
            }
        }
        List<Candidate> zone = Collections.min(byZone.values(), comparing(List::getLast, ORDER));
        Candidate victim = zone.getLast();
        Choice choice = new Choice(victim.instance, rule(victim), zone.size());
        zone.removeLast();
        byZone.values().removeIf(List::isEmpty);
        return choice;
    }

    /** The first criterion that sets it apart from some other instance is why it goes. */
    private Rule rule(Candidate victim) {
        for (int i = 0; i < criteria.size(); i++) {
            for (List<Candidate> zone : byZone.values()) {
                if (victim.scores[i] > zone.getFirst().scores[i]) {
                    return criteria.get(i).rule();
                }
            }
        }
        return Rule.YOUNGEST;
    }
}
