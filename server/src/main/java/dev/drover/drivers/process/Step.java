package dev.drover.drivers.process;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Work on processes and files that is safe to repeat. */
interface Step {
    void run() throws IOException, InterruptedException;

    /** Repeats a step until it works: after an error the outcome is unknown, so the only safe course is to look again. */
    static void persist(Consumer<Throwable> onFailure, Step step) {
        try {
            while (true) {
                try {
                    step.run();
                    return;
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    // The error is how Java says that no thread can be started.
                    onFailure.accept(e);
                    Thread.sleep(Duration.ofSeconds(1));
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
