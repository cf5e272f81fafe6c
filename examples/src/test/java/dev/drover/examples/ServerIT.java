package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServerIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static String workers(String marker, int size) {
        return """
                resource "drover_compute_instance_template" "t" {
                  name    = "t"
                  command = ["sh", "-c", "while :; do echo tick; sleep $0; done", "%s"]
                }
                resource "drover_compute_region_instance_group_manager" "g" {
                  name        = "g"
                  region      = "local"
                  target_size = %d
                  version { instance_template = drover_compute_instance_template.t.id }
                }
                """.formatted(marker, size);
    }

    /** The pids of this sandbox's commands, by way of their supervisors. */
    private List<Long> commands() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info()
                        .commandLine()
                        .orElse("")
                        .contains(sandbox.dataDir(false).instances() + "/g-"))
                .flatMap(ProcessHandle::children)
                .map(ProcessHandle::pid)
                .toList();
    }

    private static List<Long> pids(List<ManagedInstance> instances) {
        return instances.stream()
                .map(instance -> instance.getEndpoint().getPid())
                .toList();
    }

    @Test
    void processesOutliveAKilledServerAndAreAdopted() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer();
        terraform.apply(workers("0.01", 3));
        List<ManagedInstance> before = sandbox.settled("g", 3);

        sandbox.killServer();
        Path log = Sandbox.instanceFolders(sandbox.dataDir(false)).getFirst().resolve("output.log");
        long printed = Files.size(log);
        await().until(() -> Files.size(log) > printed + 100);
        sandbox.startServer();

        terraform.planIsEmpty();
        assertThat(sandbox.instances("g")).isEqualTo(before);
        assertThat(commands()).containsExactlyInAnyOrderElementsOf(pids(before));

        long victim = pids(before).getFirst();
        ProcessHandle.of(victim).orElseThrow().destroyForcibly();
        await().until(() -> !pids(sandbox.settled("g", 3)).contains(victim));

        sandbox.killServer();
        assertThat(sandbox.drover("stop", "--instances").ok()).contains("Instances stopped: 3");
        assertThat(commands()).isEmpty();
    }

    @Test
    void aKillInTheMiddleOfAResizeDoublesAndLeaksNothing() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer();
        terraform.apply(workers("600", 0));
        for (int size : List.of(40, 5, 60)) {
            try (Connection server = sandbox.connect()) {
                var _ = server.instances()
                        .resize(ResizeRequest.newBuilder()
                                .setPath("projects/default/regions/local/instanceGroupManagers/g")
                                .setSize(size)
                                .build());
                sandbox.killServer();
            }
            sandbox.startServer();
            List<Long> pids = pids(sandbox.settled("g", size));
            assertThat(commands()).containsExactlyInAnyOrderElementsOf(pids);
        }
    }

    @Test
    void everyPortNeedsTheTokenWhichOnlyItsOwnerCanRead() throws Exception {
        String grpcurl = Programs.require("grpcurl").toString();
        sandbox.startServer();
        DataDir dir = sandbox.dataDir(false);
        DataDir.Notice server = dir.runningServer().orElseThrow();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir.tokenFile())))
                .isEqualTo("rw-------");

        assertThat(sandbox.run(List.of(grpcurl, "-plaintext", server.endpoint(), "list"))
                        .failed())
                .contains("Unauthenticated");
        assertThat(sandbox.run(List.of(
                                grpcurl,
                                "-plaintext",
                                "-H",
                                "authorization: Bearer " + dir.token(),
                                server.endpoint(),
                                "drover.v1.Zones/List"))
                        .ok())
                .contains("local-a", "local-b", "local-c");
        try (HttpClient http = HttpClient.newHttpClient()) {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url() + "/metrics"));
            assertThat(http.send(request.build(), HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(401);
            assertThat(http.send(
                                    request.header("Authorization", "Bearer " + dir.token())
                                            .build(),
                                    HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(200);
        }

        sandbox.environment.put("DROVER_TOKEN", "wrong");
        assertThat(sandbox.drover("groups", "list").failed()).contains("refused the token");
        assertThatThrownBy(() -> new Target("127.0.0.1:1", "", "").completed(List.of(dir)))
                .hasMessageContaining("There is no token");
    }

    @Test
    void aDataDirectoryHasOneServerAndEnvFailsWithoutIt() throws Exception {
        sandbox.startServer();
        assertThat(sandbox.drover("server", "--grpc-port=0", "--http-port=0").failed())
                .contains("already running");
        assertThat(sandbox.drover("env").ok())
                .contains("export DROVER_ENDPOINT='127.0.0.1:", "export DROVER_URL=", "export DROVER_TOKEN=");
        assertThat(sandbox.drover("stop").ok()).contains("Stopped the server");
        assertThat(sandbox.drover("env").failed())
                .contains("No server is running")
                .endsWith("false ");
    }
}
