package dev.drover.terraform;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Paths;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One launch's settings, and its connection, which is opened only when a call needs the server. */
final class Session implements AutoCloseable {
    static final Duration READ_TIMEOUT = Duration.ofMinutes(1);

    private static final ScheduledExecutorService DEADLINES = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().factory());

    /** How long calls wait for a server that has answered before, and for one that has not. */
    private static final Duration RESTART_PATIENCE = Duration.ofSeconds(60);

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    private static final Duration WRITE_GRACE = Duration.ofSeconds(5);

    private final Map<String, String> environment;
    private final Context.CancellableContext calls = Context.ROOT.withCancellation();
    private final Context.CancellableContext writes = Context.ROOT.withCancellation();
    private final Set<String> plannedPlaces = ConcurrentHashMap.newKeySet();
    private volatile Value settings = Missing.NULL;
    private @Nullable Connection connection;
    private boolean hasAnswered;

    /** Shared by all calls, so that a thousand resources do not each wait in turn. */
    private OptionalLong lostAtNanos = OptionalLong.empty();

    Session(Map<String, String> environment) {
        this.environment = environment;
    }

    void configure(Value settings) {
        this.settings = settings;
    }

    /** From the provider block, or else the environment. Null if neither has it. */
    private Value setting(String name) {
        Value written = settings.get(name);
        if (written.isUnknown() || !written.textOrEmpty().isEmpty()) {
            return written;
        }
        String inherited = environment.getOrDefault("DROVER_" + Ascii.toUpperCase(name), "");
        return inherited.isEmpty() ? Missing.NULL : new Value.Text(inherited);
    }

    /** The provider's project, region or zone, for a resource that names none. */
    Value location(String name) {
        Value value = setting(name);
        if (!value.isNull()) {
            return value;
        }
        if (name.equals("region")) {
            return setting("zone") instanceof Value.Text(String zone)
                    ? new Value.Text(Paths.regionOf(zone))
                    : setting("zone");
        }
        return name.equals("project") ? new Value.Text(Paths.DEFAULT_PROJECT) : Missing.NULL;
    }

    static Complaint missing(String location) {
        return Complaint.error(
                "Missing " + location,
                "Set %s here or in the provider block, or set DROVER_%s."
                        .formatted(location, Ascii.toUpperCase(location)));
    }

    void notePlanned(String zone, String region) {
        plannedPlaces.addAll(List.of(zone, region));
    }

    /** The zones and regions that this plan has so far. */
    Set<String> plannedPlaces() {
        return plannedPlaces;
    }

    /** Runs work, again if the server is lost meanwhile, until a deadline or until Terraform is interrupted. */
    <T> T call(Duration timeout, Function<Connection, T> work) {
        return run(calls, timeout, work);
    }

    /** The same, but it outlasts an interruption a little, so that Terraform learns of what it has made. */
    <T> T write(Duration timeout, Function<Connection, T> work) {
        return run(writes, timeout, work);
    }

    private <T> T run(Context parent, Duration timeout, Function<Connection, T> work) {
        if (setting("endpoint").isUnknown()
                || setting("token").isUnknown()
                || setting("ca_file").isUnknown()) {
            throw new ClientException(
                    "The provider's endpoint, token or ca_file is not known yet. Apply what it depends on first, with -target.");
        }
        try (Context.CancellableContext limited =
                parent.withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS, DEADLINES)) {
            Context outer = limited.attach();
            try {
                return retrying(work);
            } finally {
                limited.detach(outer);
            }
        }
    }

    private <T> T retrying(Function<Connection, T> work) {
        while (true) {
            Connection server = null;
            try {
                server = connection();
                var _ = server.info();
                noteAnswer(server);
                return work.apply(server);
            } catch (ClientException e) {
                if (server != null || !mayRetry(null)) {
                    throw e;
                }
            } catch (StatusRuntimeException e) {
                if (!Connection.isLost(e) || !mayRetry(server)) {
                    throw requireNonNull(server).explained(e);
                }
            }
            com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly(RETRY_PAUSE);
        }
    }

    private synchronized Connection connection() {
        if (connection == null) {
            connection = new Connection(new Target(
                            setting("endpoint").textOrEmpty(), setting("token").textOrEmpty(), caFile())
                    .completed(DataDir.standard(environment)));
        }
        return connection;
    }

    /** A relative path is Terraform's, not the host's. */
    private String caFile() {
        String file = setting("ca_file").textOrEmpty();
        return file.isEmpty()
                ? ""
                : Path.of(environment.getOrDefault("PWD", "")).resolve(file).toString();
    }

    private synchronized void noteAnswer(Connection server) {
        if (server.equals(connection)) {
            hasAnswered = true;
            lostAtNanos = OptionalLong.empty();
        }
    }

    /** Drops the connection, since a local server may come back on another port. */
    private synchronized boolean mayRetry(@Nullable Connection lost) {
        if (Context.current().isCancelled()) {
            return false;
        }
        if (lost != null && lost.equals(connection)) {
            lost.close();
            connection = null;
        }
        long since = lostAtNanos.orElse(System.nanoTime());
        lostAtNanos = OptionalLong.of(since);
        return System.nanoTime() - since < (hasAnswered ? RESTART_PATIENCE : FIRST_PATIENCE).toNanos();
    }

    void interrupt() {
        calls.cancel(null);
        var _ = DEADLINES.schedule(() -> writes.cancel(null), WRITE_GRACE.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        calls.cancel(null);
        writes.cancel(null);
        if (connection != null) {
            connection.close();
        }
    }
}
