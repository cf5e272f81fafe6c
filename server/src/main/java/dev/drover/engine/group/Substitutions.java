package dev.drover.engine.group;

import dev.drover.state.Instance;
import dev.drover.v1.Reason;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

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
            } else if (Instances.isActiveMember(substitute)
                    && (!Instances.isAvailable(substitute) || draft.serving.isUnknown(substitute))) {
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

    /** Cancels the substitutions that pass a test, which is given the substitute and then its predecessor. */
    void cancelIf(BiPredicate<Instance, Instance> test) {
        for (Instance substitute :
                draft.unsettled(instance -> !instance.getReplaces().isEmpty())) {
            standIn(draft, substitute)
                    .filter(old -> test.test(substitute, old))
                    .ifPresent(old ->
                            cancel(substitute, old, Reasons.of(old.getRemoval().getCause(), Reason.Rule.NOT_RUNNING)));
        }
    }
}
