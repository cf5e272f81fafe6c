package dev.drover.engine.group;

import dev.drover.engine.Wake;
import dev.drover.state.Ending;
import dev.drover.state.Instance;
import dev.drover.v1.Decision;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One group's part in emptying a zone. */
public final class ZoneExit {
    private final Draft draft;
    private final String zone;
    private final List<Instance> there;

    public ZoneExit(GroupSnapshot snapshot, String zone, Wake wake, RandomGenerator random) {
        draft = new Draft(snapshot, wake, random);
        this.zone = zone;
        there = draft.where(instance -> instance.getZone().equals(zone) && instance.getIncarnation() > 0);
    }

    /** The instances that still keep a draining zone's machine in use. */
    public List<DrainProgress.Remaining> remaining() {
        Map<String, Instance> substitutes = new HashMap<>();
        draft.unsettled(Instances::isMember).forEach(instance -> substitutes.put(instance.getReplaces(), instance));
        return there.stream()
                .filter(instance -> instance.getPhase() != Instance.Phase.STOPPED)
                .map(instance -> {
                    Optional<String> obstacle = obstacle(instance);
                    return DrainProgress.Remaining.newBuilder()
                            .setInstance(Instances.path(instance))
                            .setGroup(instance.getGroup())
                            .setCannotMove(obstacle.isPresent())
                            .setReason(obstacle.orElseGet(() -> awaited(instance, substitutes.get(instance.getName()))))
                            .build();
                })
                .toList();
    }

    private Optional<String> obstacle(Instance instance) {
        if (!Instances.isMember(instance)) {
            return Optional.of("It cannot be stopped while the zone is unreachable.")
                    .filter(_ -> Instances.isLeaving(instance) && draft.serving.isUnreachable(instance));
        }
        if (draft.isStateful(instance)) {
            return Optional.of("It is stateful, and its data is here.");
        }
        boolean hasRefuge = draft.zones().stream()
                .map(draft.room::zone)
                .anyMatch(other -> !other.getDraining()
                        && !other.getForgotten()
                        && draft.revisions.demand(instance.getRevision()).canRunIn(other));
        return Optional.of("Its group has no other zone that could run it.").filter(_ -> !hasRefuge);
    }

    private String awaited(Instance instance, @Nullable Instance substitute) {
        if (Instances.isLeaving(instance)) {
            if (instance.getPhase() != Instance.Phase.DRAINING) {
                return "It is stopping.";
            }
            return instance.getBusy() ? "It is finishing its work." : "It is leaving its load balancer.";
        }
        if (substitute == null) {
            return "It waits for room in another zone.";
        }
        if (draft.serving.isUnreachable(substitute)) {
            return "Its substitute " + substitute.getName() + " is in the zone '" + substitute.getZone()
                    + "', which cannot be reached. It gets another once that zone is lost or drained.";
        }
        return "It waits for its substitute " + substitute.getName()
                + (substitute.hasLastError()
                        ? ", which fails: " + substitute.getLastError().getMessage()
                        : ".");
    }

    /** The instances that {@link #forget} gives up. */
    public List<Instance> instances() {
        return there;
    }

    /** Whether it will start again under its name, without the data that is here. */
    public boolean losesData(Instance instance) {
        return Instances.isMember(instance) && draft.isStateful(instance);
    }

    /** What is to become of its run and its data, if the zone returns after all. */
    public Ending ending(Instance instance) {
        if (Instances.isLeaving(instance)) {
            return instance.getEnding();
        }
        return draft.isStateful(instance) || draft.dataOutlives(instance) ? Ending.DELETE_BUT_KEEP_DATA : Ending.DELETE;
    }

    /** Gives the zone's instances up without proof that they have ended. The next pass makes good the group's size. */
    public Plan forget() {
        Reason why = Reasons.of(Reason.Cause.ZONE_FORGOTTEN, Reason.Rule.ZONE_CLOSED);
        for (Instance instance : there) {
            if (!Instances.isLeaving(instance)) {
                draft.recordDecision(Decision.Type.REMOVED, instance, why);
            }
            if (losesData(instance)) {
                draft.put(new Launcher(draft)
                        .fresh(zone, instance.getRevision(), why)
                        .setName(instance.getName())
                        .setRole(instance.getRole()));
            } else {
                // Its predecessor elsewhere, which was waiting for it, must not go as if it had become available.
                Substitutions.standIn(draft, instance)
                        .filter(old -> !old.getZone().equals(zone))
                        .ifPresent(old ->
                                draft.put(old.toBuilder().clearSuperseded().clearRemoval()));
                draft.remove(instance);
            }
        }
        return draft.finish();
    }
}
