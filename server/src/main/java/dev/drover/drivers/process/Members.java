package dev.drover.drivers.process;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Finds a run's processes: in its cgroup, or by a scan of /proc if it has none. */
record Members(ProcessTable.Scanner scanner) {
    /** @param session the supervisor's pid, if it was seen alive too recently for the number to have been reused */
    Set<Long> withSupervisor(RunFiles run, OptionalLong session) throws IOException {
        Optional<Cgroup> cgroup = run.cgroup();
        if (cgroup.isEmpty()) {
            return scanner.scan().members(run, session);
        }
        Set<Long> members = cgroup.get().members();
        run.liveSupervisor().ifPresent(members::add);
        return members;
    }

    Set<Long> withoutSupervisor(RunFiles run) throws IOException {
        OptionalLong supervisor = run.liveSupervisor();
        Set<Long> members = withSupervisor(run, supervisor);
        supervisor.ifPresent(members::remove);
        return members;
    }
}
