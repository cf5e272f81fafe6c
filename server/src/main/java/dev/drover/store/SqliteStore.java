package dev.drover.store;

import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A store in one SQLite file, synced to disk at each commit. */
public final class SqliteStore implements Store {
    private static final int BUSY_TIMEOUT_MILLIS = 2000;

    /** With the defaults, a large commit spills pages to the log and then copies each to the database at once. */
    private static final int CACHE_KIB = 256 << 10;

    private static final int LOG_PAGES_BEFORE_CHECKPOINT = 16_000;

    private final Path file;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final Connection connection;
    private final long epoch;

    public SqliteStore(Path file) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setGetGeneratedKeys(false);
        config.setCacheSize(-CACHE_KIB);
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        Migrations.apply(source, "sqlite", file.toString());
        try {
            connection = source.getConnection();
            try (PreparedStatement pragma =
                    connection.prepareStatement("PRAGMA wal_autocheckpoint = " + LOG_PAGES_BEFORE_CHECKPOINT)) {
                pragma.execute();
            }
            try (PreparedStatement claim = connection.prepareStatement(
                            "UPDATE leader SET epoch = max(epoch + 1, unixepoch() * 1000) RETURNING epoch");
                    ResultSet claimed = claim.executeQuery()) {
                epoch = claimed.getLong(1);
            }
        } catch (SQLException e) {
            throw new StoreException("The database " + file + " cannot be opened: " + e.getMessage(), e);
        }
    }

    /** Writes what the database holds at one instant to an empty file, while a server may be using it. */
    public static void backUp(Path file, Path target) {
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        try (Connection source = config.createConnection("jdbc:sqlite:" + file.toUri());
                PreparedStatement copy = source.prepareStatement("VACUUM INTO ?")) {
            copy.setString(1, target.toString());
            copy.execute();
        } catch (SQLException e) {
            throw new StoreException("The database " + file + " cannot be copied: " + e.getMessage(), e);
        }
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public void load(String table, BiConsumer<String, byte[]> row) {
        try {
            Records.load(connection, table, row);
        } catch (SQLException e) {
            throw new StoreException("The database " + file + " cannot be read: " + e.getMessage(), e);
        }
    }

    @Override
    public void commit(List<Write> writes) {
        // Explicit statements, because SQLite rolls back by itself on a full disk and the driver then loses track.
        try {
            execute("BEGIN IMMEDIATE");
            checkStillLeader();
            write(writes);
            execute("COMMIT");
        } catch (SQLException e) {
            recover(e);
            throw new StoreException("The database " + file + " cannot be written: " + e.getMessage(), e);
        }
    }

    /** The driver cannot use a statement again once it has failed, and each step here may fail as that did. */
    private void recover(SQLException failure) {
        for (PreparedStatement statement : statements.values()) {
            try {
                statement.close();
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
        }
        statements.clear();
        try (PreparedStatement rollback = connection.prepareStatement("ROLLBACK")) {
            rollback.execute();
        } catch (SQLException alreadyRolledBack) {
            failure.addSuppressed(alreadyRolledBack);
        }
        // It may be the log that has filled the disk.
        try (PreparedStatement checkpoint = connection.prepareStatement("PRAGMA wal_checkpoint(RESTART)")) {
            checkpoint.execute();
        } catch (SQLException e) {
            failure.addSuppressed(e);
        }
    }

    private void checkStillLeader() throws SQLException {
        try (ResultSet leader = prepared("SELECT epoch FROM leader").executeQuery()) {
            if (leader.getLong(1) != epoch) {
                throw new SQLException("another server has taken it over");
            }
        }
    }

    private void write(List<Write> writes) throws SQLException {
        PreparedStatement put =
                prepared("INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body");
        PreparedStatement delete = prepared("DELETE FROM records WHERE kind = ? AND key = ?");
        for (Write write : writes) {
            PreparedStatement statement = write.value() == null ? delete : put;
            statement.setString(1, write.table());
            statement.setString(2, write.key());
            if (write.value() != null) {
                statement.setBytes(3, write.value().toByteArray());
            }
            statement.addBatch();
        }
        put.executeBatch();
        delete.executeBatch();
    }

    private void execute(String sql) throws SQLException {
        prepared(sql).execute();
    }

    private PreparedStatement prepared(String sql) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        return statement;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new StoreException("The database " + file + " cannot be closed: " + e.getMessage(), e);
        }
    }
}
