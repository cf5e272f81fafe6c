package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A database and a Terraform state that version 0.1.0 wrote for {@code formats/main.tf}. They are never written again: a
 * later format gets files of its own beside them.
 */
class FormatsIT {
    private static final Path FIXTURES = Path.of("src/test/resources/formats");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theyOpenWhole() throws Exception {
        sandbox.drover(
                        "database",
                        "restore",
                        "--emulate",
                        FIXTURES.resolve("0.1.0.db").toAbsolutePath().toString())
                .ok();
        Files.copy(FIXTURES.resolve("0.1.0.state.json"), sandbox.home.resolve("terraform.tfstate"));
        sandbox.startServer("--emulate");
        Terraform terraform = new Terraform(sandbox, "terraform");
        terraform.configure(Files.readString(FIXTURES.resolve("main.tf")));

        terraform.planIsEmpty();
        assertThat(sandbox.drover("groups", "instances", "web", "--format=json")
                        .ok()
                        .replaceAll(",\n *\"serving\": \\w+", ""))
                .isEqualTo(Files.readString(FIXTURES.resolve("0.1.0.instances.json")));
        assertThat(sandbox.drover("tokens", "list").ok()).contains("default=editor");
        assertThat(sandbox.drover("audit").ok()).contains("Autoscalers/Create");
        sandbox.drover("clock", "advance", "1d").ok();
        assertThat(sandbox.drover("explain", "web").ok()).contains("2027-03-16T");
        terraform.destroy();
    }

    @Test
    void aDatabaseOfANewerVersionIsRefusedUntouched() throws Exception {
        sandbox.startServer("--emulate").destroy();
        await().until(() -> sandbox.dataDir(true).runningServer().isEmpty());
        Path file = sandbox.dataDir(true).sqliteFile();
        try (var database = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
                var statement = database.createStatement()) {
            statement.execute("UPDATE flyway_schema_history SET version = '99'");
        }
        byte[] before = Files.readAllBytes(file);

        assertThat(sandbox.drover("server", "--emulate", "--grpc-port=0", "--http-port=0")
                        .failed())
                .contains("newer Drover");
        assertThat(file).hasBinaryContent(before);
    }
}
