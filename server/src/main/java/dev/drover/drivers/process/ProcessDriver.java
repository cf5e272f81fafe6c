package dev.drover.drivers.process;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.drivers.Conventions;
import dev.drover.drivers.Lanes;
import dev.drover.drivers.SecretFiles;
import dev.drover.engine.capacity.Errors;
import dev.drover.resources.Paths;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.Endpoint;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Zone;
import dev.drover.v1.ZoneRestrictions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each instance as a process that outlives the server, and finds it again from its {@link RunFiles}. */
public final class ProcessDriver implements Driver {

    private static final int STARTS_AT_ONCE = 8;

    private static final Duration LEFTOVER_GRACE = Duration.ofSeconds(2);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
    private static final Duration MEMORY_INTERVAL = Duration.ofMillis(500);
    private static final String LOGGING = "Keeping logs";

    private final Path root;
    private final DriverContext context;

    private final Ports ports;
    private final Spawner spawner;
    private final Accounts accounts;
    private final LogKeeperLink logs;
    private final DiskReserve reserve;
    private final ZoneRestrictions restrictions;
    private final Exits exits;
    private final LostFiles lostFiles;

    private final Function<Run, Map<String, String>> credentials;
    private final ProcessTable.Scanner scanner = new ProcessTable.Scanner();
    private final Members members = new Members(scanner);
    private final Terminator terminator = new Terminator(members);
    private final MemoryWatch memory = new MemoryWatch();
    private final CpuMeter meter = new CpuMeter();
    private final Semaphore starts = new Semaphore(STARTS_AT_ONCE);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Lanes lanes;
    private final Set<String> zones = new ConcurrentSkipListSet<>();

    private final Set<Run> watched = ConcurrentHashMap.newKeySet();

    /**
     * @param root the folder for instances' files
     * @param secretsRoot holds each zone's default secrets folder
     * @param credentials the variables with which a run can call the server about itself
     */
    public ProcessDriver(
            Path root, Path secretsRoot, Function<Run, Map<String, String>> credentials, DriverContext context) {
        this(root, secretsRoot, credentials, context, ownCgroups());
    }

