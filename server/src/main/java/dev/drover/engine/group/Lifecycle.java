package dev.drover.engine.group;

import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Reason;
import java.time.Duration;

/** Moves instances on after a driver's report, and takes them out of the group. */
final class Lifecycle {
    /** An instance that ran this long before it died is replaced at once. */
    private static final Duration STEADY_RUN = Duration.ofSeconds(10);

    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    private final Draft draft;

    Lifecycle(Draft draft) {
        this.draft = draft;
    }

    void absorbReports() {
        for (Instance instance :
                draft.where(each -> each.getAction() != InstanceAction.Value.NONE || !Instances.isRunning(each))) {
            switch (instance.getPhase()) {
                case RUNNING -> verify(instance);
                case CRASHED -> retry(instance);
                case ENDED -> draft.remove(instance);
                default -> {}
            }
        }
    }

    private void verify(Instance instance) {
        if (draft.wake.reached(instance.getProbationUntil())) {
            draft.put(instance.toBuilder()
                    .setAction(InstanceAction.Value.NONE)
                    .clearProbationUntil()
                    .clearLastError());
        }
    }

    /** It keeps its room, so that another group cannot take the place that it is about to need. */
    private void retry(Instance instance) {
        boolean ran = instance.getRunningSince() != 0;
        boolean steady = ran && draft.now() - instance.getRunningSince() >= STEADY_RUN.toMillis();
        int failures = steady ? 0 : instance.getFailures() + 1;
        draft.recordError(instance, instance.getLastError());
        draft.put(instance.toBuilder()
                .setPhase(Phase.WAITING)
                .setAction(ran ? InstanceAction.Value.RECREATING : instance.getAction())
                .setFailures(failures)
                .setRetryAt(draft.now() + backoffMillis(failures))
                .clearEndpoint()
                .clearRunningSince()
                .clearProbationUntil());
    }

    private static long backoffMillis(int failures) {
        return failures == 0 ? 0 : Math.min((long) Math.scalb(1000.0, failures - 1), LONGEST_BACKOFF.toMillis());
    }

    void delete(Instance instance, Reason reason) {
        if (instance.getIncarnation() == 0) {
            draft.remove(instance);
            return;
        }
        draft.put(instance.toBuilder()
                .setAction(InstanceAction.Value.DELETING)
                .setRemoval(reason)
                .setPhase(Phase.STOPPING)
                .setKillAt(draft.now() + STOP_GRACE.toMillis()));
    }
}
