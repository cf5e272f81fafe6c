package dev.drover.drivers.process;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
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

    private final Members members;

    Terminator(Members members) {
        this.members = members;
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
        Optional<Cgroup> cgroup = run.cgroup();
        thaw(run);

        long descendantsAt =
                killAt - Comparators.min(DESCENDANTS_NOTICE, grace.dividedBy(2)).toNanos();
        // Many programs take a second SIGTERM as an order to quit now, so each is noted before it is sent.
        boolean commandTold = run.has("terminated");
        boolean descendantsTold = run.has("swept");

        Duration poll = FIRST_POLL;
        for (Set<Long> left = members.withSupervisor(run, session);
                !left.isEmpty() || (cgroup.isPresent() && cgroup.get().isPopulated());
                left = members.withSupervisor(run, session)) {
            long now = System.nanoTime();
            if (now >= killAt) {
                kill(run, left);
                poll = FIRST_POLL;
            } else if (left.contains(command) && !commandTold) {
                // Also empty if /proc cannot be read just now, and then the next round tries again.
                Optional<ProcessHandle> process = ProcessHandle.of(command);
                if (process.isPresent()) {
                    note(run, "kill-at", killAt);
                    note(run, "terminated", command);
                    process.get().destroy();
                    commandTold = true;
                }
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
        if (cgroup.isPresent()) {
            cgroup.get().remove();
        }
    }

    static void kill(RunFiles run, Set<Long> processes) throws IOException {
        Optional<Cgroup> cgroup = run.cgroup();
        if (cgroup.isPresent()) {
            cgroup.get().kill();
        }
        processes.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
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
        Optional<Cgroup> cgroup = run.cgroup();
        if (cgroup.isPresent()) {
            cgroup.get().setFrozen(true);
            return;
        }
        run.write("suspended", 1);
        Set<Long> frozen = new HashSet<>();
        // A process may fork between the scan and the signal.
        for (Set<Long> live = members.withoutSupervisor(run);
                !frozen.containsAll(live);
                live = members.withoutSupervisor(run)) {
            signal("STOP", live);
            frozen.addAll(live);
        }
    }

    void thaw(RunFiles run) throws IOException, InterruptedException {
        Optional<Cgroup> cgroup = run.cgroup();
        if (cgroup.isPresent()) {
            cgroup.get().setFrozen(false);
        } else if (run.has("suspended")) {
            signal("CONT", members.withoutSupervisor(run));
            Files.deleteIfExists(run.run().resolve("suspended"));
        }
    }

    /** Through the shell, since Java can send only SIGTERM and SIGKILL. */
    private static void signal(String name, Set<Long> pids) throws IOException, InterruptedException {
        Utilities.shell("kill -s " + name + " \"$@\" || true", pids.toArray());
    }
}
