package dev.drover.engine.group;

import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceAction;
import java.time.Duration;
import java.util.function.LongUnaryOperator;

/** Facts about one instance, and the edits that a driver's report or a clock step makes to it. */
public final class Instances {
    private Instances() {}

    public static String path(Instance instance) {
        return Paths.instance(Paths.project(instance.getGroup()), instance.getZone(), instance.getName());
    }

    public static boolean isDeleting(Instance instance) {
        return instance.getAction() == InstanceAction.Value.DELETING;
    }

    /** Whether it counts toward the group's size. */
    public static boolean isMember(Instance instance) {
        return !isDeleting(instance);
    }

    public static boolean isRunning(Instance instance) {
        return instance.getPhase() == Phase.RUNNING;
    }

    public static Instance started(Instance instance, Endpoint endpoint, Duration probation, long now) {
        if (isRunning(instance) && !instance.getEndpoint().equals(endpoint)) {
            return instance.toBuilder().setEndpoint(endpoint).build();
        }
        if (instance.getPhase() != Phase.STARTING) {
            return instance;
        }
        return instance.toBuilder()
                .setPhase(Phase.RUNNING)
                .setAction(InstanceAction.Value.VERIFYING)
                .setEndpoint(endpoint)
                .setRunningSince(now)
                .setProbationUntil(now + probation.toMillis())
                .build();
    }

    /** It ended, or never began, without being asked to. */
    public static Instance exited(Instance instance, ErrorDetail why) {
        if (instance.getPhase() != Phase.STARTING && instance.getPhase() != Phase.RUNNING) {
            return instance;
        }
        return instance.toBuilder().setPhase(Phase.CRASHED).setLastError(why).build();
    }

    public static Instance stopped(Instance instance, boolean discarded) {
        // A stop that was asked for before the deletion has left the instance's files behind.
        if (instance.getPhase() != Phase.STOPPING || (isDeleting(instance) && !discarded)) {
            return instance;
        }
        return instance.toBuilder().setPhase(Phase.ENDED).build();
    }

    /** Each wait keeps the time that it had left. */
    public static Instance afterClockStep(Instance instance, long millis) {
        LongUnaryOperator shift = time -> time == 0 ? 0 : time + millis;
        return instance.toBuilder()
                .setLaunchedAt(shift.applyAsLong(instance.getLaunchedAt()))
                .setRunningSince(shift.applyAsLong(instance.getRunningSince()))
                .setRetryAt(shift.applyAsLong(instance.getRetryAt()))
                .setProbationUntil(shift.applyAsLong(instance.getProbationUntil()))
                .setKillAt(shift.applyAsLong(instance.getKillAt()))
                .build();
    }
}
