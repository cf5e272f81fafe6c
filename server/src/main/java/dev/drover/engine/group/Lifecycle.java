package dev.drover.engine.group;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.resources.GroupRules;
import dev.drover.state.Ending;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Instance.Role;
import dev.drover.v1.Decision;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Reason;
import java.time.Duration;

/** Moves single instances from one phase to the next. */
final class Lifecycle {
    /** An instance that has failed finishes no work, so it gets no more than this. */
    private static final int GRACE_AFTER_FAILURE_SEC = 10;

    private final Draft draft;

    Lifecycle(Draft draft) {
        this.draft = draft;
    }

    /** Crashes are left to {@link Repairs}. */
    void absorbReports() {
        for (Instance instance : draft.unsettled(each -> each.getAction() != InstanceAction.Value.NONE)) {
            switch (instance.getPhase()) {
                case RUNNING -> verify(instance);
                case DRAINING -> draft.put(stopIfDrained(instance.toBuilder()));
                case STOPPING -> timeStop(instance);
                case ENDED -> ended(instance);
                default -> {}
            }
        }
    }

    /** The order may not have arrived, so the grace starts again when the zone can be reached. */
    private void timeStop(Instance instance) {
        if (draft.serving.isUnreachable(instance) != (instance.getKillAt() == 0)) {
            draft.put(stop(instance.toBuilder(), draft.spec.getDrainPolicy().getStopGraceSec()));
        }
    }

    private void verify(Instance running) {
        if (draft.serving.isUnknown(running) || !draft.wake.reached(running.getProbationUntil())) {
            return;
        }
        Instance instance = running;
        if (running.getProbationUntil() != 0) {
            instance = running.toBuilder().clearProbationUntil().build();
            draft.put(instance.toBuilder());
        }
        boolean checked = draft.serving.checked();
        if (checked && instance.getHealthySince() == 0) {
            return;
        }
        long since = checked ? instance.getHealthySince() : instance.getRunningSince();
        long wait = instance.getRole() == Role.SERVING
                ? draft.spec.getUpdatePolicy().getMinReadySec()
                : draft.spec.getStandbyPolicy().getInitialDelaySec();
        if (draft.wake.reached(since + wait * 1000)) {
            Instance.Builder ready = instance.toBuilder()
                    .setAction(InstanceAction.Value.NONE)
                    .clearLastError()
                    .clearHeals()
                    .setProven(true);
            assign(ready.build(), instance.getRole());
        }
    }

    private void ended(Instance instance) {
        if (Instances.isLeaving(instance)) {
            draft.remove(instance);
        } else if (instance.getAction() == InstanceAction.Value.STOPPING) {
            leaveStopped(instance);
        } else {
            draft.put(Instances.withoutRun(instance).setPhase(Phase.WAITING));
        }
    }

    void leaveStopped(Instance instance) {
        draft.put(Instances.withoutRun(instance)
                .setPhase(Phase.STOPPED)
                .setAction(InstanceAction.Value.NONE)
                .clearClaim());
    }

    /** Gives an instance that has no action a role, and sets it on its way to the phase that goes with the role. */
    void assign(Instance instance, Role role) {
        Instance.Builder next = instance.toBuilder().setRole(role);
        if (role == Role.STOPPED_STANDBY) {
            stopping(next, InstanceAction.Value.STOPPING, Ending.STOP);
        } else if (role == Role.SUSPENDED_STANDBY) {
            next.setPhase(Phase.SUSPENDING)
                    .setAction(InstanceAction.Value.SUSPENDING)
                    .clearHealth()
                    .clearHealthySince();
        } else if (instance.getPhase() == Phase.STOPPED) {
            next.setPhase(Phase.WAITING).setAction(InstanceAction.Value.STARTING);
        } else if (instance.getPhase() == Phase.SUSPENDED) {
            next.setPhase(Phase.STARTING).setAction(InstanceAction.Value.RESUMING);
        }
        draft.put(next);
    }

    /** Starts an instance again under its name, after stopping it if it runs. */
    void renew(Instance instance, InstanceAction.Value action, int revision) {
        Instance.Builder next = instance.toBuilder().setRevision(revision).clearRetryAt();
        if (revision != instance.getRevision()) {
            boolean sameHardware =
                    draft.revisions.demand(revision).isSameHardware(draft.revisions.demand(instance.getRevision()));
            next.clearFailures()
                    .clearShortRuns()
                    .clearLongestShortRun()
                    .clearProven()
                    .setNeedsNewClaim(instance.getNeedsNewClaim() || !sameHardware);
        }
        if (Instances.hasRun(instance)) {
            stopping(next, action, Ending.STOP);
        } else {
            next.setPhase(Phase.WAITING)
                    .setAction(instance.getIncarnation() == 0 ? InstanceAction.Value.CREATING : action);
        }
        draft.put(next);
    }

