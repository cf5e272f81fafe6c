package dev.drover.engine.group;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.capacity.Room;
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
        zones = draft.shape() == Shape.EVEN || capable.isEmpty() ? draft.zones() : capable;
    }

    /** The zone for the next of {@code missing} new instances. */
    Choice next(int missing) {
        Choice choice = zones.size() == 1 ? choice(zones.getFirst(), Rule.ONLY_ZONE) : byShape(missing);
        sizes.add(choice.zone());
        return choice;
    }

    /** Another zone with room, if the shape lets an instance move. */
    Optional<Choice> elsewhere(Instance instance) {
        if (draft.shape() != Shape.BALANCED && draft.shape() != Shape.ANY) {
            return Optional.empty();
        }
        List<String> others = zones.stream()
                .filter(zone -> !zone.equals(instance.getZone()) && !draft.existsOutside(instance.getName(), zone))
                .toList();
        Optional<Choice> choice = withRoom(others, draft.revisions.demand(instance));
        choice.ifPresent(found -> {
            sizes.remove(instance.getZone());
            sizes.add(found.zone());
        });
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
        if (draft.shape() == Shape.BALANCED) {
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
