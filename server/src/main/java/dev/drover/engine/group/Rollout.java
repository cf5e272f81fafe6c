package dev.drover.engine.group;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import dev.drover.resources.GroupRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.Disruption.Level;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Reason;
import dev.drover.v1.UpdatePolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Brings instances to their intended version and per-instance config. */
final class Rollout {
    private final Draft draft;
    private final Lifecycle lifecycle;
    private final Substitutions substitutions;

    Rollout(Draft draft) {
        this.draft = draft;
        lifecycle = new Lifecycle(draft);
        substitutions = new Substitutions(draft);
    }

    void advance() {
        draft.configs.values().forEach(this::applyConfig);
        ToIntFunction<Instance> intended = draft.revisions.intended(draft::active);
        List<Instance> behind = draft.unsettled(
                instance -> Instances.isMember(instance) && instance.getRevision() != intended.applyAsInt(instance));
        if (GroupRules.rollsOut(draft.spec)) {
            rollOut(behind, intended);
        } else {
            // One that has never worked is still being created, and new instances get the current version.
            for (Instance instance : behind) {
                if (instance.getIncarnation() == 0 || hasOnlyFailed(instance)) {
                    lifecycle.renew(instance, InstanceAction.Value.RECREATING, intended.applyAsInt(instance));
                }
            }
        }
        ToIntFunction<Instance> stillIntended = behind.isEmpty() ? intended : draft.revisions.intended(draft::active);
        draft.state.setVersionsReached(draft.unsettled(instance -> Instances.isMember(instance)
                        ? instance.getRevision() != stillIntended.applyAsInt(instance)
                        : instance.getRemoval().getCause() == Reason.Cause.UPDATE && !instance.getLost())
                .isEmpty());
    }

    private static boolean hasOnlyFailed(Instance instance) {
        return !instance.getProven() && instance.getFailures() + instance.getHeals() > 0;
    }

    /** A zone that is avoided could not start the new version, and a move to another zone is finished first. */
    private boolean mustWait(Instance instance) {
        if (instance.getIncarnation() == 0) {
            return false;
        }
        boolean moving = Substitutions.standIn(draft, instance)
                .filter(old -> old.getRemoval().getCause() != Reason.Cause.UPDATE)
                .isPresent();
        return ZoneRules.isAvoided(draft.room.zone(instance.getZone())) || (moving && !hasOnlyFailed(instance));
    }

    /** Idle instances first, so that the budgets are not spent on waiting for jobs to end. */
    private void rollOut(List<Instance> behind, ToIntFunction<Instance> intended) {
        if (behind.isEmpty()) {
            return;
        }
        UpdatePolicy policy = draft.spec.getUpdatePolicy();
        Map<String, Budget> budgets = new HashMap<>();
        draft.active().stream()
                .collect(groupingBy(Instance::getZone))
                .forEach((zone, members) -> budgets.put(zone, new Budget(draft, zone, members)));
        for (Instance instance : behind.stream()
                .filter(each -> !mustWait(each))
                .sorted(comparing(Instance::getBusy))
                .toList()) {
            int revision = intended.applyAsInt(instance);
            Level level = Comparators.max(
                    draft.revisions.disruption(instance.getRevision(), revision), policy.getMinimalAction());
            if (level.compareTo(GroupRules.mostDisruptive(policy)) <= 0) {
                updateWithin(budgets.get(instance.getZone()), instance, revision, level);
            }
        }
    }

    private void updateWithin(@Nullable Budget budget, Instance instance, int revision, Level level) {
        Optional<Instance> standIn = Substitutions.standIn(draft, instance);
        if (standIn.filter(old -> old.getRevision() == revision && old.getZone().equals(instance.getZone()))
                .isPresent()) {
            substitutions.cancel(instance, standIn.orElseThrow(), removal());
            return;
        }
        if (budget == null || level.compareTo(Level.REFRESH) <= 0 || standIn.isPresent() || isExpendable(instance)) {
            update(instance, revision, level, false);
            return;
        }
        // A restart that may cause no downtime is done as a replacement, if the policy allows that much.
        boolean mayReplace = GroupRules.mostDisruptive(draft.spec.getUpdatePolicy()) == Level.REPLACE;
        Level chosen = budget.onlySurges() && mayReplace ? Level.REPLACE : level;
        boolean substitutes = substitutes(instance, chosen);
        boolean fits = budget.onlySurges()
                || draft.room
                        .offer(instance.getZone(), draft.revisions.demand(revision))
                        .isPresent();
        boolean surge = substitutes && fits && budget.takeSurge();
        if (surge || (!(substitutes && budget.onlySurges()) && budget.takeUnavailable())) {
            update(instance, revision, chosen, surge);
        }
    }

    /** Whether taking it down costs nothing, so that a good version can displace a broken one. */
    private boolean isExpendable(Instance instance) {
        if (instance.getRole() != Instance.Role.SERVING) {
            return true;
        }
        boolean checked = GroupRules.autohealing(draft.spec).isPresent();
        boolean answers = Instances.isRunning(instance)
                && !Instances.isUnhealthy(instance)
                && (!checked || instance.getHealthySince() != 0 || Instances.isAvailable(instance));
        boolean lacksRoom = instance.getPhase() == Instance.Phase.WAITING
                && !instance.hasClaim()
                && !draft.room.zone(instance.getZone()).getDown();
        return !answers
                && instance.getPhase() != Instance.Phase.DRAINING
                && (!instance.getProven()
                        || instance.getFailures() > 1
                        || instance.getHeals() > 1
                        || lacksRoom
                        || instance.getPhase() == Instance.Phase.STOPPED);
    }

    private boolean substitutes(Instance instance, Level level) {
        return level == Level.REPLACE
                && !GroupRules.recreates(draft.spec)
                && !draft.isStateful(instance)
                && instance.getRole() == Instance.Role.SERVING;
    }

    /** Updates one instance now, whatever the budgets. */
    void update(Instance instance, int revision, Level level, boolean surge) {
        if (substitutes(instance, level)) {
            Reason placement = Reasons.of(Reason.Cause.UPDATE, Reason.Rule.SAME_ZONE);
            substitutions.replace(
                    instance, new Launcher(draft).fresh(instance.getZone(), revision, placement), removal(), surge);
        } else if (level.compareTo(Level.REFRESH) <= 0) {
            draft.put(instance.toBuilder().setRevision(revision));
        } else {
            lifecycle.renew(
                    instance,
                    level == Level.RESTART ? InstanceAction.Value.RESTARTING : InstanceAction.Value.RECREATING,
                    revision);
        }
    }

    private Reason removal() {
        return Reasons.of(Reason.Cause.UPDATE, Reason.Rule.OLD_VERSION);
    }

    /** An instance with no run gets its config when it starts. */
    private void applyConfig(PerInstanceConfig config) {
        draft.find(config.getName())
                .filter(instance -> Instances.isMember(instance)
                        && Instances.hasRun(instance)
                        && !Instances.hasConfig(instance, config))
                .filter(_ -> config.getMostDisruptiveAllowedAction() != Level.NONE)
                .ifPresent(instance -> update(
                        instance.toBuilder()
                                .setPreserved(config.getPreservedState())
                                .build(),
                        instance.getRevision(),
                        config.getMinimalAction(),
                        false));
    }
}
