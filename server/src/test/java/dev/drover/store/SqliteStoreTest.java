package dev.drover.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Empty;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.state.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteStoreTest {
    @TempDir
    Path folder;

    private static Store.Write row(String key) {
        return new Store.Write("t", key, Receipt.newBuilder().setRequestId(key).build());
    }

    private static Set<String> keys(Store store) {
        Set<String> keys = new HashSet<>();
        store.load("t", (key, _) -> keys.add(key));
        return keys;
    }

    @Test
    void commitsSurviveReopeningEvenAtAnAwkwardPath() throws IOException {
        Path file = Files.createDirectory(folder.resolve("a b?c=1#é%")).resolve("db");
        try (Store store = new SqliteStore(file)) {
            store.commit(
                    List.of(row("one"), row("two"), new Store.Write("other", "three", Empty.getDefaultInstance())));
            store.commit(List.of(new Store.Write("t", "one", null)));
        }
        assertThat(file).exists();
        try (Store store = new SqliteStore(file)) {
            assertThat(keys(store)).containsExactly("two");
        }
    }

    @Test
    void aServerThatLostTheStoreCanNoLongerWrite() {
        try (Store first = new SqliteStore(folder.resolve("db"));
                Store second = new SqliteStore(folder.resolve("db"))) {
            assertThatThrownBy(() -> first.commit(List.of(row("stale")))).hasMessageContaining("another server");
            second.commit(List.of(row("fresh")));
            assertThat(keys(second)).containsExactly("fresh");
        }
    }

    @Test
    void aDatabaseFromANewerVersionIsRefused() throws SQLException {
        new SqliteStore(folder.resolve("db")).close();
        try (var connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("db"));
                var statement = connection.createStatement()) {
            statement.execute(
                    "INSERT INTO flyway_schema_history (installed_rank, version, description, type, script, installed_by,"
                            + " execution_time, success) VALUES (99, '99', 'later', 'SQL', 'V99__later.sql',"
                            + " '', 0, 1)");
        }
        assertThatThrownBy(() -> new SqliteStore(folder.resolve("db")))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("newer Drover");
    }
}
