package dev.drover.engine.group;

import dev.drover.state.Instance;
import java.time.Duration;

/** Tells an instance that keeps failing from one that has failed once or twice. */
final class CrashLoops {
    private static final int SHORT_RUNS_IN_A_LOOP = 3;
    private static final long LONG_RUN = Duration.ofMinutes(5).toMillis();
    private static final long MARGIN = Duration.ofSeconds(10).toMillis();

    private CrashLoops() {}

    /** The instance, once its present run has failed. */
    static Instance afterFailedRun(Instance instance, long now) {
        long length = now - instance.getRunningSince();
        return length >= LONG_RUN
                ? forgotten(instance)
                : instance.toBuilder()
                        .setShortRuns(instance.getShortRuns() + 1)
                        .setLongestShortRun(Math.max(instance.getLongestShortRun(), length))
                        .build();
    }

    static boolean isLooping(Instance instance) {
        return instance.getShortRuns() >= SHORT_RUNS_IN_A_LOOP;
    }

    /** A loop is over once a run has clearly outlasted those that failed. */
    static long endsAt(Instance running) {
        return running.getRunningSince() + 2 * running.getLongestShortRun() + MARGIN;
    }

    static Instance forgotten(Instance instance) {
        return instance.toBuilder().clearShortRuns().clearLongestShortRun().build();
    }
}
