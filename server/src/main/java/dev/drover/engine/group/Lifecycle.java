package dev.drover.engine.group;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.resources.GroupRules;
import dev.drover.state.Ending;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Instance.Role;
import dev.drover.v1.Decision;
import dev.drover.v1.Deletion;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.PreservedState;
import dev.drover.v1.Reason;
import dev.drover.v1.StatefulPolicy;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Moves single instances from one phase to the next. */
final class Lifecycle {
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    private final Draft draft;

    Lifecycle(Draft draft) {
        this.draft = draft;
    }

    /** Crashes are left to {@link Repairs}. */
    void absorbReports() {
        for (Instance instance : draft.where(each -> each.getAction() != InstanceAction.Value.NONE)) {
            switch (instance.getPhase()) {
                case RUNNING -> verify(instance);
                case ENDED -> ended(instance);
                default -> {}
            }
        }
    }

    private void verify(Instance instance) {
        boolean checked = GroupRules.autohealing(draft.spec).isPresent();
        if (checked && instance.getHealthySince() == 0) {
            return;
        }
        long since = checked ? instance.getHealthySince() : instance.getRunningSince();
        long wait = instance.getRole() == Role.SERVING
                ? draft.spec.getUpdatePolicy().getMinReadySec()
                : draft.spec.getStandbyPolicy().getInitialDelaySec();
        if (draft.wake.reached(Math.max(instance.getProbationUntil(), since + wait * 1000))) {
            Instance.Builder ready = instance.toBuilder()
                    .setAction(InstanceAction.Value.NONE)
                    .clearProbationUntil()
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
            draft.put(Instances.withoutRun(instance)
                    .setPhase(Phase.STOPPED)
                    .setAction(InstanceAction.Value.NONE)
                    .clearClaim());
        } else {
            draft.put(Instances.withoutRun(instance).setPhase(Phase.WAITING));
        }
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
            next.clearFailures().setNeedsNewClaim(instance.getNeedsNewClaim() || !sameHardware);
        }
        if (Instances.hasRun(instance)) {
            stopping(next, action, Ending.STOP);
        } else {
            next.setPhase(Phase.WAITING)
                    .setAction(instance.getIncarnation() == 0 ? InstanceAction.Value.CREATING : action);
        }
        draft.put(next);
    }

    void delete(Instance instance, Reason reason) {
        leave(
                instance,
                reason,
                InstanceAction.Value.DELETING,
                keepsDataForGood(instance) ? Ending.DELETE_BUT_KEEP_DATA : Ending.DELETE);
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

    /** A stateful instance's data outlives it, unless it has disks and every one of them says otherwise. */
    private boolean keepsDataForGood(Instance instance) {
        List<Deletion.Rule> rules = Stream.concat(
                        draft.spec.getStatefulPolicy().getDisksList().stream().map(StatefulPolicy.Disk::getAutoDelete),
                        instance.getPreserved().getDisksList().stream().map(PreservedState.Disk::getAutoDelete))
                .toList();
        return draft.isStateful(instance) && (rules.isEmpty() || rules.contains(Deletion.Rule.NEVER));
    }

    @CanIgnoreReturnValue
    private Instance.Builder stopping(Instance.Builder instance, InstanceAction.Value action, Ending ending) {
        if (instance.getPhase() != Phase.STOPPING) {
            instance.setPhase(Phase.STOPPING).setKillAt(draft.now() + STOP_GRACE.toMillis());
        }
        return instance.setAction(action).setEnding(ending);
    }
}
