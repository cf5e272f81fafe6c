package dev.drover.store;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Keeps free pages inside the database, and its log at a useful length, so that commits go on when the disk is full. A spare
 * file would not do: whatever has filled the disk would take the space as soon as it was released.
 */
final class SqliteReserve {
    static final long LEAST_BYTES = 4 << 20;
    private static final long MOST_BYTES = 64 << 20;
    private static final long PAGE_BYTES = 4096;
    private static final long NEARLY_FULL_BYTES = 1 << 20;

    private final Path file;
    private final Connection connection;
    private final File disk;

    SqliteReserve(Path file, Connection connection) {
        this.file = file;
        this.connection = connection;
        disk = file.toFile();
    }

    static boolean isNearlyFull(Path file) {
        return Files.exists(file) && file.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
    }

    Optional<String> shortage() {
        return isNearlyFull(file)
                ? Optional.of(
                        "The disk that holds " + file
                                + " is full, so nothing can be created or enlarged. Free some space, or delete or shrink the group that fills it.")
                : Optional.empty();
    }

    /** Call it between transactions. It grows with the database, so that a growing one is seldom held up. */
    void topUp() {
        long wanted = Math.clamp(disk.length() / 8, LEAST_BYTES, MOST_BYTES);
        try (Statement statement = connection.createStatement()) {
            long free;
            try (ResultSet pages = statement.executeQuery("PRAGMA freelist_count")) {
                free = pages.getLong(1) * PAGE_BYTES;
            }
            boolean isLow =
                    free < wanted / 2 || SqliteIntegrity.log(file).toFile().length() < LEAST_BYTES;
            if (isLow && disk.getUsableSpace() > 2 * wanted + NEARLY_FULL_BYTES) {
                // Two transactions, or SQLite would never write the pages. A crash between them leaves a row for the
                // next time.
                statement.execute("INSERT INTO reserve VALUES (zeroblob(" + wanted + "))");
                statement.execute("DELETE FROM reserve");
                statement.execute("PRAGMA wal_checkpoint(PASSIVE)");
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(SqliteReserve.class)
                    .info("The store's reserve cannot be topped up: {}", e.getMessage());
        }
    }
}
