package dev.drover.store;

import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A store in one SQLite file, synced to disk at each commit. */
public final class SqliteStore implements Store {
    private static final int BUSY_TIMEOUT_MILLIS = 2000;

    private final Path file;
    private final Connection connection;
    private final long epoch;

    public SqliteStore(Path file) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setGetGeneratedKeys(false);
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toUri());
        Migrations.apply(source, "sqlite", file.toString());
        try {
            connection = source.getConnection();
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
            try {
                execute("ROLLBACK");
            } catch (SQLException alreadyRolledBack) {
                e.addSuppressed(alreadyRolledBack);
            }
            throw new StoreException("The database " + file + " cannot be written: " + e.getMessage(), e);
        }
    }

    private void checkStillLeader() throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("SELECT epoch FROM leader");
                ResultSet leader = select.executeQuery()) {
            if (leader.getLong(1) != epoch) {
                throw new SQLException("another server has taken it over");
            }
        }
    }

    private void write(List<Write> writes) throws SQLException {
        try (PreparedStatement put = connection.prepareStatement("INSERT OR REPLACE INTO records VALUES (?, ?, ?)");
                PreparedStatement delete =
                        connection.prepareStatement("DELETE FROM records WHERE kind = ? AND key = ?")) {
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
    }

    private void execute(String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.execute();
        }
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
