package dev.drover.control.ports;

import dev.drover.v1.Endpoint;
import dev.drover.v1.Health;
import dev.drover.v1.HealthCheck;
import java.util.function.Consumer;

/** Probes instances' health. Calls return at once. */
public interface Prober extends AutoCloseable {
    record Target(Endpoint endpoint, HealthCheck check) {}

    /**
     * Probes until the returned action is run.
     *
     * @param onChange called, from any thread, when the check's thresholds give a new state
     */
    Runnable watch(Target target, Consumer<Health.State> onChange);

    @Override
    void close();
}
