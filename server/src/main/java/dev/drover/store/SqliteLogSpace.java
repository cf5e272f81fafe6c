package dev.drover.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Keeps the disk space of the log and its index while the database is closed. SQLite deletes both files, and whatever has
 * filled the disk would take their space, so that the database could not be opened again.
 */
final class SqliteLogSpace {
    /** SQLite takes a log for empty unless this much of it is a valid header. */
    private static final int HEADER_BYTES = 32;

    private SqliteLogSpace() {}

    static void closeAndKeep(Connection connection, Path database) throws SQLException {
        List<Path> parts = List.of(SqliteIntegrity.log(database), SqliteIntegrity.logIndex(database));
        parts.forEach(SqliteLogSpace::hold);
        connection.close();
        parts.forEach(SqliteLogSpace::putBack);
    }

    private static Path held(Path part) {
        return Path.of(part + ".held");
    }

    private static void hold(Path part) {
        try {
            Files.deleteIfExists(held(part));
            Files.createLink(held(part), part);
        } catch (IOException e) {
            lost(part, e);
        }
    }

    private static void putBack(Path part) {
        try {
            // SQLite deletes a log only once the database has all of it, and not while a backup reads it.
            if (Files.notExists(part) && Files.exists(held(part))) {
                try (RandomAccessFile file = new RandomAccessFile(held(part).toFile(), "rwd")) {
                    file.setLength(Math.min(file.length(), SqliteReserve.LEAST_BYTES));
                    file.write(new byte[HEADER_BYTES]);
                }
                Files.createLink(part, held(part));
            }
            Files.deleteIfExists(held(part));
        } catch (IOException e) {
            lost(part, e);
        }
    }

    private static void lost(Path part, IOException why) {
        LoggerFactory.getLogger(SqliteLogSpace.class).debug("The space of {} is not kept", part, why);
    }
}
