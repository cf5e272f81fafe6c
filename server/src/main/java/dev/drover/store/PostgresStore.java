package dev.drover.store;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Store;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One leader's term in PostgreSQL. A statement that loses its connection is repeated for as long as the lease holds. */
final class PostgresStore implements Store {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresStore.class);
    private static final Duration LONGEST_STATEMENT = Duration.ofSeconds(30);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    /** A firewall may have dropped an idle connection in silence, which a statement would take long to find out. */
    private static final Duration CHECK_AFTER_IDLE = Duration.ofSeconds(5);

    /** A broken connection, a database that is shutting down or has become a standby, too many connections, a deadlock. */
    private static final Pattern PASSING_STATES = Pattern.compile("08...|57P..|25006|53300|40...");

    /**
     * The lock keeps the epoch, which is a key, from changing until the commit; a renewal passes it. A commit is made only
     * after its predecessor or after itself.
     */
    private static final String COMMIT = """
            WITH lease AS (SELECT 1 FROM leader WHERE epoch = ? FOR KEY SHARE),
            fence AS (UPDATE last_commit SET number = ? WHERE number IN (?, ?) AND EXISTS (SELECT FROM lease) RETURNING 1),
            writes AS (SELECT * FROM unnest(?::text[], ?::text[], ?::bytea[]) AS w(kind, key, body) WHERE EXISTS (SELECT FROM fence)),
            removed AS (DELETE FROM records r USING writes w WHERE w.body IS NULL AND r.kind = w.kind AND r.key = w.key),
            put AS (INSERT INTO records SELECT * FROM writes WHERE body IS NOT NULL ON CONFLICT (kind, key) DO UPDATE SET body = excluded.body)
            SELECT FROM fence""";

    private interface Work {
        void run(Connection connection) throws SQLException;
    }

    private final PostgresDatabase database;
    private final long epoch;
    private final Faults faults;
    private final PostgresLease lease;
    private volatile @Nullable Connection connection;
    private long usedAtNanos;
    private long lastCommit;

    /** @param askedAtNanos when the lease was asked for, which is before it began */
    PostgresStore(PostgresDatabase database, long epoch, long askedAtNanos, Faults faults) {
        this.database = database;
        this.epoch = epoch;
        this.faults = faults;
        lastCommit = database.lastCommit();
        // A commit may be waiting for a database that no longer answers.
        lease = new PostgresLease(database, epoch, askedAtNanos, faults, this::disconnect);
    }

    private Connection connected() throws SQLException {
        Connection open = connection;
        if (open == null || (System.nanoTime() - usedAtNanos > CHECK_AFTER_IDLE.toNanos() && !open.isValid(1))) {
            disconnect();
            open = database.connect(LONGEST_STATEMENT);
            connection = open;
        }
        return open;
    }

    private void disconnect() {
        Connection open = connection;
        connection = null;
        try {
            if (open != null) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("The connection could not be ended", e);
        }
    }

    /** The term ends if it stays unknown whether the work was done, since only loading again would show that. */
    private void persist(Work work) {
        long began = System.nanoTime();
        for (int failures = 0; ; failures++) {
            try {
                work.run(connected());
                usedAtNanos = System.nanoTime();
                return;
            } catch (SQLException e) {
                boolean passing = PASSING_STATES
                        .matcher(requireNonNullElse(e.getSQLState(), "08000"))
                        .matches();
                if (!passing && failures == 0) {
                    throw database.failure(e);
                }
                disconnect();
                if (!passing || !lease.isHeld() || System.nanoTime() - began > LONGEST_STATEMENT.toNanos()) {
                    lease.end();
                    throw database.failure(e);
                }
                // The first is expected of a connection that has been idle.
                if (failures > 0) {
                    faults.record("Using the database", "", database.failure(e));
                    Uninterruptibles.sleepUninterruptibly(RETRY_PAUSE);
                }
            }
        }
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public boolean isHeld() {
        return lease.isHeld();
    }

    @Override
    public void load(String table, BiConsumer<String, byte[]> row) {
        persist(open -> Records.load(open, table, row));
    }

    @Override
    public void commit(List<Write> writes) {
        persist(open -> commit(open, writes));
        lastCommit++;
    }

    private void commit(Connection open, List<Write> writes) throws SQLException {
        try (PreparedStatement commit = open.prepareStatement(COMMIT)) {
            commit.setLong(1, epoch);
            commit.setLong(2, lastCommit + 1);
            commit.setLong(3, lastCommit);
            commit.setLong(4, lastCommit + 1);
            commit.setObject(5, writes.stream().map(Write::table).toArray(String[]::new));
            commit.setObject(6, writes.stream().map(Write::key).toArray(String[]::new));
            commit.setObject(
                    7,
                    writes.stream()
                            .map(write ->
                                    write.value() == null ? null : write.value().toByteArray())
                            .toArray(byte[][]::new));
            try (ResultSet fence = commit.executeQuery()) {
                if (!fence.next()) {
                    lease.end();
                    throw new SQLException("another server has taken it over, or it has lost commits");
                }
            }
        }
    }

    @Override
    public void close() {
        lease.close();
    }
}
