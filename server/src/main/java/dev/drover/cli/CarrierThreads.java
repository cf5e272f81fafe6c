package dev.drover.cli;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Java starts the threads that carry virtual ones on first need, when the machine may have no more to give. */
final class CarrierThreads {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private CarrierThreads() {}

    /** Has all of them run at once. They then stay for as long as any has work now and then. */
    static void start() {
        AtomicInteger missing = new AtomicInteger(Runtime.getRuntime().availableProcessors());
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (int i = missing.get(); i > 0; i--) {
            Thread.startVirtualThread(() -> {
                missing.decrementAndGet();
                while (missing.get() > 0 && deadline - System.nanoTime() > 0) {
                    Thread.onSpinWait();
                }
            });
        }
    }
}
