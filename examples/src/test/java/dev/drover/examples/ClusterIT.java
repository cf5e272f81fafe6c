package dev.drover.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.client.Tls;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.RemoteSettings;
import dev.drover.v1.Zone;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two servers on PostgreSQL with an agent, all over TLS. */
class ClusterIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Map<String, Process> servers = new HashMap<>();
    private final Map<String, Integer> ports = Map.of("a", Ports.free(), "b", Ports.free());
    private final int agentPort = Ports.free();
    private final Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
    private Path certificate;
    private Postgres postgres;

    private List<String> secure(String... arguments) {
        return Stream.concat(
                        Sandbox.droverCommand(arguments).stream(),
                        Stream.of("--tls-cert=" + certificate, "--tls-key=" + Certificates.key(certificate)))
                .toList();
    }

    private void start(String name) throws IOException {
        servers.put(
                name,
                sandbox.startUntil(
                        "is ready",
                        secure(
                                "server",
                                "--data-dir=" + name,
                                "--database=" + postgres.url,
                                "--advertise=localhost",
                                "--grpc-port=" + ports.get(name),
                                "--http-port=" + (ports.get(name) + 1))));
    }

    @CanIgnoreReturnValue
    private Process startAgent() throws IOException {
        return sandbox.startUntil("is ready", secure("agent", "--data-dir=agent", "--port=" + agentPort));
    }

    private DataDir dir(String name) {
        return new DataDir(sandbox.home.resolve(name));
    }

    private Connection connect(String... names) {
        return new Connection(new Target(
                Stream.of(names).map(name -> "localhost:" + ports.get(name)).collect(joining(",")),
                dir("b").token(),
                certificate.toString()));
    }

    private String leader() {
        return await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .until(
                        () -> {
                            try (Connection server = connect("a", "b")) {
                                return server.info().getUrl().endsWith(":" + (ports.get("a") + 1)) ? "a" : "b";
                            }
                        },
                        _ -> true);
    }

    private void writeUntil(AtomicBoolean done, Connection server, Sleepers group) {
        for (int i = 0; !done.get(); i++) {
            try (Context.CancellableContext brief =
                    Context.ROOT.withDeadlineAfter(2, TimeUnit.SECONDS, ForkJoinPool.commonPool())) {
                InstanceTemplate template =
                        InstanceTemplate.newBuilder().setName("t" + i).build();
                brief.run(() -> acknowledged.add(
                        server.resources(template).create(template).getPath()));
                group.resize(server, 3 + i / 10 % 3);
            } catch (StatusRuntimeException _) {
                // Not acknowledged, so either outcome is right.
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
    }

    private void awaitMoreWrites() {
        int before = acknowledged.size();
        await().atMost(Duration.ofSeconds(60)).until(() -> acknowledged.size() > before + 20);
    }

    @Test
    void noAcknowledgedWriteIsLostAndNoInstanceDoubled() throws Exception {
        certificate = Certificates.write(sandbox.home, "tls");
        postgres = new Postgres(sandbox);
        Process agent = startAgent();
        start("a");
        start("b");
        AtomicBoolean done = new AtomicBoolean();
        try (Connection both = connect("a", "b");
                Connection follower = connect("b")) {
            Zone far = Zone.newBuilder()
                    .setName("far")
                    .setRegion("far")
                    .setDriver(Zone.Driver.REMOTE)
                    .setRemote(RemoteSettings.newBuilder()
                            .setEndpoint("localhost:" + agentPort)
                            .setTokenFile(dir("agent").tokenFile().toString())
                            .setCaFile(certificate.toString()))
                    .build();
            follower.resources(far).create(far);
            Sleepers group = new Sleepers(follower, "far", 3);
            group.settled(follower, 3);
            assertThat(get("b", "/compute/v1/" + group.path).body()).contains("\"targetSize\"");
            Thread writer = Thread.startVirtualThread(() -> writeUntil(done, both, group));

            awaitMoreWrites();
            servers.get("a").destroyForcibly().waitFor();
            awaitMoreWrites();
            assertThat(sandbox.drover("zones", "list", "--data-dir=b").ok())
                    .contains("UNREACHABLE", "belong to the server");

            start("a");
            Process frozen = servers.get(leader());
            sandbox.signal("STOP", frozen);
            awaitMoreWrites();
            sandbox.signal("CONT", frozen);
            awaitMoreWrites();

            postgres.stop();
            await().untilAsserted(
                            () -> assertThat(get("a", "/healthz").statusCode()).isEqualTo(503));
            assertThat(sandbox.drover("groups", "list", "--data-dir=b").failed())
                    .contains("database");
            assertThat(group.pids()).hasSizeGreaterThanOrEqualTo(3);
            postgres.start();
            awaitMoreWrites();

            done.set(true);
            writer.join();
            await().ignoreExceptions().untilAsserted(() -> group.resize(both, 4));
            Set<Long> pids = group.settled(both, 4);
            assertThat(both.resources(InstanceTemplate.getDefaultInstance()).list("", ""))
                    .extracting(InstanceTemplate::getPath)
                    .containsAll(acknowledged);
            assertThat(group.problems(both)).isEmpty();

            agent.destroyForcibly().waitFor();
            await().until(() -> group.problems(both).contains("The driver at localhost:" + agentPort));
            assertThat(group.settled(both, 4)).isEqualTo(pids);
            startAgent();
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> group.problems(both).isEmpty());
            assertThat(group.settled(both, 4)).isEqualTo(pids);
        } finally {
            done.set(true);
        }
        assertThat(sandbox.drover(
                                "driver",
                                "check",
                                "localhost:" + agentPort,
                                "--token-file=agent/token",
                                "--ca-file=tls.pem")
                        .ok())
                .doesNotContain("FAIL");
        assertThat(sandbox.drover(
                                "driver",
                                "check",
                                "localhost:" + agentPort,
                                "--token-file=a/token",
                                "--ca-file=tls.pem")
                        .failed())
                .contains("refuses the token");
        assertThat(sandbox.drover("stop", "--data-dir=agent", "--instances").ok())
                .contains("Instances stopped: 4");
        Path other = Certificates.write(sandbox.home, "other");
        assertThat(sandbox.drover(
                                "agent",
                                "--data-dir=agent",
                                "--port=0",
                                "--tls-cert=tls.pem",
                                "--tls-key=" + Certificates.key(other))
                        .failed())
                .contains("is not that of");
    }

    private HttpResponse<String> get(String server, String path) throws IOException, InterruptedException {
        try (HttpClient client = HttpClient.newBuilder()
                .sslContext(Tls.context("", "", certificate.toString()))
                .build()) {
            return client.send(
                    HttpRequest.newBuilder(URI.create("https://localhost:" + (ports.get(server) + 1) + path))
                            .header("Authorization", "Bearer " + dir(server).token())
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
        }
    }

    @Test
    void aStoreIsBackedUpRestoredAndCopiedWithItsInstancesLeftRunning() throws Exception {
        assertThat(sandbox.drover("server", "--listen=0.0.0.0").failed()).contains("needs TLS");
        sandbox.startServer();
        Sleepers group;
        Set<Long> pids;
        try (Connection server = sandbox.connect()) {
            group = new Sleepers(server, "local-a", 2);
            long victim = group.settled(server, 2).iterator().next();
            sandbox.drover("database", "backup", "backup.db").ok();
            ProcessHandle.of(victim).orElseThrow().destroyForcibly();
            group.resize(server, 3);
            pids = group.settled(server, 3);
        }
        assertThat(sandbox.drover("database", "restore", "backup.db").failed()).contains("already running");
        sandbox.killServer();
        sandbox.drover("database", "restore", "backup.db").ok();

        String database = "--database=" + new Postgres(sandbox).url;
        assertThat(sandbox.drover("server", database, "--grpc-port=0", "--http-port=0")
                        .failed())
                .contains("drover database copy");
        sandbox.drover("database", "copy", database).ok();
        assertThat(sandbox.drover("server", "--grpc-port=0", "--http-port=0").failed())
                .contains("Add --database");
        sandbox.startServer(database);

        try (Connection server = sandbox.connect()) {
            group.resize(server, 3);
            await().until(() -> group.problems(server).contains("1 of its instances run that the store does not know"));
            sandbox.settled("sleepers", 3);
            assertThat(group.pids()).hasSize(4).containsAll(pids);
        }
        assertThat(sandbox.drover("audit").ok()).contains("ManagedInstances/Resize", "target_size", "owner@");
    }
}