    ProcessDriver(
            Path root,
            Path secretsRoot,
            Function<Run, Map<String, String>> credentials,
            DriverContext context,
            Cgroups cgroups) {
        this.credentials = credentials;
        this.root = root;
        this.context = context;
        List<RunFiles> existing;
        try {
            lostFiles = new LostFiles(root, cgroups, scanner);
            existing = RunFiles.all(root);
            ports = new Ports(existing);
            accounts = new Accounts(root, existing);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lanes = new Lanes(threads, context);
        logs = new LogKeeperLink(root, message -> machineFault(LOGGING, message));
        reserve = new DiskReserve(root);
        restrictions = Restrictions.of(cgroups);
        SecretFiles secrets = new SecretFiles(secretsRoot);
        spawner = new Spawner(secrets, ports, accounts, cgroups, logs);
        exits = new Exits(members, memory, secrets);
        boolean hasLogs = !existing.isEmpty() || Files.exists(LogFiles.ofDeleted(root));
        every(WATCH_INTERVAL, LOGGING, () -> {
            if (hasLogs || logs.isStarted()) {
                logs.start();
            }
        });
        every(MEMORY_INTERVAL, "Checking memory", () -> memory.check(scanner));
    }

    private static Cgroups ownCgroups() {
        try {
            return Cgroups.own();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void attach(Zone zone) {
        zones.add(zone.getName());
        inBackground(zone.getName(), "Surveying the zone", () -> {
            List<Run> alive = new ArrayList<>();
            ProcessTable table = scanner.scan();
            for (Supervisor supervisor : Supervisor.all(root, table)) {
                Optional<Run> run =
                        supervisor.identity().filter(each -> each.zone().equals(zone.getName()));
                if (run.isPresent()) {
                    alive.add(run.get());
                }
            }
            context.report(
                    zone.getName(),
                    new ZoneReport.Surveyed(alive, Optional.of(RunFiles.keptNames(root)), restrictions));
        });
    }

    private RunFiles filesOf(Run run) throws IOException {
        RunFiles files = RunFiles.of(root, run);
        if (lostFiles.restore(run, files)) {
            context.report(
                    run.zone(),
                    new ZoneReport.Fault(
                            "Finding an instance's files",
                            "The folder " + files.instance()
                                    + " was deleted while the instance ran, and its data with it. Recreate the instance if it needs its data directory."));
        }
        return files;
    }

    @Override
    public void start(Launch launch) {
        inOrder(launch.run(), () -> {
            RunFiles files = filesOf(launch.run());
            Process spawned = null;
            if (files.has("supervisor")) {
                renewMetadata(launch, files);
                terminator.thaw(files);
            } else if (launch.data() == Data.REQUIRE
                    && Files.notExists(files.data())
                    && Files.notExists(RunFiles.kept(root, launch.run()))) {
                context.report(new Exited(
                        launch.run(),
                        Errors.dataMissing(
                                Paths.name(launch.run().group()),
                                Paths.name(launch.run().path()),
                                root.getFileName()
                                        .resolve(root.relativize(files.data()))
                                        .toString()),
                        false));
                return;
            } else {
                try {
                    spawned = spawn(launch, files);
                } catch (IOException | OutOfMemoryError e) {
                    // The error is how Java says that no thread can be started. The report must be true whatever step
                    // failed.
                    terminator.terminate(files, Duration.ZERO, false);
                    context.report(new Exited(launch.run(), Errors.startFailed(e), false));
                    return;
                }
            }
            adopt(launch, files, spawned);
        });
    }

    private void renewMetadata(Launch launch, RunFiles files) {
        try {
            if (Files.exists(files.data())) {
                spawner.writeMetadata(launch, files);
            }
        } catch (IOException e) {
            // A full disk must not hold up its adoption.
            fault(launch.run().zone(), "Renewing an instance's metadata", e);
        }
    }

    @Override
    public void suspend(Launch launch) {
        inOrder(launch.run(), () -> {
            RunFiles files = filesOf(launch.run());
            if (!watched.contains(launch.run())) {
                adopt(launch, files, null);
            }
            if (files.has("started")) {
                renewMetadata(launch, files);
                terminator.freeze(files);
            }
            context.report(new Suspended(launch.run()));
        });
    }

    private Process spawn(Launch launch, RunFiles files) throws IOException, InterruptedException {
        starts.acquire();
        try {
            Conventions.check(restrictions, launch);
            reserve.makeRoom();
            for (RunFiles earlier : RunFiles.ofInstance(files.instance())) {
                if (!earlier.equals(files)) {
                    if (!launch.keepsData()) {
                        files.deleteData();
                    }
                    // A reboot, or a start that failed half way, may have left its cgroup.
                    if (earlier.cgroup().isPresent()) {
                        terminator.terminate(earlier, Duration.ZERO, false);
                    }
                    RunFiles.delete(earlier.run());
                    ports.release(earlier);
                }
            }
            files.createFolders();
            files.write("identity", RunFiles.describe(launch.run()));
            Path kept = RunFiles.kept(root, launch.run());
            if (launch.keepsData() && Files.exists(kept) && !Files.exists(files.data())) {
                Files.move(kept, files.data());
            }
            return spawner.spawn(launch, files, credentials.apply(launch.run()));
        } finally {
            starts.release();
        }
    }

    private void adopt(Launch launch, RunFiles files, @Nullable Process spawned)
            throws IOException, InterruptedException {
        long supervisor = files.settleSupervisor();
        while (ProcessTable.isSupervisor(supervisor, files)
                && files.number("started").isEmpty()) {
            Thread.sleep(1);
        }
        boolean ownChild = spawned != null && spawned.pid() == supervisor;
        boolean alive = ProcessTable.isSupervisor(supervisor, files);
        OptionalLong command = files.number("started");
        if (command.isPresent() && (alive || ownChild)) {
            Endpoint endpoint = Endpoint.newBuilder()
                    .setHost("127.0.0.1")
                    .setPort((int) files.number("port").orElseThrow())
                    .setPid(command.getAsLong())
                    .build();
            context.report(new Started(launch.run(), endpoint, Conventions.PROBATION));
        }
        if (watched.contains(launch.run())) {
            return;
        }
        if (alive) {
            contain(launch, new Supervisor(supervisor, files), ownChild);
        }
        lostFiles.noteAlive(files);
        watched.add(launch.run());
        inBackground(launch.run().zone(), "Watching an instance", () -> {
            if (ownChild) {
                requireNonNull(spawned).waitFor();
            }
            while (ProcessTable.isSupervisor(supervisor, files)) {
                Thread.sleep(WATCH_INTERVAL);
            }
            if (watched.contains(launch.run())) {
                inOrder(launch.run(), () -> ended(launch, alive || ownChild));
            }
        });
    }

    /** Puts a live run's limits and its log in force. */
    private void contain(Launch launch, Supervisor supervisor, boolean isNew) throws IOException, InterruptedException {
        RunFiles files = supervisor.files();
        InstanceResources resources = launch.properties().getResources();
        Optional<Cgroup> cgroup = files.cgroup();
        if (resources.hasMemoryMb() && !cgroup.map(Cgroup::canLimitMemory).orElse(false)) {
            memory.add(files, resources.getMemoryMb());
        }
        if (isNew) {
            return;
        }
        try {
            // A cgroup loses its limits while its controllers are off, as an older systemd needs them to be for a
            // restart.
            if (cgroup.isPresent()) {
                cgroup.get().limit(resources);
            }
            if (!supervisor.writesToPipe()) {
                files.write("secrets", Spawner.secretNames(launch));
                logs.follow(supervisor.pid());
            }
        } catch (IOException e) {
            fault(launch.run().zone(), "Adopting an instance", e);
        }
    }

    private void ended(Launch launch, boolean justNow) throws IOException, InterruptedException {
        if (watched.contains(launch.run())) {
            RunFiles files = filesOf(launch.run());
            Exits.Cause cause = exits.cause(
                    files,
                    justNow
                            ? files.number("supervisor").stream()
                                    .filter(pid -> pid != 0)
                                    .findFirst()
                            : OptionalLong.empty());
            terminator.terminate(files, LEFTOVER_GRACE, justNow);
            logs.drain(files);
            context.report(exits.report(launch, files, cause));
            watched.remove(launch.run());
            lostFiles.noteEnded(files);
            memory.remove(files);
        }
    }

    @Override
    public String output(Launch launch) {
        try {
            return exits.masked(LogFiles.recent(RunFiles.of(root, launch.run()).log()), launch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        inOrder(run, () -> {
            RunFiles files = filesOf(run);
            watched.remove(run);
            if (ending == Ending.ABANDON) {
                terminator.thaw(files);
            } else {
                terminator.terminate(files, grace, false);
                logs.drain(files);
                lostFiles.noteEnded(files);
            }
            memory.remove(files);
            if (ending == Ending.DELETE_BUT_KEEP_DATA) {
                files.keepData(RunFiles.kept(root, run));
            } else if (ending == Ending.DELETE_AND_SET_DATA_ASIDE) {
                RunFiles.setAside(files.data(), RunFiles.kept(root, run));
            }
            if (ending != Ending.STOP && ending != Ending.ABANDON) {
                discard(run, files);
            }

            context.report(new Stopped(run, ending));
        });
    }

    @Override
    public void measure(List<Run> runs) {
        if (!runs.isEmpty()) {
            inBackground(
                    runs.getFirst().zone(),
                    "Measuring CPU",
                    () -> meter.measure(Maps.toMap(runs, run -> RunFiles.of(root, run)), scanner)
                            .forEach((run, cores) -> context.report(new Measured(run, cores))));
        }
    }

    private void discard(Run run, RunFiles files) throws IOException, InterruptedException {
        RunFiles.ofInstance(files.instance()).forEach(ports::release);
        accounts.release(files);
        try {
            // First, since it may be what fills the disk.
            files.deleteData();
            LogFiles.retire(root, files);
            RunFiles.delete(files.instance());
        } catch (IOException e) {
            fault(run.zone(), "Deleting an instance's files", e);
        }
    }

    private void inOrder(Run run, Step step) {
        lanes.inOrder(run, () -> Step.persist(failure -> fault(run.zone(), "Driving an instance", failure), step));
    }

    private void inBackground(String zone, String task, Step step) {
        threads.execute(() -> Step.persist(failure -> fault(zone, task, failure), step));
    }

    private void every(Duration interval, String task, Step step) {
        threads.execute(() -> Step.persist(failure -> machineFault(task, failure.toString()), () -> {
            while (true) {
                step.run();
                Thread.sleep(interval);
            }
        }));
    }

    /** Any one of the machine's zones can tell of a fault that belongs to them all. */
    private void machineFault(String task, String message) {
        if (!threads.isShutdown()) {
            zones.stream().findFirst().ifPresent(zone -> context.report(zone, new ZoneReport.Fault(task, message)));
        }
    }

    private void fault(String zone, String task, Throwable failure) {
        // Closing the driver interrupts its steps, which the next one repeats.
        if (!threads.isShutdown()) {
            context.report(zone, new ZoneReport.Fault(task, failure.toString()));
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        threads.close();
        logs.close();
    }
}
