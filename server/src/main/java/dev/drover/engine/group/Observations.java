package dev.drover.engine.group;

import dev.drover.state.Ending;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.Health;
import dev.drover.v1.InstanceAction;
import java.time.Duration;
import java.util.function.LongUnaryOperator;

/**
 * What a report from outside, or a step of the clock, changes in an instance. One that comes too late changes nothing.
 */
public final class Observations {
    private static final Duration BALANCER_NOTICE = Duration.ofSeconds(15);

    private Observations() {}

    public static Instance started(Instance instance, Endpoint endpoint, Duration probation, long now) {
        if (Instances.isRunning(instance)) {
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
                .setProbationUntil(probation.isZero() ? 0 : now + probation.toMillis())
                .build();
    }

    /** A later run of its name is alive than the store knew of. */
    public static Instance found(Instance instance, long id, int incarnation, long now) {
        Instance.Builder found = Instances.isLeaving(instance)
                ? instance.toBuilder().setPhase(Phase.STOPPING)
                : Instances.withoutRun(instance)
                        .setPhase(Phase.STARTING)
                        .setAction(InstanceAction.Value.VERIFYING)
                        .setLaunchedAt(now);
        return found.setId(id).setIncarnation(incarnation).build();
    }

    /** Its zone has come back, and does not list it. That proves no end, but it is not known to run until its driver says so. */
    public static Instance unlisted(Instance instance) {
        if (!Instances.isRunning(instance)) {
            return instance;
        }
        return instance.toBuilder()
                .setPhase(Phase.STARTING)
                .setAction(InstanceAction.Value.VERIFYING)
                .clearHealth()
                .clearHealthySince()
                .build();
    }

    /** It ended, or never began, without being asked to. */
    public static Instance exited(Instance instance, ErrorDetail why, boolean withSuccess) {
        if (instance.getPhase() == Phase.DRAINING) {
            return instance.toBuilder()
                    .setPhase(Phase.STOPPING)
                    .setKillAt(instance.getLaunchedAt())
                    .build();
        }
        if (!Instances.hasRun(instance) || instance.getPhase() == Phase.STOPPING) {
            return instance;
        }
        return instance.toBuilder()
                .setPhase(Phase.CRASHED)
                .setLastError(why)
                .setExitedCleanly(withSuccess)
                .build();
    }

    /** A stop that was asked for before a deletion is not the deletion. */
    public static Instance stopped(Instance instance, Ending ending) {
        return instance.getPhase() == Phase.STOPPING && instance.getEnding() == ending
                ? instance.toBuilder().setPhase(Phase.ENDED).build()
                : instance;
    }

    public static Instance suspended(Instance instance) {
        return instance.getPhase() == Phase.SUSPENDING
                ? instance.toBuilder()
                        .setPhase(Phase.SUSPENDED)
                        .setAction(InstanceAction.Value.NONE)
                        .build()
                : instance;
    }

    public static Instance probed(Instance instance, Health.State health, long now) {
        if (!Instances.isRunning(instance)) {
            return instance;
        }
        boolean firstHealthy = health == Health.State.HEALTHY && instance.getHealthySince() == 0;
        return instance.toBuilder()
                .setHealth(health)
                .setHealthySince(firstHealthy ? now : instance.getHealthySince())
                .build();
    }

    /** While no server answered, its balancers may not have learnt that it is draining, so they get a little more time. */
    public static Instance afterSilence(Instance instance, Surroundings outside, long now) {
        if (instance.getPhase() != Phase.DRAINING) {
            return instance;
        }
        long notice = Math.min(outside.balancerDraining(instance.getGroup()).toMillis(), BALANCER_NOTICE.toMillis());
        return instance.toBuilder()
                .setBalancedUntil(Math.max(instance.getBalancedUntil(), now + notice))
                .build();
    }

    /** Each wait keeps the time that it had left. */
    public static Instance afterClockStep(Instance instance, long millis) {
        LongUnaryOperator shift = time -> time == 0 ? 0 : time + millis;
        return instance.toBuilder()
                .setLaunchedAt(shift.applyAsLong(instance.getLaunchedAt()))
                .setRunningSince(shift.applyAsLong(instance.getRunningSince()))
                .setHealthySince(shift.applyAsLong(instance.getHealthySince()))
                .setRetryAt(shift.applyAsLong(instance.getRetryAt()))
                .setProbationUntil(shift.applyAsLong(instance.getProbationUntil()))
                .setDrainUntil(shift.applyAsLong(instance.getDrainUntil()))
                .setBalancedUntil(shift.applyAsLong(instance.getBalancedUntil()))
                .setKillAt(shift.applyAsLong(instance.getKillAt()))
                .build();
    }
}
