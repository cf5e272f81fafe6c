package dev.drover.examples;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.v1.InstanceTemplate;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kills a real server again and again while Terraform, REST and gRPC write to it. {@code -Dkills} says how often. */
class KillIT {
    private static final int KILLS = Integer.getInteger("kills", 3);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final int port = Ports.free();
    private final Map<String, Queue<String>> acknowledged =
            Maps.toMap(List.of("grpc", "rest", "terraform"), _ -> new ConcurrentLinkedQueue<>());
    private final AtomicBoolean done = new AtomicBoolean();

    private interface Writer {
        /** Returns whether a template of this name was acknowledged. */
        boolean write(String name, int count) throws Exception;
    }

    private Process start() throws IOException {
        return sandbox.startUntil(
                "is ready", Sandbox.droverCommand("server", "--grpc-port=" + port, "--http-port=" + (port + 1)));
    }

    private Callable<Void> repeat(String kind, Writer writer) {
        return () -> {
            for (int i = 0; !done.get(); i++) {
                try {
                    if (writer.write(kind + i, i)) {
                        acknowledged.get(kind).add(kind + i);
                    }
                } catch (IOException | StatusRuntimeException | ClientException _) {
                    // Not acknowledged, so either outcome is right.
                }
                Thread.sleep(30);
            }
            return null;
        };
    }

    @Test
    void nothingAcknowledgedIsLostAndNoProcessIsDoubled() throws Exception {
        Process server = start();
        Terraform terraform = new Terraform(sandbox, "terraform");
        terraform.configure("""
                variable "name" {}
                resource "drover_compute_instance_template" "t" {
                  name            = var.name
                  deletion_policy = "ABANDON"
                }""");
        Sleepers group;
        try (Connection api = sandbox.connect()) {
            group = new Sleepers(api, "local-a", 3);
        }
        Random random = new Random(1);
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
                HttpClient http = HttpClient.newHttpClient()) {
            List<Future<Void>> writers = Stream.of(
                            repeat("grpc", (name, count) -> {
                                try (Connection api = sandbox.connect()) {
                                    group.resize(api, 1 + count % 5);
                                    api.resources(InstanceTemplate.getDefaultInstance())
                                            .create(InstanceTemplate.newBuilder()
                                                    .setName(name)
                                                    .build());
                                    return true;
                                }
                            }),
                            repeat(
                                    "rest",
                                    (name, _) -> http.send(
                                                            HttpRequest.newBuilder(
                                                                            URI.create(
                                                                                    "http://127.0.0.1:" + (port + 1)
                                                                                            + "/compute/v1/projects/default/global/instanceTemplates"))
                                                                    .header(
                                                                            "Authorization",
                                                                            "Bearer "
                                                                                    + sandbox.dataDir(false)
                                                                                            .token())
                                                                    .POST(HttpRequest.BodyPublishers.ofString(
                                                                            "{\"name\": \"" + name + "\"}"))
                                                                    .build(),
                                                            HttpResponse.BodyHandlers.discarding())
                                                    .statusCode()
                                            == 200),
                            repeat(
                                    "terraform",
                                    (name, _) -> terraform
                                                    .run("apply", "-auto-approve", "-var=name=" + name)
                                                    .status()
                                            == 0))
                    .map(threads::submit)
                    .toList();
            try {
                for (int kill = 0; kill < KILLS; kill++) {
                    int before = acknowledged.get("rest").size();
                    await().atMost(Duration.ofSeconds(60))
                            .pollInterval(Duration.ofMillis(10))
                            .until(() -> acknowledged.get("rest").size() > before);
                    Thread.sleep(random.nextInt(1000));
                    server.destroyForcibly().waitFor();
                    server = start();
                }
                await().atMost(Duration.ofSeconds(60))
                        .until(() -> acknowledged.values().stream().noneMatch(Queue::isEmpty));
            } finally {
                done.set(true);
            }
            for (Future<Void> writer : writers) {
                writer.get();
            }
        }

        try (Connection api = sandbox.connect()) {
            Set<String> stored = api.resources(InstanceTemplate.getDefaultInstance()).list("", "").stream()
                    .map(InstanceTemplate::getName)
                    .collect(toSet());
            assertThat(Iterables.filter(Iterables.concat(acknowledged.values()), name -> !stored.contains(name)))
                    .as("lost")
                    .isEmpty();
            group.resize(api, 3);
            group.settled(api, 3);
            assertThat(group.problems(api)).isEmpty();
        }
        System.out.println(KILLS + " kills; acknowledged and kept: " + Maps.transformValues(acknowledged, Queue::size));
    }

    /** The store is on a small file system of its own, in a mount namespace that only the server has. */
    @Test
    void aFullDiskRefusesWritesClearlyAndRecovers() throws Exception {
        Path store = Files.createDirectories(sandbox.dataDir(true).sqliteFile().getParent());
        Process server = sandbox.startUntil(
                "is ready",
                Stream.concat(
                                Stream.of(
                                        "unshare",
                                        "--map-root-user",
                                        "--mount",
                                        "sh",
                                        "-c",
                                        "mount -t tmpfs -o size=4m none \"$0\" && exec \"$@\"",
                                        store.toString()),
                                Sandbox.droverCommand("server", "--emulate", "--grpc-port=0", "--http-port=0").stream())
                        .toList());
        Path ballast = Path.of("/proc/" + server.pid() + "/root" + store, "ballast");
        try (Connection api = sandbox.connect()) {
            Sleepers group = new Sleepers(api, "us-central1-a", 2);
            sandbox.settled("sleepers", 2);

            assertThatThrownBy(() -> Files.write(ballast, new byte[4 << 20])).hasMessageContaining("No space");
            assertThat(sandbox.drover("groups", "resize", "sleepers", "500").failed())
                    .contains("is full, so nothing can be created or enlarged");
            assertThat(api.instancesOf(group.path)).hasSize(2);

            Files.delete(ballast);
            sandbox.drover("groups", "resize", "sleepers", "500").ok();
            sandbox.settled("sleepers", 500);
        }
    }
}
