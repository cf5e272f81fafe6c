package dev.drover.engine.group;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.GroupRules;
import dev.drover.state.Instance;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.Reason;
import dev.drover.v1.Reason.Rule;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses zones for new instances, by the group's shape. Ties go to the first zone by name. */
final class Placer {
    record Choice(String zone, Rule rule, int zoneSize) {
        Reason reason(Reason.Cause cause) {
            return Reason.newBuilder()
                    .setCause(cause)
                    .setRule(rule)
                    .setZoneSize(zoneSize)
                    .build();
        }
    }

    private final Room room;
    private final List<String> zones;
    private final Shape shape;
    private final Multiset<String> sizes = HashMultiset.create();
    private final Comparator<String> fewestFirst = comparingInt(sizes::count);

    Placer(Draft draft) {
        room = draft.room;
        zones = GroupRules.zones(draft.spec);
        Shape written = GroupRules.shape(draft.spec);
        shape = written == Shape.EVEN && draft.snapshot.autoscaled() ? Shape.BALANCED : written;
        draft.members().forEach(instance -> sizes.add(instance.getZone()));
    }

    /** The zone for the next of {@code missing} new instances. */
    Choice next(int missing) {
        Choice choice = zones.size() == 1 ? choice(zones.getFirst(), Rule.ONLY_ZONE) : byShape(missing);
        sizes.add(choice.zone());
        return choice;
    }

    /** Another zone with room, for an instance whose first start failed, if the shape allows one. */
    Optional<Choice> elsewhere(Instance instance) {
        if (shape != Shape.BALANCED && shape != Shape.ANY) {
            return Optional.empty();
        }
        Optional<Choice> choice = withRoom(zones.stream().filter(zone -> !zone.equals(instance.getZone())));
        choice.ifPresent(found -> {
            sizes.remove(instance.getZone());
            sizes.add(found.zone());
        });
        return choice;
    }

    private Choice byShape(int missing) {
        return switch (shape) {
            case BALANCED, ANY -> withRoom(zones.stream()).orElseGet(() -> fewest(Rule.NO_ZONE_HAS_ROOM));
            case ANY_SINGLE_ZONE -> singleZone(missing);
            default -> fewest(Rule.FEWEST_INSTANCES);
        };
    }

    private Optional<Choice> withRoom(Stream<String> candidates) {
        Stream<String> open = candidates.filter(zone -> room.free(zone) > 0);
        return shape == Shape.ANY
                ? open.min(mostRoomFirst()).map(zone -> choice(zone, Rule.MOST_ROOM))
                : open.min(fewestFirst).map(zone -> choice(zone, Rule.FEWEST_INSTANCES_WITH_ROOM));
    }

    private Choice singleZone(int missing) {
        if (!sizes.isEmpty()) {
            return choice(Collections.min(zones, fewestFirst.reversed()), Rule.ONLY_ZONE);
        }
        String zone = Collections.min(zones, mostRoomFirst());
        return choice(zone, room.free(zone) >= missing ? Rule.FITS_WHOLE_GROUP : Rule.MOST_ROOM);
    }

    private Comparator<String> mostRoomFirst() {
        return comparingInt(zone -> -room.free(zone));
    }

    private Choice fewest(Rule rule) {
        return choice(Collections.min(zones, fewestFirst), rule);
    }

    private Choice choice(String zone, Rule rule) {
        return new Choice(zone, rule, sizes.count(zone));
    }
}
