package dev.drover.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.BiConsumer;

/** The table that both databases have. */
final class Records {
    private Records() {}

    static void load(Connection connection, String table, BiConsumer<String, byte[]> row) throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("SELECT key, body FROM records WHERE kind = ?")) {
            select.setString(1, table);
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    row.accept(rows.getString(1), rows.getBytes(2));
                }
            }
        }
    }
}
