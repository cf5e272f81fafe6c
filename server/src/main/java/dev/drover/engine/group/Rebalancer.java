package dev.drover.engine.group;

import static java.util.Comparator.comparingInt;

import com.google.common.collect.Maps;
import dev.drover.resources.GroupRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.Reason;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Evens out a group that redistributes. */
final class Rebalancer {
    /** How long a zone must have had room before an autoscaled group moves instances there, and the pause after a failed move. */
    private static final long PATIENCE = Duration.ofMinutes(10).toMillis();

    private static final Reason.Cause CAUSE = Reason.Cause.REDISTRIBUTION;

    private final Draft draft;
    private final List<String> all;

    /** Those of them that take new instances. */
    private final List<String> zones;

    Rebalancer(Draft draft) {
        this.draft = draft;
        all = GroupRules.zones(draft.spec);
        zones = Placer.preferred(draft, all);
    }

    /** A move is only worth making if it works, so the instance that was to go stays. */
    void cancelFailed() {
        new Substitutions(draft).cancelIf((substitute, old) -> {
            boolean failed = old.getRemoval().getCause() == CAUSE
                    && !draft.serving.isServing(substitute)
                    && (substitute.hasLastError() || ZoneRules.isClosed(draft.room.zone(substitute.getZone())));
            if (failed) {
                draft.state.setDisplaced(true).setRebalancePausedUntil(draft.now() + PATIENCE);
            }
            return failed;
        });
    }

    void advance() {
        if (!GroupRules.redistributes(draft.spec) || isEven()) {
            draft.state.clearDisplaced();
            forgetTimes();
        } else if (all.stream().map(draft.room::zone).anyMatch(ZoneRules::isAvoided)) {
            draft.state.setDisplaced(true);
            if (all.stream().anyMatch(this::isInDoubt) || ZoneRules.isAvoided(draft.room.zone(zones.getFirst()))) {
                forgetTimes();
            } else {
                createThenRemove();
            }
        } else if (draft.snapshot.autoscaled() || draft.state.getDisplaced()) {
            createThenRemove();
        } else {
            new Resizer(draft).move(surplus());
        }
    }

    /** Whether a zone is silent, and may be back any moment or still has members. No healthy instance is moved meanwhile. */
    private boolean isInDoubt(String name) {
        Zone zone = draft.room.zone(name);
        return zone.getUnreachable()
                && (draft.countIn(name) > 0 || !(zone.getLost() || zone.getDraining() || zone.getForgotten()));
    }

    private void forgetTimes() {
        if (draft.state.getRebalanceAtCount() > 0) {
            draft.state.clearRebalanceAt();
        }
    }

    private boolean isEven() {
        int fewest = Integer.MAX_VALUE;
        int most = 0;
        for (String zone : all) {
            fewest = Math.min(fewest, draft.countIn(zone));
            most = Math.max(most, draft.countIn(zone));
        }
        return most - fewest <= 1;
    }

    /** How many instances are in zones that have more than their share. */
    private int surplus() {
        List<Integer> largestFirst = zones.stream()
                .map(draft::countIn)
                .sorted(Comparator.reverseOrder())
                .toList();
        int total = largestFirst.stream().mapToInt(size -> size).sum();
        return IntStream.range(0, zones.size())
                .map(i -> Math.max(0, largestFirst.get(i) - total / zones.size() - (i < total % zones.size() ? 1 : 0)))
                .sum();
    }

    private String fullest() {
        return Collections.max(zones, comparingInt(draft::countIn));
    }

    private boolean wants(String zone) {
        if (draft.countIn(fullest()) - draft.countIn(zone) <= 1) {
            return false;
        }
        boolean hasRoom = draft.room
                .offer(zone, draft.revisions.demand(draft.revisions.main()))
                .isPresent();
        if (!hasRoom) {
            draft.waitForRoom();
        }
        return hasRoom;
    }

    private void createThenRemove() {
        Map<String, Long> times = draft.snapshot.autoscaled()
                ? Maps.toMap(
                        zones.stream().filter(this::wants).toList(),
                        zone -> draft.state.getRebalanceAtOrDefault(zone, draft.now() + PATIENCE))
                : Map.of();
        long pausedUntil = draft.state.getRebalancePausedUntil();
        List<String> ready = zones.stream()
                .filter(zone -> draft.wake.reached(Math.max(pausedUntil, times.getOrDefault(zone, 0L))))
                .toList();
        Map<String, Victims> sources = new HashMap<>();
        while (true) {
            Optional<String> target = ready.stream().filter(this::wants).min(comparingInt(draft::countIn));
            if (target.isEmpty() || !move(sources.computeIfAbsent(fullest(), this::movable), target.get())) {
                break;
            }
        }
        forgetTimes();
        draft.state
                .putAllRebalanceAt(Maps.filterKeys(times, this::wants))
                .setDisplaced(draft.state.getDisplaced() && !isEven());
    }

    /** Those that are substitutes themselves have their turn when that is over. */
    private Victims movable(String zone) {
        return new Victims(
                draft,
                draft.where(instance -> Instances.isActiveMember(instance)
                        && instance.getZone().equals(zone)
                        && instance.getReplaces().isEmpty()));
    }

    /** Returns whether there was an instance to move. */
    private boolean move(Victims source, String zone) {
        if (source.isEmpty()) {
            return false;
        }
        Instance old = source.next().instance();
        Instance.Builder substitute = new Launcher(draft)
                .fresh(
                        zone,
                        draft.revisions.intended(draft::active).applyAsInt(old),
                        Reasons.of(CAUSE, Reason.Rule.FEWEST_INSTANCES_WITH_ROOM, draft.countIn(zone)));
        new Substitutions(draft)
                .replace(
                        old,
                        substitute,
                        Reasons.of(CAUSE, Reason.Rule.FULLEST_ZONE, draft.countIn(old.getZone())),
                        Instances.isRunning(old));
        return true;
    }
}
