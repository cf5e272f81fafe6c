package dev.drover.health;

import dev.drover.v1.Health;
import dev.drover.v1.HealthCheck;
import java.time.Duration;
import java.util.Optional;

/** Turns single probes into a health state, by a check's thresholds. */
final class Tally {
    private final HealthCheck check;
    private Health.State state = Health.State.UNKNOWN;
    private boolean lastWasHealthy;
    private int inARow;

    Tally(HealthCheck check) {
        this.check = check;
    }

    /**
     * Returns the new state, if it changed.
     *
     * @param lag how long the server stood still during the probe; a failure that this could explain does not count
     */
    Optional<Health.State> count(Health.State result, Duration lag) {
        boolean healthy = result == Health.State.HEALTHY;
        if (!healthy && lag.multipliedBy(10).toSeconds() >= check.getTimeoutSec()) {
            return Optional.empty();
        }
        inARow = healthy == lastWasHealthy ? inARow + 1 : 1;
        lastWasHealthy = healthy;
        if (result == state || inARow < (healthy ? check.getHealthyThreshold() : check.getUnhealthyThreshold())) {
            return Optional.empty();
        }
        state = result;
        return Optional.of(state);
    }
}
