package dev.drover.engine.group;

import dev.drover.state.Instance;
import dev.drover.state.Instance.Role;
import dev.drover.v1.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Replaces instances by new ones. A substitute takes the old instance's place in the group's size at once. In a surge
 * the old one, now superseded, goes on serving until the substitute is available.
 */
final class Substitutions {
    private final Draft draft;
    private final Lifecycle lifecycle;
    private final Launcher launcher;

    Substitutions(Draft draft) {
        this.draft = draft;
        lifecycle = new Lifecycle(draft);
        launcher = new Launcher(draft);
    }

    /** The superseded instance that still serves in this one's place. */
    static Optional<Instance> standIn(Draft draft, Instance substitute) {
        return draft.find(substitute.getReplaces()).filter(old -> old.getSuperseded() && !Instances.isLeaving(old));
    }

    void advance() {
        Set<String> awaited = new HashSet<>();
        for (Instance substitute :
                draft.unsettled(instance -> !instance.getReplaces().isEmpty())) {
            if (draft.find(substitute.getReplaces()).isEmpty()) {
                draft.put(substitute.toBuilder().clearReplaces());
            } else if (!Instances.isAvailable(substitute) && Instances.isServingMember(substitute)) {
                awaited.add(substitute.getReplaces());
            }
        }
        for (Instance old : draft.unsettled(instance -> instance.getSuperseded() && !Instances.isLeaving(instance))) {
            if (!awaited.contains(old.getName())) {
                lifecycle.delete(old, old.getRemoval());
            }
        }
    }

    /** Takes one place out of the group. */
    void deleteWithPredecessor(Instance instance, Reason reason) {
        standIn(draft, instance).ifPresent(old -> lifecycle.delete(old, reason));
        lifecycle.delete(instance, reason);
    }

    /** @param surge whether the old instance stays until the new one is available, or goes before that one starts */
    void replace(Instance old, Instance.Builder substitute, Reason why, boolean surge) {
        Optional<Instance> standIn = standIn(draft, old);
        if (standIn.isPresent()) {
            // The old one is itself a substitute that never became available.
            lifecycle.delete(old, why);
            substitute.setReplaces(standIn.get().getName());
        } else {
            if (surge) {
                draft.put(old.toBuilder().setSuperseded(true).setRemoval(why).clearReplaces());
            } else {
                lifecycle.delete(old, why);
            }
            if (draft.find(old.getName()).isPresent()) {
                substitute.setReplaces(old.getName());
            }
        }
        launcher.create(substitute);
    }

    /** Gives up a substitute, and has its predecessor count again. */
    void cancel(Instance substitute, Instance predecessor, Reason why) {
        lifecycle.delete(substitute, why);
        draft.put(predecessor.toBuilder().clearSuperseded().clearRemoval());
    }

    /** Instances outside the group's zones are replaced before they go. */
    void evacuate() {
        List<String> zones = draft.zones();
        Reason why = Reasons.of(Reason.Cause.ZONE_REMOVED, Reason.Rule.OUTSIDE_ZONES);
        for (Instance substitute :
                draft.unsettled(instance -> !instance.getReplaces().isEmpty())) {
            standIn(draft, substitute)
                    .filter(old -> old.getRemoval().equals(why) && zones.contains(old.getZone()))
                    .ifPresent(old ->
                            cancel(substitute, old, Reasons.of(Reason.Cause.ZONE_REMOVED, Reason.Rule.NOT_RUNNING)));
        }
        List<Instance> outside =
                draft.unsettled(instance -> Instances.isMember(instance) && !zones.contains(instance.getZone()));
        if (outside.isEmpty()) {
            return;
        }
        Placer placer = new Placer(draft, Role.SERVING);
        ToIntFunction<String> revision = draft.revisions.forNewInstances(() -> draft.serving().stream()
                .filter(each -> zones.contains(each.getZone()))
                .toList());
        int left = outside.size();
        for (Instance old : outside) {
            if (old.getRole() == Role.SERVING) {
                Placer.Choice choice = placer.next(left--);
                Instance.Builder substitute = launcher.fresh(
                        choice.zone(), revision.applyAsInt(choice.zone()), choice.reason(Reason.Cause.ZONE_REMOVED));
                replace(old, substitute, why, Instances.isRunning(old));
            } else {
                lifecycle.delete(old, why);
            }
        }
    }
}
