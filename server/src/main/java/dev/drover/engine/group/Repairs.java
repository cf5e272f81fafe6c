package dev.drover.engine.group;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import com.google.common.base.Suppliers;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.engine.capacity.Errors;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.AutoHealingPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.LifecyclePolicy;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Deals with instances that crashed, lost their zone or their spot capacity, or fail their health check. */
final class Repairs {
    /** An instance that ran this long before it died is replaced at once. */
    private static final Duration STEADY_RUN = Duration.ofSeconds(10);

    private static final Backoff AFTER_CRASH = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(5));
    private static final Backoff AFTER_HEALING = new Backoff(Duration.ofSeconds(10), Duration.ofHours(1));
    private static final int HEALING_PERCENT = 30;
    private static final Comparator<Instance> NEWEST_FIRST =
            comparingLong(Instance::getLaunchedAt).reversed();

    private record Backoff(Duration first, Duration longest) {
        long millis(int failures) {
            return failures == 0
                    ? 0
                    : Math.min((long) Math.scalb((double) first.toMillis(), failures - 1), longest.toMillis());
        }
    }

    private final Draft draft;
    private final Lifecycle lifecycle;
    private final Supplier<ToIntFunction<Instance>> intended;

    Repairs(Draft draft) {
        this.draft = draft;
        lifecycle = new Lifecycle(draft);
        intended = Suppliers.memoize(() -> draft.revisions.intended(draft::active));
    }

    void repair() {
        for (Instance exited : draft.unsettled(instance -> instance.getPhase() == Phase.CRASHED)) {
            if (hasFinished(exited)) {
                startAnew(exited);
            } else {
                retry(exited);
            }
        }
        draft.unsettled(instance -> CrashLoops.isLooping(instance)
                        && draft.serving.isServing(instance)
                        && draft.wake.reached(CrashLoops.endsAt(instance)))
                .forEach(instance -> draft.put(CrashLoops.forgotten(instance).toBuilder()));
        draft.unsettled(instance -> holdsRoom(instance)
                        && draft.room.zone(instance.getZone()).getDown()
                        && !(instance.getNeedsNewClaim()
                                && instance.getLastError().getCode().equals(Errors.ZONE_DOWN)))
                .forEach(this::leaveDownZone);
        preempt(draft.unsettled(
                instance -> holdsRoom(instance) && instance.getClaim().getSpot()));
        if (GroupRules.repairs(draft.spec)) {
            draft.unsettled(instance -> instance.getPhase() == Phase.STOPPED && Instances.isActiveMember(instance))
                    .forEach(this::recreate);
        }
        Optional<AutoHealingPolicy> healing = GroupRules.autohealing(draft.spec);
        if (healing.isPresent() && healsUnhealthy()) {
            heal(healing.get());
        }
    }

    private void preempt(List<Instance> spot) {
        spot.sort(NEWEST_FIRST);
        for (Instance instance : spot) {
            if (draft.room.isOverfull(instance.getClaim())) {
                evict(instance, Errors.preempted(instance.getZone()));
            }
        }
    }

    private static boolean holdsRoom(Instance instance) {
        return instance.hasClaim() && !Instances.isLeaving(instance);
    }

    /** It keeps its room, so that another group cannot take the place that it is about to need. */
    private void retry(Instance crashed) {
        draft.recordFailure(crashed, crashed.getLastError());
        boolean ran = crashed.getRunningSince() != 0;
        boolean steady = ran && draft.now() - crashed.getRunningSince() >= STEADY_RUN.toMillis();
        int failures = steady ? 0 : crashed.getFailures() + 1;
        Instance instance = Instances.withoutRun(ran ? CrashLoops.afterFailedRun(crashed, draft.now()) : crashed)
                .setPhase(Phase.WAITING)
                .build();
        if (ran && !GroupRules.repairs(draft.spec)) {
            lifecycle.leaveStopped(instance);
            return;
        }
        Instance renewed = ran ? recreate(instance) : instance;
        draft.put(renewed.toBuilder().setFailures(failures).setRetryAt(draft.now() + AFTER_CRASH.millis(failures)));
    }

    /** A command that exits 0 at once, having done no work, would otherwise be started again without pause. */
    private boolean hasFinished(Instance instance) {
        return instance.getExitedCleanly()
                && (instance.getHasWorked()
                        || (instance.getRunningSince() != 0 && instance.getProbationUntil() <= draft.now()));
    }

    private void startAnew(Instance exited) {
        Instance finished = Instances.withoutRun(CrashLoops.forgotten(exited))
                .setPhase(Phase.WAITING)
                .clearLastError()
                .clearFailures()
                .build();
        if (GroupRules.repairs(draft.spec)) {
            boolean keepsVersion = draft.isStateful(finished) || finished.getSuperseded();
            lifecycle.renew(
                    finished,
                    InstanceAction.Value.RECREATING,
                    keepsVersion ? finished.getRevision() : intended.get().applyAsInt(finished));
        } else {
            lifecycle.leaveStopped(finished);
        }
    }

    void kill(Instance instance) {
        if (Instances.hasRun(instance) || GroupRules.repairs(draft.spec)) {
            evict(instance, Errors.of("INSTANCE_DELETED", "The instance was deleted outside its group."));
        }
    }

    /** A start that is under way may still succeed when the zone is back, so its room is held until it is known to have stopped. */
    private void leaveDownZone(Instance instance) {
        ErrorDetail why = Errors.zoneDown(instance.getZone());
        if (instance.getPhase() == Phase.STARTING) {
            fail(instance.toBuilder().setNeedsNewClaim(true).build(), why);
        } else {
            evict(instance, why);
        }
    }

    private void evict(Instance instance, ErrorDetail why) {
        fail(instance.toBuilder().clearClaim().build(), why);
    }

    private void fail(Instance instance, ErrorDetail why) {
        draft.recordFailure(instance, why);
        Instance evicted = instance.toBuilder().setLastError(why).build();
        if (GroupRules.repairs(draft.spec) || !Instances.hasRun(instance)) {
            recreate(evicted);
        } else {
            lifecycle.renew(evicted, InstanceAction.Value.STOPPING, instance.getRevision());
        }
    }

    /** From the instance's own configuration, unless the group updates on repair. */
    @CanIgnoreReturnValue
    private Instance recreate(Instance instance) {
        if (GroupRules.updatesOnRepair(draft.spec) && !instance.getSuperseded()) {
            lifecycle.renewAfresh(instance, intended.get().applyAsInt(instance));
        } else {
            lifecycle.renew(instance, InstanceAction.Value.RECREATING, instance.getRevision());
        }
        return draft.find(instance.getName()).orElseThrow();
    }

    private boolean healsUnhealthy() {
        LifecyclePolicy.Action action = draft.spec.getInstanceLifecyclePolicy().getOnFailedHealthCheck();
        return action == LifecyclePolicy.Action.DEFAULT_ACTION
                ? GroupRules.repairs(draft.spec)
                : action == LifecyclePolicy.Action.REPAIR;
    }

    private void heal(AutoHealingPolicy policy) {
        List<Instance> members = draft.where(Instances::isMember);
        Multiset<String> sizes = Instances.perZone(members);
        long initialDelay = policy.getInitialDelaySec() * 1000L;
        // One that has come back unhealthy gives up its turn, or it would keep the others from being healed.
        Predicate<Instance> failedAgain = instance -> Instances.isRunning(instance)
                && Instances.isUnhealthy(instance)
                && draft.wake.reached(instance.getRunningSince() + initialDelay);
        Multiset<String> healing = Instances.perZone(members.stream()
                .filter(instance -> instance.getHeals() > 0 && !failedAgain.test(instance))
                .toList());
        members.sort(comparingInt(Instance::getHeals));
        Outages outages = new Outages(draft);
        for (Instance instance : members) {
            if (!Instances.isRunning(instance) || !outages.failsCheck(instance)) {
                continue;
            }
            // One that never recovers is left running between tries: the fault may be in the check.
            long delay = instance.getHealthySince() != 0 ? 0 : initialDelay + AFTER_HEALING.millis(instance.getHeals());
            String zone = instance.getZone();
            boolean withinLimit = healing.count(zone) < Math.ceilDiv(sizes.count(zone) * HEALING_PERCENT, 100);
            if (withinLimit && draft.wake.reached(instance.getRunningSince() + delay)) {
                ErrorDetail why = Errors.of(
                        "HEALTH_CHECK_FAILED",
                        "The health check '" + Paths.name(policy.getHealthCheck()) + "' reports " + instance.getHealth()
                                + ".");
                draft.recordFailure(instance, why);
                healing.add(zone);
                // One that was never healthy has not run in any useful sense, and already shows as failing.
                Instance failed =
                        instance.getHealthySince() == 0 ? instance : CrashLoops.afterFailedRun(instance, draft.now());
                recreate(failed.toBuilder()
                        .setHeals(instance.getHeals() + 1)
                        .setLastError(why)
                        .build());
            }
        }
    }
}
