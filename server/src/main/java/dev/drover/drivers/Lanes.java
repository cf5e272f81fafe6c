package dev.drover.drivers;

import static java.util.Objects.requireNonNullElse;

import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Runs each instance's steps in order, and different instances' at the same time. */
public final class Lanes {
    private final Map<Long, CompletableFuture<?>> last = new ConcurrentHashMap<>();
    private final Executor threads;
    private final DriverContext context;

    public Lanes(Executor threads, DriverContext context) {
        this.context = context;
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
                    } catch (RejectedExecutionException _) {
                        // The driver is closing, and the next one is given the call again.
                    } catch (RuntimeException e) {
                        context.report(run.zone(), new ZoneReport.Fault("Driving an instance", run.path() + ": " + e));
                    } finally {
                        last.remove(run.id(), done);
                        done.complete(null);
                    }
                },
                threads);
    }
}
