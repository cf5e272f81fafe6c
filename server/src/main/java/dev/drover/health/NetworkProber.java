package dev.drover.health;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.Target;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Prober;
import dev.drover.v1.Health;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Probes each instance on a thread of its own. A simulated instance has no address: it is healthy, and never dialled.
 */
public final class NetworkProber implements Prober {

    /**
     * Lets a probe send the check's own Host header, and close its connection: an old one may outlive a hung listener. The
     * JDK reads the setting once, so a server calls this before it makes any HTTP request, whether or not it leads.
     *
     * @throws IllegalArgumentException if it is too late
     */
    public static void allowProbeHeaders() {
        System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host,connection");
        var _ = HttpRequest.newBuilder().header("Connection", "close");
    }

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Lag lag = new Lag(System::nanoTime);
    private final Faults faults;
    private @Nullable Probes probes;

    public NetworkProber(Faults faults) {
        this.faults = faults;
    }

    @Override
    public Runnable watch(Target target, Consumer<Health.State> onChange) {
        if (target.endpoint().getPort() == 0) {
            onChange.accept(Health.State.HEALTHY);
            return () -> {};
        }
        Probes ready = probes();
        Future<?> probing = threads.submit(() -> probeForever(ready, target, onChange));
        return () -> probing.cancel(true);
    }

    /** Made on first use, so that a server with nothing to probe has no threads for it. */
    private synchronized Probes probes() {
        if (probes == null) {
            probes = new Probes();
            lag.beat();
            var _ = threads.submit(this::beatForever);
        }
        return probes;
    }

    private Void beatForever() throws InterruptedException {
        while (true) {
            Thread.sleep(Lag.BEAT);
            lag.beat();
        }
    }

    private Void probeForever(Probes probes, Target target, Consumer<Health.State> onChange)
            throws InterruptedException {
        Tally tally = new Tally(target.check());
        while (true) {
            long began = System.nanoTime();
            Duration lagBefore = lag.total();
            probe(probes, target)
                    .flatMap(result -> tally.count(result, lag.total().minus(lagBefore)))
                    .ifPresent(onChange);
            Thread.sleep(
                    Duration.ofSeconds(target.check().getCheckIntervalSec()).minusNanos(System.nanoTime() - began));
        }
    }

    /** Empty if the fault is the server's own, which must never get an instance repaired. */
    private Optional<Health.State> probe(Probes probes, Target target) throws InterruptedException {
        try {
            Callable<Boolean> probe = () -> probes.passes(target);
            boolean passed = threads.invokeAny(List.of(probe), target.check().getTimeoutSec(), TimeUnit.SECONDS);
            return Optional.of(passed ? Health.State.HEALTHY : Health.State.UNHEALTHY);
        } catch (TimeoutException _) {
            return Optional.of(Health.State.TIMEOUT);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException) {
                return Optional.of(Health.State.TIMEOUT);
            }
            faults.record("Checking health", target.check().getPath(), requireNonNullElse(e.getCause(), e));
            return Optional.empty();
        }
    }

    @Override
    public synchronized void close() {
        threads.shutdownNow();
        if (probes != null) {
            probes.close();
        }
    }
}
