package dev.drover.drivers.process;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.drover.control.ports.Driver;
import dev.drover.drivers.SecretFiles;
import dev.drover.engine.capacity.Errors;
import dev.drover.v1.ErrorDetail;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** Says why a run has ended without being asked to. */
record Exits(Members members, MemoryWatch memory, SecretFiles secrets) {
    /** Lets a child finish that only waited for the command to end, such as the reader of its pipe. */
    private static final Duration SETTLING = Duration.ofMillis(500);

    private static final Duration POLL = Duration.ofMillis(25);

    enum Cause {
        EXIT,
        OUT_OF_MEMORY,
        /** It succeeded, and left processes behind, as a daemon does. */
        BACKGROUND
    }

    /** Call it before what is left of the run is ended. */
    Cause cause(RunFiles run, OptionalLong session) throws IOException, InterruptedException {
        if (!hasSucceeded(run)) {
            Optional<Cgroup> cgroup = run.cgroup();
            return memory.hasKilled(run) || (cgroup.isPresent() && cgroup.get().ranOutOfMemory())
                    ? Cause.OUT_OF_MEMORY
                    : Cause.EXIT;
        }
        for (long polls = SETTLING.dividedBy(POLL);
                !members.withSupervisor(run, session).isEmpty();
                polls--) {
            if (polls == 0) {
                return Cause.BACKGROUND;
            }
            Thread.sleep(POLL);
        }
        return Cause.EXIT;
    }

    private static boolean hasSucceeded(RunFiles run) throws IOException {
        return run.number("exit").orElse(1) == 0;
    }

    /** Call it once the log has all of the run's output. */
    Driver.Exited report(Driver.Launch launch, RunFiles run, Cause cause) throws IOException {
        String output = LogLines.withoutTimes(
                masked(LogFiles.tail(run.log(), run.number("log-start").orElse(0)), launch));
        ErrorDetail why = switch (cause) {
            case OUT_OF_MEMORY -> Errors.outOfMemory(launch.properties().getResources(), output);
            case BACKGROUND ->
                Errors.exited(Errors.quoting(
                        "The command exited and left processes running, which were ended. It must stay in the foreground: turn its daemon mode off, or end the script with `exec` or `wait`.",
                        output));
            case EXIT -> Errors.exited(Errors.quoting("The command " + describe(run.number("exit")) + ".", output));
        };
        return new Driver.Exited(launch.run(), why, cause == Cause.EXIT && hasSucceeded(run));
    }

    private static String describe(OptionalLong status) {
        if (status.isEmpty()) {
            return "ended while nothing could record its exit status";
        }
        long code = status.getAsLong();
        return "exited with status " + code + (code > 128 ? " (signal " + (code - 128) + ")" : "");
    }

    /**
     * The keeper has masked each line that has its time. The others were written under 0.1.0, perhaps with secrets that are no
     * longer known, and one of those may begin with a time of the command's own.
     */
    String masked(String log, Driver.Launch launch) {
        return launch.properties().getSecretEnvCount() == 0
                ? log
                : secrets.redact(
                        Splitter.on('\n')
                                .splitToStream(log)
                                .filter(LogLines::hasTime)
                                .map(line -> line + "\n")
                                .collect(joining()),
                        launch);
    }
}
