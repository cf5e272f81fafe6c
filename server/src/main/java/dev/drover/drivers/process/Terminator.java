package dev.drover.drivers.process;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Ends a run's processes. The command gets SIGTERM first, so that it can let its children finish their work. They get
 * theirs when it has gone, or shortly before the grace ends; then whatever is left gets SIGKILL.
 */
final class Terminator {
    private static final Duration FIRST_POLL = Duration.ofMillis(5);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(200);
    private static final Duration DESCENDANTS_NOTICE = Duration.ofSeconds(2);

    private final ProcessTable.Scanner scanner;

    Terminator(ProcessTable.Scanner scanner) {
        this.scanner = scanner;
    }

    /** @param justEnded whether the supervisor was alive a moment ago, so that its session is still the run's */
    void terminate(RunFiles run, Duration grace, boolean justEnded) throws IOException, InterruptedException {
        // A stop that an earlier server or agent began keeps its deadline.
        long killAt = Math.min(
                System.nanoTime() + grace.toNanos(), run.number("kill-at").orElse(Long.MAX_VALUE));
        long supervisor = run.settleSupervisor();
        boolean ownsSession = supervisor != 0 && (justEnded || ProcessTable.isSupervisor(supervisor, run));
        OptionalLong session = ownsSession ? OptionalLong.of(supervisor) : OptionalLong.empty();
        long command = run.number("started").orElse(0);
        thaw(run);
        long descendantsAt =
                killAt - Comparators.min(DESCENDANTS_NOTICE, grace.dividedBy(2)).toNanos();
        // Many programs take a second SIGTERM as an order to quit now, so each is noted before it is sent.
        boolean commandTold = run.has("terminated");
        boolean descendantsTold = run.has("swept");

        Duration poll = FIRST_POLL;
        for (Set<Long> left = members(run, session); !left.isEmpty(); left = members(run, session)) {
            long now = System.nanoTime();
            if (now >= killAt) {
                left.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
                poll = FIRST_POLL;
            } else if (left.contains(command) && !commandTold) {
                note(run, "kill-at", killAt);
                note(run, "terminated", command);
                ProcessHandle.of(command).ifPresent(ProcessHandle::destroy);
                commandTold = true;
            } else if (!descendantsTold && (!left.contains(command) || now >= descendantsAt)) {
                note(run, "swept", command);
                left.stream()
                        .filter(pid -> pid != command)
                        .forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy));
                descendantsTold = true;
                poll = FIRST_POLL;
            }
            Thread.sleep(poll);
            poll = Comparators.min(poll.multipliedBy(2), SLOWEST_POLL);
        }
    }

    private static void note(RunFiles run, String name, long number) throws InterruptedException {
        try {
            run.write(name, number);
        } catch (IOException _) {
            // A full disk must not keep a run from being stopped, which may be what frees it. Being closed must.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }

    /** Suspends a run's processes, but for its supervisor. */
    void freeze(RunFiles run) throws IOException, InterruptedException {
        run.write("suspended", 1);
        Set<Long> frozen = new HashSet<>(Set.of(run.settleSupervisor()));
        // A process may fork between the scan and the signal.
        for (Set<Long> fresh = Sets.difference(liveMembers(run), frozen);
                !fresh.isEmpty();
                fresh = Sets.difference(liveMembers(run), frozen)) {
            signal("STOP", fresh);
            frozen.addAll(Set.copyOf(fresh));
        }
    }

    void thaw(RunFiles run) throws IOException, InterruptedException {
        if (run.has("suspended")) {
            signal("CONT", liveMembers(run));
            Files.deleteIfExists(run.run().resolve("suspended"));
        }
    }

    /** Through the shell, since Java can send only SIGTERM and SIGKILL. */
    private static void signal(String name, Set<Long> pids) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of("/bin/sh", "-c", "kill -s " + name + " \"$@\" 2>/dev/null", "drover"));
        pids.forEach(pid -> command.add(pid.toString()));
        new ProcessBuilder(command).start().waitFor();
    }

    private Set<Long> liveMembers(RunFiles run) throws IOException, InterruptedException {
        long supervisor = run.settleSupervisor();
        return members(
                run, ProcessTable.isSupervisor(supervisor, run) ? OptionalLong.of(supervisor) : OptionalLong.empty());
    }

    private Set<Long> members(RunFiles run, OptionalLong session) throws IOException {
        return scanner.scan().members(run, session);
    }
}
