package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The process that writes the logs of all runs under one root. It outlives the server, until the last run has ended or the
 * next server's keeper takes over. Each line of its input is a request, which it answers with the request's number.
 */
public final class LogKeeper {
    static final String FOLLOW = "follow";
    static final String DRAIN = "drain";

    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Duration IDLE_POLL = Duration.ofMillis(50);

    private record Job(LogCapture capture, CompletableFuture<Void> done) {}

    private final Path root;
    private final LogFiles files;
    /** By the run's mark. */
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();

    private LogKeeper(Path root) {
        this.root = root;
        files = new LogFiles(root);
    }

    /** Takes the root. */
    public static void main(String[] args) throws IOException, InterruptedException {
        LogKeeper keeper = new LogKeeper(Path.of(args[0]));
        Runtime.getRuntime().addShutdownHook(new Thread(keeper::handOver));
        try {
            keeper.takeOver();
            Thread.ofPlatform().daemon().start(keeper::sweep);
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                keeper.answer(Splitter.on(' ').splitToList(line));
            }
            while (!keeper.jobs.isEmpty()) {
                Thread.sleep(IDLE_POLL);
            }
        } catch (IOException | RuntimeException e) {
            System.out.println(e);
            System.exit(1);
        }
    }

    /** A root's keepers and the shells that restart them, oldest first. */
    static List<ProcessTable.Entry> processes(Path root, ProcessTable table) throws IOException {
        return processes(root, Set.of(), table);
    }

    /** @param outputs a keeper that has one of these open is the root's too, from before the root was moved */
    private static List<ProcessTable.Entry> processes(Path root, Set<Path> outputs, ProcessTable table)
            throws IOException {
        List<ProcessTable.Entry> found = new ArrayList<>();
        Set<Long> sessions = new HashSet<>();
        for (ProcessTable.Entry process : table.all()) {
            List<String> arguments = Proc.arguments(process.pid());
            int name = arguments.indexOf(LogKeeper.class.getName());
            if (name >= 0 && Proc.isOwn(process.pid())) {
                found.add(process);
                if (isSame(root, Path.of(Iterables.get(arguments, name + 1, "")))
                        || (!outputs.isEmpty() && !Collections.disjoint(outputs, Proc.openFiles(process.pid())))) {
                    sessions.add(process.session());
                }
            }
        }
        found.removeIf(process -> !sessions.contains(process.session()));
        found.sort(comparingLong(ProcessTable.Entry::startTicks).thenComparingLong(ProcessTable.Entry::pid));
        return found;
    }

    private static boolean isSame(Path root, Path other) throws IOException {
        return root.toFile().getCanonicalPath().equals(other.toFile().getCanonicalPath());
    }

    /** The pipes are opened before the last keeper lets go of them, and read only afterwards. */
    private void takeOver() throws IOException, InterruptedException {
        ProcessTable table = new ProcessTable.Scanner().scan();
        Set<Path> outputs = new HashSet<>();
        for (Supervisor supervisor : Supervisor.all(root, table)) {
            try {
                outputs.add(Files.readSymbolicLink(supervisor.output()));
                // The secrets of a run that 0.1.0 started are known only once a server has adopted it.
                if (supervisor.writesToPipe() || supervisor.files().has("secrets")) {
                    jobs.put(
                            supervisor.files().mark(),
                            new Job(new LogCapture(supervisor, files), new CompletableFuture<>()));
                }
            } catch (IOException e) {
                if (supervisor.files().liveSupervisor().isPresent()) {
                    throw e;
                }
            }
        }
        end(earlier(processes(root, outputs, table)));
        jobs.forEach(this::begin);
    }

    private static List<ProcessTable.Entry> earlier(List<ProcessTable.Entry> keepers) {
        Map<Long, List<ProcessTable.Entry>> sessions =
                keepers.stream().collect(groupingBy(ProcessTable.Entry::session, LinkedHashMap::new, toList()));
        long self = ProcessHandle.current().pid();
        return sessions.values().stream()
                .takeWhile(session -> session.stream().noneMatch(process -> process.pid() == self))
                .flatMap(List::stream)
                .toList();
    }

    /** Each shell must come before its keeper, or it would start another. */
    static void end(List<ProcessTable.Entry> keepers) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (ProcessTable.Entry keeper : keepers) {
            Optional<ProcessHandle> process = ProcessHandle.of(keeper.pid());
            process.ifPresent(ProcessHandle::destroy);
            while (!Proc.read(keeper.pid(), "cmdline").isEmpty() && deadline - System.nanoTime() > 0) {
                Thread.sleep(2);
            }
            process.ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    private void begin(String mark, Job job) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                job.capture().copy();
            } catch (IOException | InterruptedException | RuntimeException e) {
                // A new keeper opens every pipe again. Without a reader the run would stall.
                System.out.println(mark + ": " + e);
                job.done().complete(null);
                System.exit(1);
            }
            jobs.remove(mark, job);
            job.done().complete(null);
        });
    }

    private void answer(List<String> request) {
        String number = request.getFirst();
        if (request.get(1).equals(DRAIN)) {
            Job job = jobs.get(request.getLast());
            var _ = (job == null
                            ? CompletableFuture.completedFuture(true)
                            : job.done().copy())
                    .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .whenComplete((_, _) -> System.out.println(number));
            return;
        }
        try {
            follow(Long.parseLong(request.getLast()));
            System.out.println(number);
        } catch (IOException | OutOfMemoryError e) {
            System.out.println(number + " " + e);
        }
    }

    private void follow(long pid) throws IOException {
        Optional<Supervisor> supervisor = Supervisor.of(root, pid);
        if (supervisor.isEmpty()) {
            return;
        }
        String mark = supervisor.get().files().mark();
        if (!jobs.containsKey(mark)) {
            Job job = new Job(new LogCapture(supervisor.get(), files), new CompletableFuture<>());
            jobs.put(mark, job);
            try {
                begin(mark, job);
            } catch (OutOfMemoryError noThread) {
                jobs.remove(mark);
                job.capture().stop();
                throw noThread;
            }
        }
    }

    private void sweep() {
        while (true) {
            try {
                files.sweep(Instant.now());
            } catch (IOException e) {
                System.out.println(e);
            }
            Uninterruptibles.sleepUninterruptibly(SWEEP_INTERVAL);
        }
    }

    private void handOver() {
        List<Job> all = List.copyOf(jobs.values());
        try {
            for (Job job : all) {
                job.capture().stop();
            }
            CompletableFuture.allOf(all.stream().map(Job::done).toArray(CompletableFuture<?>[]::new))
                    .get(PATIENCE.toMillis() / 2, TimeUnit.MILLISECONDS);
        } catch (IOException | InterruptedException | ExecutionException | TimeoutException e) {
            System.out.println(e);
        }
    }
}
