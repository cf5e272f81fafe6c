package dev.drover.drivers;

import static java.util.Objects.requireNonNullElse;

import dev.drover.control.ports.Driver;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.LoggerFactory;

/** Runs each instance's steps in order, and different instances' at the same time. */
public final class Lanes {
    private final Map<Long, CompletableFuture<?>> last = new ConcurrentHashMap<>();
    private final Executor threads;

    public Lanes(Executor threads) {
        this.threads = threads;
    }

    public void inOrder(Driver.Run run, Runnable step) {
        CompletableFuture<?> done = new CompletableFuture<>();
        CompletableFuture<?> before =
                requireNonNullElse(last.put(run.id(), done), CompletableFuture.completedFuture(null));
        var _ = before.thenRunAsync(
                () -> {
                    try {
                        step.run();
                    } catch (java.util.concurrent.RejectedExecutionException _) {
                        // The driver is closing, and the next one is given the call again.
                    } catch (RuntimeException e) {
                        LoggerFactory.getLogger(Lanes.class).error("A step for {} failed", run.path(), e);
                    } finally {
                        last.remove(run.id(), done);
                        done.complete(null);
                    }
                },
                threads);
    }
}
