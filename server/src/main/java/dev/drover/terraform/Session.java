package dev.drover.terraform;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Paths;
import io.grpc.Context;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One launch's settings, and its connection, which is opened only when a call needs the server. */
final class Session implements AutoCloseable {
    private static final ScheduledExecutorService DEADLINES = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().factory());

    private final Map<String, String> environment;
    private final Context.CancellableContext calls = Context.ROOT.withCancellation();
    private volatile Value settings = Missing.NULL;
    private @Nullable Connection connection;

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
                    ? new Value.Text(zone.replaceFirst("-[^-]*$", ""))
                    : setting("zone");
        }
        return name.equals("project") ? new Value.Text(Paths.DEFAULT_PROJECT) : Missing.NULL;
    }

    synchronized Connection connection() {
        if (connection == null) {
            if (setting("endpoint").isUnknown() || setting("token").isUnknown()) {
                throw new ClientException(
                        "The provider's endpoint or token is not known yet. Apply what it depends on first,"
                                + " with -target.");
            }
            connection = new Connection(Target.find(
                    setting("endpoint").textOrEmpty(), setting("token").textOrEmpty(), DataDir.standard(environment)));
        }
        return connection;
    }

    /**
     * The id of the server's store, as Terraform's private state.
     *
     * @param stored the private state so far, which must name the same store: in any other, the resource would look
     * deleted
     */
    ByteString storeMark(ByteString stored) {
        String id = connection().info().getStoreId();
        // JSON, since Terraform's tools expect private state to be that.
        ByteString mark = ByteString.copyFromUtf8("{\"store\":\"" + id + "\"}");
        if (!stored.isEmpty() && !stored.equals(mark)) {
            throw new ClientException("This state was made on another Drover server than the one at "
                    + connection().target()
                    + ". Point the provider at that server (`eval \"$(drover env --data-dir DIR)\"`). If it is gone for good,"
                    + " forget the resource with `terraform state rm`.");
        }
        return mark;
    }

    /** Runs calls that end at a deadline, or when Terraform is interrupted. */
    <T> T within(Duration timeout, Supplier<T> work) {
        try (Context.CancellableContext limited =
                calls.withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS, DEADLINES)) {
            Context outer = limited.attach();
            try {
                return work.get();
            } finally {
                limited.detach(outer);
            }
        }
    }

    void interrupt() {
        calls.cancel(null);
    }

    @Override
    public synchronized void close() {
        interrupt();
        if (connection != null) {
            connection.close();
        }
    }
}
