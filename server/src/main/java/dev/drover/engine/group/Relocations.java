package dev.drover.engine.group;

import com.google.common.base.Suppliers;
import dev.drover.resources.GroupRules;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Role;
import dev.drover.v1.Reason;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Replaces instances in other zones, when their own is no longer the group's, is draining or is lost. */
final class Relocations {
    private static final Set<Reason.Cause> CAUSES =
            EnumSet.of(Reason.Cause.ZONE_REMOVED, Reason.Cause.ZONE_DRAINING, Reason.Cause.ZONE_LOST);

    private final Draft draft;
    private final Lifecycle lifecycle;
    private final Launcher launcher;
    private final Substitutions substitutions;

    Relocations(Draft draft) {
        this.draft = draft;
        lifecycle = new Lifecycle(draft);
        launcher = new Launcher(draft);
        substitutions = new Substitutions(draft);
    }

    private Optional<Reason.Cause> causeToLeave(Instance instance, List<String> zones) {
        if (!GroupRules.zones(draft.spec).contains(instance.getZone())) {
            return Optional.of(Reason.Cause.ZONE_REMOVED);
        }
        if (draft.room.zone(instance.getZone()).getDraining()) {
            return Optional.of(Reason.Cause.ZONE_DRAINING);
        }
        if (instance.getLost()) {
            return Optional.of(Reason.Cause.ZONE_LOST).filter(_ -> GroupRules.repairs(draft.spec));
        }
        return Optional.of(Reason.Cause.ZONE_REMOVED).filter(_ -> !zones.contains(instance.getZone()));
    }

    /** An instance whose zone is usable again stays, unless its substitute is already available. */
    void cancelNeedless() {
        Supplier<List<String>> zones = Suppliers.memoize(draft::zones);
        substitutions.cancelIf(
                (substitute, old) -> CAUSES.contains(old.getRemoval().getCause())
                        && !draft.serving.isServing(substitute)
                        && !draft.serving.isUnknown(old)
                        && causeToLeave(old, zones.get()).isEmpty());
    }

    void advance() {
        List<String> zones = draft.zones();
        List<Instance> leaving = draft.unsettled(instance -> Instances.isMember(instance)
                && causeToLeave(instance, zones).isPresent()
                && !draft.isStateful(instance));
        if (leaving.isEmpty()) {
            return;
        }
        Placer placer = new Placer(draft, Role.SERVING);
        ToIntFunction<String> newest = draft.revisions.forNewInstances(() -> draft.active().stream()
                .filter(each -> causeToLeave(each, zones).isEmpty())
                .toList());
        int left = leaving.size();
        for (Instance old : leaving) {
            Reason.Cause cause = causeToLeave(old, zones).orElseThrow();
            if (cause == Reason.Cause.ZONE_REMOVED) {
                evict(old, placer, newest, left--);
            } else {
                rescue(old, placer, cause, left--);
            }
        }
    }

    /** It has to go, whether or not another zone has room. */
    private void evict(Instance old, Placer placer, ToIntFunction<String> revision, int left) {
        Reason why = Reasons.of(Reason.Cause.ZONE_REMOVED, Reason.Rule.OUTSIDE_ZONES);
        if (old.getRole() == Role.SERVING) {
            Placer.Choice choice = placer.next(left);
            Instance.Builder substitute =
                    launcher.fresh(choice.zone(), revision.applyAsInt(choice.zone()), choice.reason(why.getCause()));
            substitutions.replace(old, substitute, why, Instances.isRunning(old));
        } else {
            lifecycle.delete(old, why);
        }
    }

    /**
     * It goes only once another zone has room, so that it is still there if its own zone returns first. As in a repair,
     * its substitute has the version that is known to work.
     */
    private void rescue(Instance old, Placer placer, Reason.Cause cause, int left) {
        if (Instances.isActiveMember(old) && old.getPhase() == Instance.Phase.STOPPED) {
            return;
        }
        int revision = old.getProven() && !GroupRules.updatesOnRepair(draft.spec)
                ? old.getRevision()
                : draft.revisions.intended(draft::active).applyAsInt(old);
        Optional<Placer.Choice> choice = placer.refuge(draft.revisions.demand(revision), left);
        Reason why =
                Reasons.of(cause, cause == Reason.Cause.ZONE_LOST ? Reason.Rule.UNREACHABLE : Reason.Rule.ZONE_CLOSED);
        if (choice.isEmpty()) {
            draft.waitForRoom();
        } else if (old.getRole() == Role.SERVING) {
            substitutions.replace(
                    old,
                    launcher.fresh(choice.get().zone(), revision, choice.get().reason(cause)),
                    why,
                    Instances.hasRun(old));
        } else {
            lifecycle.delete(old, why);
        }
    }
}