    /** Recreates it as a new instance would be made, down to the choice of machine type. */
    void renewAfresh(Instance instance, int revision) {
        boolean typeMayChange = !instance.getMachineType().isEmpty() || GroupRules.isFlexible(draft.spec);
        Instance free = instance.toBuilder()
                .setNeedsNewClaim(instance.getNeedsNewClaim() || typeMayChange)
                .clearMachineType()
                .clearRank()
                .build();
        renew(free, InstanceAction.Value.RECREATING, revision);
    }

    void delete(Instance instance, Reason reason) {
        leave(
                instance,
                reason,
                InstanceAction.Value.DELETING,
                draft.dataOutlives(instance) ? Ending.DELETE_BUT_KEEP_DATA : Ending.DELETE);
    }

    void abandon(Instance instance, Reason reason) {
        leave(instance, reason, InstanceAction.Value.ABANDONING, Ending.ABANDON);
    }

    private void leave(Instance instance, Reason reason, InstanceAction.Value action, Ending ending) {
        draft.recordDecision(Decision.Type.REMOVED, instance, reason);
        if (instance.getIncarnation() == 0) {
            draft.remove(instance);
        } else {
            draft.put(stopping(instance.toBuilder().setRemoval(reason).clearReplaces(), action, ending));
        }
    }

    /** Notes who has data, and whose must be kept, for the day that the settings which say so are removed. */
    void rememberKeptData() {
        draft.unsettled(instance -> draft.dataOutlives(instance) != instance.getDataOutlivesIt())
                .forEach(instance -> draft.put(instance.toBuilder().setDataOutlivesIt(!instance.getDataOutlivesIt())));
        draft.unsettled(instance -> hasData(instance) != instance.getHasData())
                .forEach(instance -> draft.put(instance.toBuilder().setHasData(!instance.getHasData())));
    }

    private boolean hasData(Instance instance) {
        return (instance.getHasData() || Instances.isRunning(instance)) && draft.isStateful(instance);
    }

    @CanIgnoreReturnValue
    private Instance.Builder stopping(Instance.Builder instance, InstanceAction.Value action, Ending ending) {
        // One that is still being verified was never published, and has no connections to wait for.
        boolean published = instance.getAction() == InstanceAction.Value.NONE;
        instance.setAction(action).setEnding(ending);
        boolean failed = new Outages(draft).failsCheck(instance.build()) || !instance.hasClaim();
        if (instance.getPhase() == Phase.STOPPING) {
            return instance;
        }
        // It may have taken a job before its driver reported the start.
        boolean atWork =
                instance.getPhase() == Phase.RUNNING || (instance.getPhase() == Phase.STARTING && instance.getBusy());
        if (failed || ending == Ending.ABANDON || (!atWork && instance.getPhase() != Phase.DRAINING)) {
            int grace = draft.spec.getDrainPolicy().getStopGraceSec();
            return stop(instance, failed ? Math.min(grace, GRACE_AFTER_FAILURE_SEC) : grace);
        }
        if (atWork) {
            Duration balancers =
                    published ? draft.snapshot.surroundings().balancerDraining(draft.spec.getPath()) : Duration.ZERO;
            instance.setPhase(Phase.DRAINING)
                    .setDrainUntil(draft.now() + draft.spec.getDrainPolicy().getTimeoutSec() * 1000L)
                    .setBalancedUntil(draft.now() + balancers.toMillis());
        }
        return stopIfDrained(instance);
    }

    private Instance.Builder stopIfDrained(Instance.Builder instance) {
        boolean finished = !instance.getBusy() || draft.wake.reached(instance.getDrainUntil());
        // With its backend service gone, a deletion on an emulator's stopped clock would otherwise never end.
        boolean balanced = !draft.snapshot
                .surroundings()
                .balancerDraining(draft.spec.getPath())
                .isZero();
        boolean drained = finished && (!balanced || draft.wake.reached(instance.getBalancedUntil()));
        return drained || draft.room.zone(instance.getZone()).getDown()
                ? stop(instance, draft.spec.getDrainPolicy().getStopGraceSec())
                : instance;
    }

    private Instance.Builder stop(Instance.Builder instance, int graceSec) {
        boolean unreachable = draft.serving.unreachableZones().contains(instance.getZone());
        return instance.setPhase(Phase.STOPPING).setKillAt(unreachable ? 0 : draft.now() + graceSec * 1000L);
    }
}
