package dev.drover.simulate;

import dev.drover.trace.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * What happens to a plan's groups in a replay.
 *
 * @param capacity how much of the trace's load one instance serves when it is fully used
 * @param signal the signal that reads the trace: {@code cpu}, {@code requests} or a metric's name; empty to choose
 * @param groups the addresses or names of those to replay; empty for all
 * @param keepsDetail whether to keep every step for a report, which takes memory in proportion
 */
public record Scenario(
        Optional<Trace> trace,
        Instant from,
        Instant to,
        Duration warmUp,
        OptionalDouble capacity,
        Optional<Duration> boot,
        double pricePerHour,
        String signal,
        Set<String> groups,
        List<Fault> faults,
        boolean keepsDetail) {
    Instant scoredFrom() {
        return from.plus(warmUp);
    }
}
