package dev.drover.drivers.process;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Enforces {@code memory_mb} by looking, for the runs whose memory the kernel does not limit. */
final class MemoryWatch {
    private static final Pattern RESIDENT = Pattern.compile("(?:RssAnon|RssShmem|VmSwap):\\s+(\\d+) kB");
    private static final Pattern PROPORTIONAL = Pattern.compile("(?:Pss_Anon|Pss_Shmem|SwapPss):\\s+(\\d+) kB");

    private final Map<RunFiles, Long> limitsKib = new ConcurrentHashMap<>();
    private final Set<RunFiles> killed = ConcurrentHashMap.newKeySet();

    void add(RunFiles run, int limitMb) {
        limitsKib.put(run, (long) limitMb << 10);
    }

    void remove(RunFiles run) {
        limitsKib.remove(run);
        killed.remove(run);
    }

    boolean hasKilled(RunFiles run) {
        return killed.contains(run);
    }

    void check(ProcessTable.Scanner scanner) throws IOException {
        ProcessTable table = null;
        for (Map.Entry<RunFiles, Long> limit : limitsKib.entrySet()) {
            RunFiles run = limit.getKey();
            Optional<Cgroup> cgroup = run.cgroup();
            Set<Long> members;
            if (cgroup.isPresent()) {
                members = cgroup.get().members();
            } else {
                table = table == null ? scanner.scan() : table;
                OptionalLong supervisor = run.liveSupervisor();
                members = table.members(run, supervisor);
                supervisor.ifPresent(members::remove);
            }
            // The quick figure counts a page once for each process that shares it, so it only rules runs out.
            if (usedKib(members, "status", RESIDENT) > limit.getValue()
                    && proportionalKib(members) > limit.getValue()) {
                killed.add(run);
                Terminator.kill(run, members);
            }
        }
    }

    private static long proportionalKib(Set<Long> members) throws IOException {
        long sum = 0;
        for (long pid : members) {
            long share = usedKib(Set.of(pid), "smaps_rollup", PROPORTIONAL);
            // Unlike its status, a process's map may be closed to us.
            sum += share == 0 ? usedKib(Set.of(pid), "status", RESIDENT) : share;
        }
        return sum;
    }

    private static long usedKib(Set<Long> members, String file, Pattern figures) throws IOException {
        long sum = 0;
        for (long pid : members) {
            sum += figures.matcher(Proc.read(pid, file))
                    .results()
                    .mapToLong(found -> Long.parseLong(found.group(1)))
                    .sum();
        }
        return sum;
    }
}
