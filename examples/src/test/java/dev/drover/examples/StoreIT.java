package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Empty;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.state.Receipt;
import dev.drover.store.PostgresDatabase;
import dev.drover.store.SqliteStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do, tried on each. */
class StoreIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private String url;
    private Supplier<Store> open;

    private void prepare(String kind) throws IOException {
        if (kind.equals("sqlite")) {
            Path file =
                    Files.createDirectory(sandbox.home.resolve("a b?c=1#é%")).resolve("db");
            url = "jdbc:sqlite:" + file.toUri();
            open = () -> new SqliteStore(file);
        } else {
            url = new Postgres(sandbox).url;
            open = () -> ((PostgresDatabase.Leading) new PostgresDatabase(url, new Faults(InstantSource.system()))
                            .stand(new PostgresDatabase.Address("", "")))
                    .store();
        }
    }

    private static Store.Write row(String key, String text) {
        return new Store.Write("t", key, Receipt.newBuilder().setRequestId(text).build());
    }

    private static Map<String, Integer> sizes(Store store) {
        Map<String, Integer> sizes = new HashMap<>();
        store.load("t", (key, body) -> sizes.put(key, body.length));
        return sizes;
    }

    private void sql(String text) throws SQLException {
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            statement.execute(text);
        }
    }

    @Test
    void aCommitCanBeRepeatedButNotMadeOutOfTurn() throws Exception {
        prepare("postgresql");
        try (Store store = open.get()) {
            // As if its first try had been made, and only the reply lost.
            sql("UPDATE last_commit SET number = number + 1");
            store.commit(List.of(row("repeated", "x")));
            // As if a standby that lagged had become the primary.
            sql("UPDATE last_commit SET number = number - 1");
            assertThatThrownBy(() -> store.commit(List.of(row("late", "x")))).hasMessageContaining("lost commits");
            assertThat(store.isHeld()).isFalse();
        }
        try (Store store = open.get()) {
            assertThat(sizes(store)).containsOnlyKeys("repeated");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void aStoreKeepsWholeCommitsOfOneWriterAndOneVersion(String kind) throws Exception {
        prepare(kind);
        try (Store store = open.get()) {
            store.commit(List.of(
                    row("gone", "x"),
                    row("it's \"é\",{}", "x"),
                    row("empty", ""),
                    new Store.Write("other", "three", Empty.getDefaultInstance())));
            store.commit(List.of(new Store.Write("t", "gone", null), row("it's \"é\",{}", "longer")));
        }
        Map<String, Integer> committed = Map.of("it's \"é\",{}", 8, "empty", 0);

        try (Store store = open.get()) {
            assertThat(sizes(store)).isEqualTo(committed);
            Store.Write impossible = new Store.Write(null, "key", Empty.getDefaultInstance());
            assertThatThrownBy(() -> store.commit(List.of(row("half", "x"), impossible)))
                    .isInstanceOf(StoreException.class);
        }

        try (Store stale = open.get()) {
            long epoch = stale.epoch();
            sql("UPDATE leader SET epoch = epoch + 1");
            assertThatThrownBy(() -> stale.commit(List.of(row("stale", "x")))).hasMessageContaining("another server");
            if (kind.equals("postgresql")) {
                assertThat(stale.isHeld()).isFalse();
                sql("UPDATE leader SET expires = '-infinity'");
            }
            try (Store next = open.get()) {
                assertThat(next.epoch()).isGreaterThan(epoch);
                assertThat(sizes(next)).isEqualTo(committed);
            }
        }

        sql(
                "INSERT INTO flyway_schema_history (installed_rank, version, description, type, script, installed_by, execution_time, success)"
                        + " VALUES (99, '99', 'later', 'SQL', 'V99__later.sql', '', 0, true)");
        assertThatThrownBy(open::get).isInstanceOf(StoreException.class).hasMessageContaining("newer Drover");
    }
}
