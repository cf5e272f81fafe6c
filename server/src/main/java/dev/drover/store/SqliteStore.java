package dev.drover.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** A store in one SQLite file, synced to disk at each commit. */
public final class SqliteStore implements Store {
    private static final int BUSY_TIMEOUT_MILLIS = 2000;

    /** With the defaults, a large commit spills pages to the log and then copies each to the database at once. */
    private static final int CACHE_KIB = 256 << 10;

    private static final int LOG_PAGES_BEFORE_CHECKPOINT = 16_000;

    static {
        SqliteLibrary.locate();
    }

    private final Path file;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final Connection connection;
    private final long epoch;
    private final SqliteIntegrity integrity;
    private final SqliteReserve reserve;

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
        try {
            SqliteIntegrity.checkBeforeOpening(file);
            // First, since the log's space is given up whenever the last connection closes.
            connection = source.getConnection();
        } catch (SQLException | IOException e) {
            throw cannotOpen(file, e);
        }
        try {
            execute("SELECT 1 FROM sqlite_schema WHERE 0");
            Migrations.apply(source, "sqlite", file.toString());
            try (PreparedStatement pragma =
                    connection.prepareStatement("PRAGMA wal_autocheckpoint = " + LOG_PAGES_BEFORE_CHECKPOINT)) {
                pragma.execute();
            }
            try (PreparedStatement claim = connection.prepareStatement(
                            "UPDATE leader SET epoch = max(epoch + 1, unixepoch() * 1000) RETURNING epoch");
                    ResultSet claimed = claim.executeQuery()) {
                epoch = claimed.getLong(1);
            }
            integrity = new SqliteIntegrity(file);
            reserve = new SqliteReserve(file, connection);
            reserve.topUp();
        } catch (SQLException | IOException | StoreException e) {
            try {
                SqliteLogSpace.closeAndKeep(connection, file);
            } catch (SQLException second) {
                e.addSuppressed(second);
            }
            throw e instanceof StoreException known ? known : cannotOpen(file, e);
        }
    }

    private static StoreException cannotOpen(Path file, Exception why) {
        return new StoreException(
                "The database " + file + " cannot be opened: " + why.getMessage()
                        + (SqliteReserve.isNearlyFull(file) ? ". Its disk is full: free a few megabytes." : ""),
                why);
    }

    /** A store's files, which must be moved or deleted together. */
    public static List<Path> files(Path file) {
        return List.of(
                file, SqliteIntegrity.log(file), SqliteIntegrity.logIndex(file), SqliteIntegrity.countFile(file));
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
            throw new StoreException(
                    "The database " + file + " cannot be copied: " + e.getMessage()
                            + (SqliteIntegrity.isDamage(e) ? ". It is damaged, or no backup: use another." : ""),
                    e);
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
    public Optional<String> shortage() {
        return reserve.shortage();
    }

    @Override
    public void commit(List<Write> writes) {
        try {
            integrity.checkStillThere();
            try {
                transact(writes);
            } catch (SQLiteException e) {
                if (e.getResultCode() != SQLiteErrorCode.SQLITE_FULL
                        && e.getResultCode() != SQLiteErrorCode.SQLITE_IOERR_SHMSIZE) {
                    throw e;
                }
                // The log or its index could not grow, and the log has now been emptied.
                transact(writes);
            }
        } catch (SQLException | IOException | RuntimeException e) {
            throw new StoreException("The database " + file + " cannot be written: " + e.getMessage(), e);
        }
        reserve.topUp();
    }

    /** Explicit statements, because SQLite rolls back by itself on a full disk and the driver then loses track. */
    private void transact(List<Write> writes) throws SQLException {
        try {
            execute("BEGIN IMMEDIATE");
            long count = countCommit();
            write(writes);
            execute("COMMIT");
            integrity.noteCommit(count);
        } catch (SQLException | RuntimeException e) {
            recover(e);
            throw e;
        }
    }

    /** The driver cannot use a statement again once it has failed, and each step here may fail as that did. */
    private void recover(Exception failure) {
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

    private long countCommit() throws SQLException {
        try (ResultSet leader = prepared("UPDATE leader SET commits = commits + 1 RETURNING epoch, commits")
                .executeQuery()) {
            if (leader.getLong(1) != epoch) {
                throw new SQLException("another server has taken it over");
            }
            return leader.getLong(2);
        }
    }

    private void write(List<Write> writes) throws SQLException {
        PreparedStatement put = prepared(
                "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body, checksum = excluded.checksum");
        PreparedStatement delete = prepared("DELETE FROM records WHERE kind = ? AND key = ?");
        for (Write write : writes) {
            PreparedStatement statement = write.value() == null ? delete : put;
            statement.setString(1, write.table());
            statement.setString(2, write.key());
            if (write.value() != null) {
                byte[] body = write.value().toByteArray();
                statement.setBytes(3, body);
                statement.setLong(
                        4,
                        SqliteIntegrity.checksum(
                                write.table().getBytes(UTF_8), write.key().getBytes(UTF_8), body));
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
        try (integrity) {
            SqliteLogSpace.closeAndKeep(connection, file);
        } catch (SQLException | IOException e) {
            throw new StoreException("The database " + file + " cannot be closed: " + e.getMessage(), e);
        }
    }
}
