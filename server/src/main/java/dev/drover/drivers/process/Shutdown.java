package dev.drover.drivers.process;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;

/** Ends the processes under a root while no server runs. */
public final class Shutdown {
    private static final Duration LAST_OUTPUT = Duration.ofSeconds(1);

    private Shutdown() {}

    /** Returns how many runs were alive. */
    @CanIgnoreReturnValue
    public static int stopAll(Path root, Duration grace) throws IOException {
        ProcessTable.Scanner scanner = new ProcessTable.Scanner();
        ProcessTable table = scanner.scan();
        List<Supervisor> alive = Supervisor.all(root, table);
        for (Supervisor supervisor : alive) {
            if (!supervisor.files().has("supervisor")) {
                supervisor.restoreFiles(table);
            }
        }
        Terminator terminator = new Terminator(new Members(scanner));
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (RunFiles run : RunFiles.all(root)) {
                threads.execute(() -> persist(() -> terminator.terminate(run, grace, false)));
            }
        }
        persist(() -> endLogKeeper(root, scanner));
        return alive.size();
    }

    /** It ends by itself once it has the last output. */
    private static void endLogKeeper(Path root, ProcessTable.Scanner scanner) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + LAST_OUTPUT.toNanos();
        while (!LogKeeper.processes(root, scanner.scan()).isEmpty() && deadline - System.nanoTime() > 0) {
            Thread.sleep(10);
        }
        LogKeeper.end(LogKeeper.processes(root, scanner.scan()));
    }

    private static void persist(Step step) {
        Step.persist(
                failure -> LoggerFactory.getLogger(Shutdown.class).info("Trying again after {}", failure.toString()),
                step);
    }
}
