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
import dev.drover.v1.Zone;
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
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs each instance as a process that outlives the server, and finds it again from its {@link RunFiles}. */
public final class ProcessDriver implements Driver {

    private static final int STARTS_AT_ONCE = 8;

    private static final Duration LEFTOVER_GRACE = Duration.ofSeconds(2);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    private final Path root;
    private final DriverContext context;
    private final SecretFiles secrets;
    private final Ports ports;
    private final Spawner spawner;
    private final Logs logs = new Logs();
    private final Function<Run, Map<String, String>> credentials;
    private final ProcessTable.Scanner scanner = new ProcessTable.Scanner();
    private final Terminator terminator = new Terminator(scanner);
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
        this.credentials = credentials;
        this.root = root;
        this.context = context;
        try {
            List<RunFiles> existing = RunFiles.all(root);
            existing.forEach(run -> logs.add(run.log()));
            ports = new Ports(existing);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lanes = new Lanes(threads, context);
        secrets = new SecretFiles(secretsRoot);
        spawner = new Spawner(secrets, ports);
        // The logs belong to the machine, so any one of its zones can tell of their trouble.
        threads.execute(() -> persist(
                failure -> zones.stream().findFirst().ifPresent(zone -> fault(zone, "Trimming logs", failure)), () -> {
                    while (true) {
                        Thread.sleep(WATCH_INTERVAL);
                        logs.trim();
                    }
                }));
    }

    /** Ends every run under a root, with no server. Returns how many were running. */
    public static int stopAll(Path root, Duration grace) throws IOException {
        Terminator terminator = new Terminator(new ProcessTable.Scanner());
        int running = 0;
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (RunFiles run : RunFiles.all(root)) {
                running += ProcessTable.isSupervisor(run.number("supervisor").orElse(0), run) ? 1 : 0;
                threads.execute(() -> persist(
                        failure -> LoggerFactory.getLogger(ProcessDriver.class)
                                .info("Trying again after {}", failure.toString()),
                        () -> terminator.terminate(run, grace, false)));
            }
        }
        return running;
    }

    @Override
    public void attach(Zone zone) {
        zones.add(zone.getName());
        inBackground(zone.getName(), "Surveying the zone", () -> {
            List<Run> alive = new ArrayList<>();
            for (RunFiles files : RunFiles.all(root)) {
                if (ProcessTable.isSupervisor(files.number("supervisor").orElse(0), files)) {
                    files.identity()
                            .filter(run -> run.zone().equals(zone.getName()))
                            .ifPresent(alive::add);
                }
            }
            context.report(zone.getName(), new ZoneReport.Surveyed(alive, Optional.of(RunFiles.keptNames(root))));
        });
    }

    @Override
    public void start(Launch launch) {
        inOrder(launch.run(), () -> {
            RunFiles files = RunFiles.of(root, launch.run());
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
                } catch (IOException e) {
                    context.report(new Exited(launch.run(), Errors.startFailed(e), false));
                    return;
                }
            }
            adopt(launch, files, spawned);
        });
    }

    private void renewMetadata(Launch launch, RunFiles files) {
        try {
            spawner.writeMetadata(launch, files);
        } catch (IOException e) {
            // A full disk, or an instance that has removed its own directory, must not hold up its adoption.
            fault(launch.run().zone(), "Renewing an instance's metadata", e);
        }
    }

    @Override
    public void suspend(Launch launch) {
        inOrder(launch.run(), () -> {
            RunFiles files = RunFiles.of(root, launch.run());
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
            for (RunFiles earlier : RunFiles.ofInstance(files.instance())) {
                if (!earlier.equals(files)) {
                    if (!launch.keepsData()) {
                        RunFiles.delete(files.data());
                    }
                    RunFiles.delete(earlier.run());
                    ports.release(earlier);
                }
            }
            Files.createDirectories(files.run());
            files.identify(launch.run());
            Path kept = RunFiles.kept(root, launch.run());
            if (launch.keepsData() && Files.exists(kept) && !Files.exists(files.data())) {
                Files.move(kept, files.data());
            }
            Process process = spawner.spawn(launch, files, credentials.apply(launch.run()));
            logs.add(files.log());
            while (process.isAlive() && files.number("started").isEmpty()) {
                Thread.sleep(1);
            }
            return process;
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
        if (!watched.add(launch.run())) {
            return;
        }
        inBackground(launch.run().zone(), "Watching an instance", () -> {
            if (ownChild) {
                requireNonNull(spawned).waitFor();
            }
            while (ProcessTable.isSupervisor(supervisor, files)) {
                Thread.sleep(WATCH_INTERVAL);
            }
            if (watched.contains(launch.run())) {
                inOrder(launch.run(), () -> ended(launch, files, alive || ownChild));
            }
        });
    }

    private void ended(Launch launch, RunFiles files, boolean justNow) throws IOException, InterruptedException {
        if (watched.contains(launch.run())) {
            terminator.terminate(files, LEFTOVER_GRACE, justNow);
            context.report(new Exited(
                    launch.run(),
                    Errors.exited(describeExit(launch, files)),
                    files.number("exit").orElse(1) == 0));
            watched.remove(launch.run());
        }
    }

    @Override
    public String output(Launch launch) {
        try {
            return secrets.redact(Logs.recent(RunFiles.of(root, launch.run()).log()), launch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String describeExit(Launch launch, RunFiles files) throws IOException {
        OptionalLong status = files.number("exit");
        String how = "ended while nothing could record its exit status";
        if (status.isPresent()) {
            long code = status.getAsLong();
            how = "exited with status " + code + (code > 128 ? " (signal " + (code - 128) + ")" : "");
        }
        String output = Files.exists(files.log())
                ? secrets.redact(
                        Logs.tail(files.log(), files.number("log-start").orElse(0)), launch)
                : "";
        return Errors.quoting("The command " + how + ".", output);
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        inOrder(run, () -> {
            RunFiles files = RunFiles.of(root, run);
            watched.remove(run);
            if (ending == Ending.ABANDON) {
                terminator.thaw(files);
            } else {
                terminator.terminate(files, grace, false);
            }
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
                    () -> meter.measure(Maps.toMap(runs, run -> RunFiles.of(root, run)), scanner.scan())
                            .forEach((run, cores) -> context.report(new Measured(run, cores))));
        }
    }

    private void discard(Run run, RunFiles files) throws IOException {
        RunFiles.ofInstance(files.instance()).forEach(ports::release);
        logs.remove(files.log());
        try {
            RunFiles.delete(files.instance());
        } catch (IOException e) {
            fault(run.zone(), "Deleting an instance's files", e);
        }
    }

    private void inOrder(Run run, Step step) {
        lanes.inOrder(run, () -> persist(failure -> fault(run.zone(), "Driving an instance", failure), step));
    }

    private void inBackground(String zone, String task, Step step) {
        threads.execute(() -> persist(failure -> fault(zone, task, failure), step));
    }

    private void fault(String zone, String task, Exception failure) {
        // Closing the driver interrupts its steps, which the next one repeats.
        if (!threads.isShutdown()) {
            context.report(zone, new ZoneReport.Fault(task, failure.toString()));
        }
    }

    /**
     * Repeats a step until it works: after an error the outcome is unknown, so the only safe course is to look
     * again.
     */
    private static void persist(Consumer<Exception> onFailure, Step step) {
        try {
            while (true) {
                try {
                    step.run();
                    return;
                } catch (IOException | RuntimeException e) {
                    onFailure.accept(e);
                    Thread.sleep(Duration.ofSeconds(1));
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        threads.close();
    }
}
