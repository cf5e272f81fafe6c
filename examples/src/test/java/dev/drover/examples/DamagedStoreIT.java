package dev.drover.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A store that is damaged, emptied, replaced or deleted is an error with a remedy, and never an empty fleet. */
class DamagedStoreIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private String refusal(String... options) throws Exception {
        return sandbox.run(
                        Stream.concat(
                                        Sandbox.droverCommand("server", "--grpc-port=0", "--http-port=0").stream(),
                                        Stream.of(options))
                                .toList(),
                        Duration.ofSeconds(40))
                .failed();
    }

    private static void flipBit(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void sqlite() throws Exception {
        sandbox.startServer();
        Api api = new Api(sandbox);
        Path database = api.dir().sqliteFile();
        Path log = Path.of(database + "-wal");
        api.group("web", "command: ['sleep', '600']", "zone: 'local-a' target_size: 2");
        api.awaitStable("web", 2);
        Map<Long, String> processes = api.processes("web");
        api.drover("database backup backup.db").ok();
        for (int i = 0; i < 20; i++) {
            api.template("t" + i, "");
        }
        sandbox.killServer();

        flipBit(log, 50_000);
        byte[] damaged = Files.readAllBytes(log);
        assertThat(refusal()).containsPattern("has only \\d+ of its \\d+ commits.*drover database restore");
        assertThat(log).hasBinaryContent(damaged);
        Files.write(database, new byte[0]);
        assertThat(refusal()).contains("is empty", "drover database restore");
        MoreFiles.deleteRecursively(database.getParent());
        assertThat(refusal()).contains("is gone, or has been emptied", "store-id");

        assertThat(sandbox.drover(
                                "database",
                                "restore",
                                Path.of("src/test/resources/formats/0.1.0.db")
                                        .toAbsolutePath()
                                        .toString())
                        .failed())
                .contains("is not a backup of the store");

        api.drover("database restore backup.db").ok();
        flipBit(database, Files.readString(database, ISO_8859_1).indexOf("sleep"));
        assertThat(refusal()).contains("fails its checksum");

        api.drover("database restore backup.db").ok();
        sandbox.startServer();
        api.awaitStable("web", 2);
        MoreFiles.deleteRecursively(database.getParent());
        assertThatThrownBy(() -> api.template("lost", "")).hasMessageContaining("was deleted");
        assertThat(api.processes("web")).isEqualTo(processes);
    }

    @Test
    void postgresql() throws Exception {
        Postgres postgres = new Postgres(sandbox);
        sandbox.startServer("--database=" + postgres.url).destroy();
        await().until(() -> sandbox.dataDir(false).runningServer().isEmpty());
        postgres.run("psql", "--command=DROP SCHEMA public CASCADE; CREATE SCHEMA public");

        assertThat(refusal("--database=" + postgres.url)).contains("is gone, or has been emptied");
    }

    @Test
    void aServerNeedsNoTemporaryFolder() throws Exception {
        sandbox.environment.put("JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=/proc");
        sandbox.startServer("--emulate");

        assertThat(sandbox.drover("zones", "list").ok()).contains("us-central1-a");
    }
}
