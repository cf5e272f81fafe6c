package dev.drover.health;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Adds up the time for which the server itself stood still, as in a long pause or under SIGSTOP. */
final class Lag {
    static final Duration BEAT = Duration.ofMillis(100);

    private final LongSupplier nanos;
    private long lastBeat;
    private long total;

    Lag(LongSupplier nanos) {
        this.nanos = nanos;
        lastBeat = nanos.getAsLong();
    }

    /** To be called every {@link #BEAT}. */
    synchronized void beat() {
        total = total().toNanos();
        lastBeat = nanos.getAsLong();
    }

    /** Includes a beat that is overdue right now, since after a pause a probe may run before the beat does. */
    synchronized Duration total() {
        return Duration.ofNanos(total + Math.max(0, nanos.getAsLong() - lastBeat - 2 * BEAT.toNanos()));
    }
}
