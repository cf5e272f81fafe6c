package dev.drover.control.ports;

import dev.drover.resources.Paths;
import dev.drover.state.Ending;
import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * Runs instances. Calls return at once, may be repeated, also by a later server, and take effect in order for each
 * instance. Outcomes come back as reports; a driver that cannot tell what happened reports nothing.
 */
public interface Driver extends AutoCloseable {
    /** One start of one instance. Repair reuses the name and the id, with the next incarnation. */
    record Run(String group, String path, long id, int incarnation) {
        public String zone() {
            return Paths.name(path.substring(0, path.lastIndexOf("/instances/")));
        }
    }

    /** What a run does with the data of the last instance of its name in its group. */
    enum Data {
        DISCARD,
        KEEP,
        /** The data is known to exist, so a driver that keeps data fails the start if it cannot find it. */
        REQUIRE
    }

    /** @param lazyProperties made only if the driver reads them */
    record Launch(Run run, Zone zone, Supplier<InstanceProperties> lazyProperties, Instant requestedAt, Data data) {
        public boolean keepsData() {
            return data != Data.DISCARD;
        }

        public InstanceProperties properties() {
            return lazyProperties.get();
        }
    }

    sealed interface Report {
        Run run();
    }

    /** @param probation how long it must keep running before the start counts as a success */
    record Started(Run run, Endpoint endpoint, Duration probation) implements Report {}

    /** It ended or failed to start without being asked to, and nothing of it is left running. */
    record Exited(Run run, ErrorDetail why, boolean withSuccess) implements Report {}

    /** The cores that it has used on average since it was last measured. */
    record Measured(Run run, double cores) implements Report {}

    record Stopped(Run run, Ending ending) implements Report {}

    record Suspended(Run run) implements Report {}

    /** Reports a survey of the zone, or that it is unreachable. No call about its instances comes before a survey. */
    void attach(Zone zone);

    /** The zone is gone, or its settings have changed. */
    default void detach(String zone) {}

    /** The store no longer has the zone, so another store may. It follows {@link #detach}. */
    default void release(Zone zone) {}

    /** Starts the run, or else adopts it, resumes it and renews its metadata. It is never started twice. */
    void start(Launch launch);

    /** Freezes a run that was started, until {@link #start} is called again. One that has ended is reported as that. */
    void suspend(Launch launch);

    /**
     * Asks the run to end, only once however often this is called, and kills it after the grace. Reports {@link Stopped} once nothing of it is left; or at once
     * for {@code ABANDON}, which only stops watching it.
     */
    void stop(Run run, Duration grace, Ending ending);

    /** Reports the CPU use of those runs that it has measured before, and that it can measure. */
    void measure(List<Run> runs);

    /** The end of what the instance has written, without its secrets. Unlike the other calls, this one may block. */
    String output(Launch launch);

    /** Lets go of the instances, which keep running. */
    @Override
    void close();
}
