package dev.drover.engine.group;

import static java.util.Comparator.comparing;

import dev.drover.state.Instance;
import dev.drover.v1.Reason;
import dev.drover.v1.Reason.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The order in which a shrinking group gives up its instances. */
final class Victims {
    record Choice(Instance instance, Rule rule, int zoneSize) {
        Reason reason(Reason.Cause cause) {
            return Reasons.of(cause, rule, zoneSize);
        }
    }

    // The reasons to go first, of which the weightiest comes first.
    private static final List<Rule> EVEN = List.of(
            Rule.STATELESS,
            Rule.UNREACHABLE,
            Rule.OUTSIDE_ZONES,
            Rule.ZONE_CLOSED,
            Rule.FULLEST_ZONE,
            Rule.NOT_RUNNING,
            Rule.IDLE,
            Rule.OLD_VERSION,
            Rule.NOT_CANARY);
    private static final List<Rule> BALANCED = List.of(
            Rule.STATELESS,
            Rule.UNREACHABLE,
            Rule.OUTSIDE_ZONES,
            Rule.ZONE_CLOSED,
            Rule.NOT_RUNNING,
            Rule.FULLEST_ZONE,
            Rule.IDLE,
            Rule.WORST_RANK,
            Rule.OLD_VERSION,
            Rule.NOT_CANARY);
    private static final List<Rule> ANY = List.of(
            Rule.STATELESS,
            Rule.UNREACHABLE,
            Rule.OUTSIDE_ZONES,
            Rule.ZONE_CLOSED,
            Rule.NOT_RUNNING,
            Rule.OLD_VERSION,
            Rule.IDLE,
            Rule.WORST_RANK);

    /** With its score under each criterion. That of the fullest zone is brought up to date before it is read. */
    @SuppressWarnings("ArrayRecordComponent") // Candidates are never compared for equality.
    private record Candidate(Instance instance, int[] scores) {}

    /** The last zone by name goes first, which undoes the order of growth. */
    private static final Comparator<Candidate> ORDER = (one, other) -> {
        int order = Arrays.compare(other.scores, one.scores);
        order = order != 0 ? order : Long.compare(other.instance.getCreatedAt(), one.instance.getCreatedAt());
        return order != 0 ? order : other.instance.getZone().compareTo(one.instance.getZone());
    };

    private final Map<String, List<Candidate>> byZone = new HashMap<>();
    private final List<Rule> criteria;
    private final int fullestZoneIndex;

    Victims(Draft draft, List<Instance> members) {
        List<String> zones = draft.zones();
        criteria = switch (draft.shape()) {
            case EVEN -> EVEN;
            case BALANCED -> BALANCED;
            default -> ANY;
        };
        fullestZoneIndex = criteria.indexOf(Rule.FULLEST_ZONE);
        for (Instance instance : members) {
            int[] scores = new int[criteria.size()];
            Instance atWork = Substitutions.standIn(draft, instance).orElse(instance);
            for (int i = 0; i < scores.length; i++) {
                // The highest score goes first.
                scores[i] = switch (criteria.get(i)) {
                    case OUTSIDE_ZONES -> zones.contains(instance.getZone()) ? 0 : 1;
                    case UNREACHABLE -> doubt(draft.serving, draft.serving.isServing(instance) ? instance : atWork);
                    case ZONE_CLOSED -> draft.room.zone(instance.getZone()).getDraining() ? 1 : 0;
                    case STATELESS -> draft.configs.containsKey(instance.getName()) ? 0 : 1;
                    case NOT_RUNNING -> distanceFromRunning(atWork);
                    case IDLE -> atWork.getBusy() ? 0 : 1;
                    case WORST_RANK -> instance.getRank();
                    case OLD_VERSION -> draft.revisions.isOutdated(instance) ? 1 : 0;
                    case NOT_CANARY -> draft.revisions.isCanary(instance) ? 0 : 1;
                    case FULLEST_ZONE -> 0;
                    default -> throw new IllegalStateException("No score for " + criteria.get(i));
                };
            }
            byZone.computeIfAbsent(instance.getZone(), _ -> new ArrayList<>()).add(new Candidate(instance, scores));
        }
        for (List<Candidate> zone : byZone.values()) {
            zone.sort(ORDER);
            // The first to go is last, where removing it costs nothing.
            Collections.reverse(zone);
        }
    }

    /** One that still passes its health check there may only not have been found out yet. */
    private static int doubt(Serving serving, Instance instance) {
        if (!serving.isUnreachable(instance)) {
            return 0;
        }
        return serving.isServing(instance) ? 1 : 2;
    }

    private static int distanceFromRunning(Instance instance) {
        return switch (instance.getPhase()) {
            case RUNNING, SUSPENDED -> Instances.isUnhealthy(instance) ? 1 : 0;
            case STOPPED -> instance.getRole() == Instance.Role.SERVING ? 2 : 0;
            case STARTING -> 1;
            default -> 2;
        };
    }

    boolean isEmpty() {
        return byZone.isEmpty();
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
                    return criteria.get(i);
                }
            }
        }
        return Rule.YOUNGEST;
    }
}
