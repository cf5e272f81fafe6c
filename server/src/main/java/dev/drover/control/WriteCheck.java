package dev.drover.control;

import com.google.protobuf.Empty;
import dev.drover.control.access.Caller;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Table;
import dev.drover.state.WriteProbe;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Finds out whether the store takes writes, by making one. Anyone may ask, so one answer serves all for a second. */
public final class WriteCheck {
    private static final String KEY = "server";
    private static final long REUSE_NANOS = Duration.ofSeconds(1).toNanos();

    private final Workplace at;
    private final LongSupplier elapsedNanos;
    private @Nullable CompletableFuture<Empty> latest;
    private long begunAtNanos;

    WriteCheck(Workplace at, LongSupplier elapsedNanos) {
        this.at = at;
        this.elapsedNanos = elapsedNanos;
    }

    public synchronized CompletableFuture<Empty> check() {
        if (latest == null || (latest.isDone() && elapsedNanos.getAsLong() - begunAtNanos >= REUSE_NANOS)) {
            begunAtNanos = elapsedNanos.getAsLong();
            latest = Caller.SERVER.call(() -> at.loop().change(this::write, Empty::getDefaultInstance));
        }
        return latest.copy();
    }

    private void write() {
        at.loop().requireRoomInStore();
        Table<WriteProbe> probes = at.fleet().writeProbes;
        long count = probes.has(KEY) ? probes.get(KEY).getCount() : 0;
        probes.put(KEY, WriteProbe.newBuilder().setCount(count + 1).build());
    }
}
