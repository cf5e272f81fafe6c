package dev.drover.drivers.process;

import com.google.common.cache.CacheBuilder;
import dev.drover.control.ports.Driver;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Measures how many cores each run's processes have used since they were last measured. */
final class CpuMeter {
    /** /proc counts in USER_HZ, which is 100 on every Linux that Java runs on. */
    private static final double NANOS_PER_TICK = 1e7;

    private record Reading(long ticks, long nanos) {}

    /** An agent or a standby is asked about each of its zones in turn, so one call must not forget the others' runs. */
    private final Map<Driver.Run, Reading> last = CacheBuilder.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(1))
            .<Driver.Run, Reading>build()
            .asMap();

    /** Leaves out a run that is new, or whose count fell because an orphan of it ended. */
    synchronized Map<Driver.Run, Double> measure(Map<Driver.Run, RunFiles> runs, ProcessTable table)
            throws IOException {

        Map<Driver.Run, Double> cores = new HashMap<>();
        for (Map.Entry<Driver.Run, RunFiles> run : runs.entrySet()) {
            long supervisor = run.getValue().number("supervisor").orElse(0);
            if (!ProcessTable.isSupervisor(supervisor, run.getValue())) {
                continue;
            }
            Reading now = new Reading(
                    table.cpuTicks(table.members(run.getValue(), OptionalLong.of(supervisor))), table.takenAtNanos());
            Reading before = last.get(run.getKey());
            if (before != null && now.ticks() >= before.ticks() && now.nanos() > before.nanos()) {
                cores.put(
                        run.getKey(), (now.ticks() - before.ticks()) * NANOS_PER_TICK / (now.nanos() - before.nanos()));
            }
            last.put(run.getKey(), now);
        }

        return cores;
    }
}
