package dev.drover.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import dev.drover.control.ports.StoreException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * Notices a SQLite store that is damaged, cut short, replaced or deleted. SQLite itself drops a damaged log in silence, and
 * goes on writing to a file that has been deleted.
 */
final class SqliteIntegrity implements AutoCloseable {
    private record Part(Path file, Object key) {}

    private final Path file;
    private final RandomAccessFile commitCount;
    private final List<Part> parts = new ArrayList<>();
    private long size;

    /** Call it once the database is open. */
    SqliteIntegrity(Path file) throws IOException {
        this.file = file;
        commitCount = new RandomAccessFile(countFile(file).toFile(), "rw");
        for (Path part : List.of(file, log(file))) {
            parts.add(new Part(
                    part, Files.readAttributes(part, BasicFileAttributes.class).fileKey()));
        }
    }

    static Path log(Path file) {
        return Path.of(file + "-wal");
    }

    static Path logIndex(Path file) {
        return Path.of(file + "-shm");
    }

    static Path countFile(Path file) {
        return Path.of(file + "-commits");
    }

    static long checksum(byte[] kind, byte[] key, byte[] body) {
        CRC32C crc = new CRC32C();
        crc.update(kind);
        crc.update(key);
        crc.update(body);
        return crc.getValue();
    }

    /** Looks without writing, since closing a writable connection would destroy what is left of a damaged log. */
    static void checkBeforeOpening(Path file) throws IOException {
        long acknowledged = Files.exists(countFile(file))
                ? requireNonNullElse(
                        Longs.tryParse(
                                Files.readString(countFile(file), ISO_8859_1).strip()),
                        0L)
                : 0;
        if (Files.notExists(file) && acknowledged == 0 && Files.notExists(log(file))) {
            return;
        }
        if (Files.notExists(file) || Files.size(file) == 0) {
            throw damaged(file, Files.notExists(file) ? "is gone" : "is empty", null);
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        try (Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri());
                Statement statement = connection.createStatement()) {
            String structure = first(statement, "PRAGMA quick_check(1)");
            if (!structure.equals("ok")) {
                throw damaged(file, "is damaged (" + structure.replace('\n', ' ') + ")", null);
            }
            boolean counts = first(statement, "SELECT count(*) FROM pragma_table_info('leader') WHERE name = 'commits'")
                    .equals("1");
            long found = counts ? Long.parseLong(first(statement, "SELECT commits FROM leader")) : 0;
            if (found < acknowledged) {
                throw new StoreException(
                        "The database %s has only %d of its %d commits: it is damaged, or an older copy has replaced it. No instance was touched. Restore a backup with `drover database restore FILE`, or accept the loss with `drover database restore %s`."
                                .formatted(file, found, acknowledged, file),
                        null);
            }
            if (counts) {
                checkRows(file, statement);
            }
        } catch (SQLException e) {
            if (isDamage(e)) {
                throw damaged(file, "is damaged (" + e.getMessage() + ")", e);
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    static boolean isDamage(SQLException failure) {
        return Set.of(SQLiteErrorCode.SQLITE_CORRUPT.code, SQLiteErrorCode.SQLITE_NOTADB.code)
                .contains(failure.getErrorCode());
    }

    private static String first(Statement statement, String query) throws SQLException {
        try (ResultSet row = statement.executeQuery(query)) {
            return row.getString(1);
        }
    }

    private static void checkRows(Path file, Statement statement) throws SQLException {
        try (ResultSet rows =
                statement.executeQuery("SELECT kind, key, body, checksum FROM records WHERE checksum IS NOT NULL")) {
            while (rows.next()) {
                if (checksum(rows.getBytes(1), rows.getBytes(2), rows.getBytes(3)) != rows.getLong(4)) {
                    throw damaged(file, "is damaged (the row '" + rows.getString(2) + "' fails its checksum)", null);
                }
            }
        }
    }

    private static StoreException damaged(Path file, String how, @Nullable Throwable cause) {
        return new StoreException(
                "The database " + file + " " + how
                        + ". No instance was touched. Restore a backup with `drover database restore FILE`. If you have none, move the folder "
                        + file.getParent() + " away and delete the file store-id beside it, to begin a new store.",
                cause);
    }

    /** Call it before each commit. */
    void checkStillThere() throws IOException {
        for (Part part : parts) {
            BasicFileAttributes now =
                    Files.exists(part.file()) ? Files.readAttributes(part.file(), BasicFileAttributes.class) : null;
            boolean isMain = part.file().equals(file);
            if (now == null || !now.fileKey().equals(part.key()) || (isMain && now.size() < size)) {
                throw new IOException(
                        part.file().getFileName()
                                + " was deleted, replaced or cut short under the running server. Stop the server, and restore a backup with `drover database restore FILE`");
            }
            size = isMain ? now.size() : size;
        }
    }

    /** Not synced: after a power cut the count may be too low, which is harmless, but never too high. */
    void noteCommit(long count) {
        try {
            commitCount.seek(0);
            commitCount.write((Strings.padEnd(Long.toString(count), 19, ' ') + "\n").getBytes(ISO_8859_1));
        } catch (IOException e) {
            LoggerFactory.getLogger(SqliteIntegrity.class).debug("The count of commits stays too low", e);
        }
    }

    @Override
    public void close() throws IOException {
        commitCount.close();
    }
}
