package dev.drover.control.ports;

import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;

/**
 * Runs instances. Calls return at once, may be repeated, also by a later server, and take effect in order for each
 * instance. Outcomes come back as reports; a driver that cannot tell what happened reports nothing.
 */
public interface Driver extends AutoCloseable {
    /** One start of one instance. Repair reuses the name and the id, with the next incarnation. */
    record Run(String path, long id, int incarnation) {}

    record Launch(Run run, Zone zone, InstanceProperties properties, Instant requestedAt) {}

    sealed interface Report {
        Run run();
    }

    /** @param probation how long it must keep running before the start counts as a success */
    record Started(Run run, Endpoint endpoint, Duration probation) implements Report {}

    /** It ended or failed to start without being asked to, and nothing of it is left running. */
    record Exited(Run run, ErrorDetail why) implements Report {}

    record Stopped(Run run, boolean discarded) implements Report {}

    /** Starts the run, or adopts it if it was started before. It is never started twice. */
    void start(Launch launch);

    /**
     * Asks the run to end, and kills it after the grace. Reports {@link Stopped} once nothing of it is left.
     *
     * @param discard also delete what the instance left on disk
     */
    void stop(Run run, Duration grace, boolean discard);

    /** Lets go of the instances, which keep running. */
    @Override
    void close();
}
