package dev.drover.store;

import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One leader's term in PostgreSQL. It ends at the first doubt, since only loading again shows what was committed. */
final class PostgresStore implements Store {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresStore.class);
    private static final Duration RENEWAL_INTERVAL = Duration.ofMillis(500);
    private static final Duration LONGEST_STATEMENT = Duration.ofSeconds(30);

    /** Allows for clocks that run at different rates, and for a driver call that is already on its way. */
    private static final Duration MARGIN = Duration.ofMillis(500);

    /** The lock keeps the epoch, which is a key, from changing until the commit; a renewal passes it. */
    private static final String COMMIT = """
            WITH fence AS (SELECT 1 FROM leader WHERE epoch = ? FOR KEY SHARE),
            writes AS (SELECT * FROM unnest(?::text[], ?::text[], ?::bytea[]) AS w(kind, key, body) WHERE EXISTS (SELECT FROM fence)),
            removed AS (DELETE FROM records r USING writes w WHERE w.body IS NULL AND r.kind = w.kind AND r.key = w.key),
            put AS (INSERT INTO records SELECT * FROM writes WHERE body IS NOT NULL ON CONFLICT (kind, key) DO UPDATE SET body = excluded.body)
            SELECT FROM fence""";

    private final PostgresDatabase database;
    private final long epoch;
    private final Connection connection;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile long renewedAtNanos;

    /** @param askedAtNanos when the lease was asked for, which is before it began */
    PostgresStore(PostgresDatabase database, long epoch, long askedAtNanos) {
        this.database = database;
        this.epoch = epoch;
        renewedAtNanos = askedAtNanos;
        try {
            connection = database.connect(LONGEST_STATEMENT);
        } catch (SQLException e) {
            throw database.failure(e);
        }
        Thread.ofPlatform().name("lease").daemon().start(this::renew);
    }

    private void renew() {
        try {
            while (!ended.await(RENEWAL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS) && isHeld()) {
                long asked = System.nanoTime();
                if (!database.extend(epoch, PostgresDatabase.LEASE)) {
                    break;
                }
                renewedAtNanos = asked;
            }
        } catch (StoreException | InterruptedException e) {
            LOG.warn("The lease could not be renewed. {}", e.getMessage());
        }
        ended.countDown();
        // A commit may be waiting for a database that no longer answers.
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("The connection could not be ended", e);
        }
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public boolean isHeld() {
        if (System.nanoTime() - renewedAtNanos
                > PostgresDatabase.LEASE.minus(MARGIN).toNanos()) {
            ended.countDown();
        }
        return ended.getCount() > 0;
    }

    @Override
    public void load(String table, BiConsumer<String, byte[]> row) {
        try {
            Records.load(connection, table, row);
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    @Override
    public void commit(List<Write> writes) {
        try (PreparedStatement commit = connection.prepareStatement(COMMIT)) {
            commit.setLong(1, epoch);
            commit.setObject(2, writes.stream().map(Write::table).toArray(String[]::new));
            commit.setObject(3, writes.stream().map(Write::key).toArray(String[]::new));
            commit.setObject(
                    4,
                    writes.stream()
                            .map(write ->
                                    write.value() == null ? null : write.value().toByteArray())
                            .toArray(byte[][]::new));
            try (ResultSet fence = commit.executeQuery()) {
                if (!fence.next()) {
                    throw new SQLException("another server has taken it over");
                }
            }
        } catch (SQLException e) {
            ended.countDown();
            throw database.failure(e);
        }
    }

    /** Gives the lease up, so that another server need not wait for it. */
    @Override
    public void close() {
        ended.countDown();
        try {
            database.extend(epoch, Duration.ZERO);
        } catch (StoreException e) {
            LOG.debug("The lease is left to run out", e);
        }
    }
}
