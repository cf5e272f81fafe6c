package dev.drover.control;

import dev.drover.control.catalog.Workplace;
import dev.drover.control.loop.Actuator;
import dev.drover.v1.Log;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Instances' output. */
public final class InstanceLogs {
    private static final Executor READER = Executors.newVirtualThreadPerTaskExecutor();

    private final Workplace at;
    private final Actuator actuator;

    InstanceLogs(Workplace at, Actuator actuator) {
        this.at = at;
        this.actuator = actuator;
    }

    public CompletableFuture<Log> read(String instance) {
        return at.loop()
                .read(() -> actuator.outputOf(at.fleet().instances.get(instance)))
                .thenApplyAsync(output -> Log.newBuilder().setText(output.get()).build(), READER);
    }
}
