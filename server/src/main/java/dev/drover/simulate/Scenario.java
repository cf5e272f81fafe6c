package dev.drover.simulate;

import dev.drover.trace.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What happens to a plan's groups in a replay.
 *
 * @param recordedSize how many instances really carried the trace's load, if that is known
 * @param capacity how much of the trace's load one instance serves when it is fully used
 * @param overloadAt the share of the capacity above which a group is overloaded
 * @param signal the signal that reads the trace: {@code cpu}, {@code requests} or a metric's name; empty to choose
 * @param groups the addresses or names of those to replay; empty for all
 * @param keepsDetail whether to keep every step for a report, which takes memory in proportion
 */
public record Scenario(
        Optional<Trace> trace,
        Optional<Trace> recordedSize,
        Instant from,
        Instant to,
        Duration warmUp,
        PerMachine capacity,
        double overloadAt,
        Optional<Duration> boot,
        PerMachine pricePerHour,
        String signal,
        Set<String> groups,
        List<Fault> faults,
        boolean keepsDetail) {
    public Instant scoredFrom() {
        return from.plus(warmUp);
    }
}
