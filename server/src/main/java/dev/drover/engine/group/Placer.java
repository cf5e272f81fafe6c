package dev.drover.engine.group;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.Reason;
import dev.drover.v1.Reason.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Chooses zones for new instances, by the group's shape. Ties go to the first zone by name. */
final class Placer {
    record Choice(String zone, Rule rule, int zoneSize) {
        Reason reason(Reason.Cause cause) {
            return Reasons.of(cause, rule, zoneSize);
        }
    }

    private final Draft draft;
    private final Room room;
    private final Demand demand;
    private final Multiset<String> sizes;
    private final Comparator<String> fewestFirst;
    private List<String> zones;

    Placer(Draft draft, Instance.Role role) {
        this.draft = draft;
        room = draft.room;
        demand = draft.revisions.demand(draft.revisions.main());
        sizes = Instances.perZone(draft.members(role));
        fewestFirst = comparingInt(sizes::count);
        List<String> capable = new ArrayList<>(draft.zones());
        capable.removeIf(zone -> !demand.canRunIn(room.zone(zone)));
        zones = preferred(draft, draft.shape() == Shape.EVEN || capable.isEmpty() ? draft.zones() : capable);
    }

    /** Those that are neither unreachable nor draining; or if there are none, all. */
    static List<String> preferred(Draft draft, List<String> zones) {
        List<String> open = new ArrayList<>(zones);
        open.removeIf(zone -> ZoneRules.isAvoided(draft.room.zone(zone)));
        return open.isEmpty() ? zones : open;
    }

    /** The zone for the next of {@code missing} new instances. */
    Choice next(int missing) {
        Choice choice = zones.size() == 1 ? choice(zones.getFirst(), Rule.ONLY_ZONE) : byShape(missing);
        sizes.add(choice.zone());
        return choice;
    }

    /** Notes that an instance went to the zone that holds its data, and not to the one that was chosen. */
    void correct(Choice choice, String zone) {
        sizes.remove(choice.zone());
        sizes.add(zone);
        if (draft.shape() == Shape.ANY_SINGLE_ZONE) {
            zones = List.of(zone);
        }
    }

    /** A zone with room for the next of {@code missing} instances that must leave their own, whatever the shape. */
    Optional<Choice> refuge(Demand needed, int missing) {
        if (draft.shape() == Shape.ANY_SINGLE_ZONE && zones.size() > 1) {
            var _ = singleZone(missing);
        }
        Optional<Choice> choice = withRoom(zones, needed);
        choice.ifPresent(found -> sizes.add(found.zone()));
        return choice;
    }

    /** Another zone with room, if the shape lets an instance move or its own zone is avoided. */
    Optional<Choice> elsewhere(Instance instance) {
        if (draft.shape() != Shape.BALANCED
                && draft.shape() != Shape.ANY
                && !ZoneRules.isAvoided(room.zone(instance.getZone()))) {
            return Optional.empty();
        }
        List<String> others = zones.stream()
                .filter(zone -> !zone.equals(instance.getZone()) && !draft.existsOutside(instance.getName(), zone))
                .toList();
        Optional<Choice> choice = withRoom(others, draft.revisions.demand(instance));
        choice.ifPresent(found -> correct(choice(instance.getZone(), found.rule()), found.zone()));
        return choice;
    }

    private Choice byShape(int missing) {
        return switch (draft.shape()) {
            case BALANCED, ANY ->
                withRoom(zones, demand)
                        .orElseGet(() -> choice(
                                Collections.min(
                                        zones,
                                        comparing((String zone) ->
                                                        room.zone(zone).getDown())
                                                .thenComparing(fewestFirst)),
                                Rule.NO_ZONE_HAS_ROOM));
            case ANY_SINGLE_ZONE -> singleZone(missing + draft.state.getSuspendedSize());
            default -> choice(Collections.min(zones, fewestFirst), Rule.FEWEST_INSTANCES);
        };
    }

    private Optional<Choice> withRoom(List<String> candidates, Demand needed) {
        if (draft.shape() != Shape.ANY) {
            List<String> sorted = new ArrayList<>(candidates);
            sorted.sort(fewestFirst);
            for (String zone : sorted) {
                if (room.offer(zone, needed).isPresent()) {
                    return Optional.of(choice(zone, Rule.FEWEST_INSTANCES_WITH_ROOM));
                }
            }
            return Optional.empty();
        }
        List<Room.Offer> offers = candidates.stream()
                .flatMap(zone -> room.offer(zone, needed).stream())
                .toList();
        return offers.stream()
                .min(Comparator.<Room.Offer>comparingInt(offer -> offer.choice().rank())
                        .thenComparing(offer -> !offer.isReserved())
                        .thenComparingInt(offer ->
                                -room.free(offer.claim().getZone(), needed).total()))
                .map(best -> {
                    boolean outranks = offers.stream()
                            .anyMatch(other ->
                                    other.choice().rank() > best.choice().rank());
                    return choice(
                            best.claim().getZone(),
                            best.isReserved() ? Rule.UNUSED_RESERVATION : outranks ? Rule.BEST_RANK : Rule.MOST_ROOM);
                });
    }

    private Choice singleZone(int missing) {
        Map<String, Room.Free> free = Maps.toMap(zones, zone -> room.free(zone, demand));
        Function<String, Room.Free> freeIn = zone -> requireNonNull(free.get(zone));
        Comparator<String> mostReserved =
                comparingInt(zone -> -freeIn.apply(zone).reserved());
        Comparator<String> mostRoom = comparingInt(zone -> -freeIn.apply(zone).total());
        Choice choice = zones.stream()
                .filter(zone -> freeIn.apply(zone).total() >= missing)
                .min(mostReserved.thenComparing(mostRoom))
                .map(zone -> choice(
                        zone, freeIn.apply(zone).reserved() > 0 ? Rule.UNUSED_RESERVATION : Rule.FITS_WHOLE_GROUP))
                .orElseGet(() -> choice(Collections.min(zones, mostRoom.thenComparing(mostReserved)), Rule.MOST_ROOM));
        zones = List.of(choice.zone());
        return choice;
    }

    private Choice choice(String zone, Rule rule) {
        return new Choice(zone, rule, sizes.count(zone));
    }
}
