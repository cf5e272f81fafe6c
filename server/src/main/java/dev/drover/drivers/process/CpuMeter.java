package dev.drover.drivers.process;

import com.google.common.cache.CacheBuilder;
import dev.drover.control.ports.Driver;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Measures how many cores each run's processes have used since they were last measured. */
final class CpuMeter {
    /** /proc counts in USER_HZ, which is 100 on every Linux that Java runs on. */
    private static final long NANOS_PER_TICK = 10_000_000;

    private record Reading(long usedNanos, long nanos) {}

    /** An agent or a standby is asked about each of its zones in turn, so one call must not forget the others' runs. */
    private final Map<Driver.Run, Reading> last = CacheBuilder.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(1))
            .<Driver.Run, Reading>build()
            .asMap();

    /** Leaves out a run that is new, or whose count fell because an orphan of it ended. */
    synchronized Map<Driver.Run, Double> measure(Map<Driver.Run, RunFiles> runs, ProcessTable.Scanner scanner)
            throws IOException {
        Map<Driver.Run, Double> cores = new HashMap<>();
        ProcessTable table = null;
        for (Map.Entry<Driver.Run, RunFiles> run : runs.entrySet()) {
            OptionalLong supervisor = run.getValue().liveSupervisor();
            if (supervisor.isEmpty()) {
                continue;
            }
            Optional<Cgroup> cgroup = run.getValue().cgroup();
            Reading now;
            if (cgroup.isPresent()) {
                now = new Reading(cgroup.get().cpuNanos(), System.nanoTime());
            } else {
                table = table == null ? scanner.scan() : table;
                now = new Reading(
                        table.cpuTicks(table.members(run.getValue(), supervisor)) * NANOS_PER_TICK,
                        table.takenAtNanos());
            }
            Reading before = last.put(run.getKey(), now);
            if (before != null && now.usedNanos() >= before.usedNanos() && now.nanos() > before.nanos()) {
                cores.put(
                        run.getKey(), (double) (now.usedNanos() - before.usedNanos()) / (now.nanos() - before.nanos()));
            }
        }
        return cores;
    }
}
