package dev.drover.drivers.process;

import dev.drover.control.ports.Driver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Writes a run's files again if they were deleted under its processes, so that it is not started twice. */
final class LostFiles {
    private final Path root;
    private final Cgroups cgroups;
    private final ProcessTable.Scanner scanner;
    /** The processes that were there before this driver. */
    private final ProcessTable inherited;
    /** The runs that it has adopted since, and not seen end. Only these two kinds are worth a scan. */
    private final Set<RunFiles> adopted = ConcurrentHashMap.newKeySet();

    LostFiles(Path root, Cgroups cgroups, ProcessTable.Scanner scanner) throws IOException {
        this.root = root;
        this.cgroups = cgroups;
        this.scanner = scanner;
        inherited = scanner.scan();
    }

    void noteAlive(RunFiles run) {
        adopted.add(run);
    }

    void noteEnded(RunFiles run) {
        adopted.remove(run);
    }

    /** Returns whether they were lost. */
    boolean restore(Driver.Run identity, RunFiles run) throws IOException {
        if (run.has("supervisor")
                || (!adopted.contains(run)
                        && inherited.members(run, OptionalLong.empty()).isEmpty())) {
            return false;
        }
        ProcessTable table = scanner.scan();
        Optional<Cgroup> cgroup = cgroups.find(run);
        if (cgroup.isEmpty() && table.members(run, OptionalLong.empty()).isEmpty()) {
            return false;
        }
        run.createFolders();
        run.write("identity", RunFiles.describe(identity));
        if (cgroup.isPresent()) {
            run.write("cgroup", cgroup.get().folder().toString());
        }
        for (Supervisor supervisor : Supervisor.all(root, table)) {
            if (supervisor.files().equals(run)) {
                supervisor.restoreFiles(table);
                return true;
            }
        }
        run.write("supervisor", 0);
        return true;
    }
}
