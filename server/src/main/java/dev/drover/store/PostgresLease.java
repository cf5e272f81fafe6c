package dev.drover.store;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.StoreException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One leader's right to write, which a thread keeps renewed. When the database does not answer in time the lease is in
 * doubt, and the leader waits. It goes on if a renewal then shows that no other server has taken over.
 */
final class PostgresLease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresLease.class);
    private static final Duration RENEWAL_INTERVAL = Duration.ofMillis(500);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** The margin allows for clocks that run at different rates, and for a driver call that is already on its way. */
    private static final Duration CERTAIN = PostgresDatabase.LEASE.minusMillis(500);

    /** Requests wait while it is in doubt, so after this they are better refused. */
    private static final Duration GIVEN_UP = Duration.ofSeconds(8);

    private final PostgresDatabase database;
    private final long epoch;
    private final Faults faults;
    private final Runnable onEnd;
    private volatile long renewedAtNanos;
    private volatile boolean ended;

    /** @param askedAtNanos when the lease was asked for, which is before it began */
    PostgresLease(PostgresDatabase database, long epoch, long askedAtNanos, Faults faults, Runnable onEnd) {
        this.database = database;
        this.epoch = epoch;
        this.faults = faults;
        this.onEnd = onEnd;
        renewedAtNanos = askedAtNanos;
        Thread.ofPlatform().name("lease").daemon().start(this::keepRenewed);
    }

    private Duration age() {
        return Duration.ofNanos(System.nanoTime() - renewedAtNanos);
    }

    private void keepRenewed() {
        while (true) {
            Uninterruptibles.sleepUninterruptibly(Comparators.max(RETRY_PAUSE, RENEWAL_INTERVAL.minus(age())));
            if (!renew()) {
                end();
                return;
            }
        }
    }

    /** Returns whether it may still be held. It takes the database's lock, so that no renewal follows its release. */
    private boolean renew() {
        long asked = System.nanoTime();
        try {
            synchronized (database) {
                if (ended || age().compareTo(GIVEN_UP) > 0 || !database.extend(epoch, PostgresDatabase.LEASE)) {
                    return false;
                }
            }
        } catch (StoreException e) {
            faults.record("Renewing the lease", "", e);
            return true;
        }
        synchronized (this) {
            renewedAtNanos = asked;
            notifyAll();
        }
        return true;
    }

    /** Blocks while it is in doubt. */
    boolean isHeld() {
        if (age().compareTo(CERTAIN) > 0 && !awaitRenewal()) {
            end();
        }
        return !ended;
    }

    private synchronized boolean awaitRenewal() {
        boolean interrupted = false;
        while (!ended && age().compareTo(CERTAIN) > 0 && age().compareTo(GIVEN_UP) < 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, GIVEN_UP.minus(age()).toNanos());
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return age().compareTo(GIVEN_UP) < 0;
    }

    void end() {
        synchronized (this) {
            ended = true;
            notifyAll();
        }
        onEnd.run();
    }

    /** Gives it up, so that another server need not wait for it to run out. */
    @Override
    public void close() {
        end();
        try {
            if (age().compareTo(PostgresDatabase.LEASE) < 0) {
                database.extend(epoch, Duration.ZERO);
            }
        } catch (StoreException e) {
            LOG.debug("The lease is left to run out", e);
        }
    }
}
