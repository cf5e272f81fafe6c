package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.control.access.Owner;
import dev.drover.driver.v1.InstanceDriverGrpc;
import dev.drover.driver.v1.RunSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two servers on PostgreSQL: what a standby can do, and what does not cost the leader its place. */
class HandoverIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Api api(String name) {
        return new Api(sandbox, new DataDir(sandbox.home.resolve(name)));
    }

    @CanIgnoreReturnValue
    private Process start(String name, String url) throws IOException {
        return sandbox.startServer("--data-dir=" + name, "--database=" + url);
    }

    @Test
    void aStandbyThatTakesOverChecksHealthAndRunsTheOtherServersProcessZones() throws Exception {
        Postgres postgres = new Postgres(sandbox);
        Process first = start("a", postgres.url);
        start("b", postgres.url);
        Api b = api("b");
        b.zone("name: 'on-b' region: 'b' host: '"
                + Files.readString(sandbox.home.resolve("b/host")).strip() + "'");
        b.quickCheck("http");
        String checked = " target_size: 1 auto_healing_policies { health_check: 'http' initial_delay_sec: 60 }";
        b.group("near", Api.WEB, "zone: 'on-b'" + checked);
        b.group("far", Api.WEB, "zone: 'local-a'" + checked);
        b.awaitStable("near", 1);
        b.awaitStable("far", 1);
        assertThat(b.get("/metrics")).contains("drover_faults_total 0");
        Set<Long> before = b.processes("(near|far)").keySet();

        first.destroyForcibly().waitFor();
        eventually(() -> b.drover("groups resize near 2").ok());
        b.awaitStable("near", 2);
        assertThat(b.drover("zones list").ok()).containsPattern("local-a .* UNREACHABLE .* belong to the server");

        start("a", postgres.url);
        b.drover("groups resize far 2").ok();
        b.awaitStable("far", 2);
        assertThat(b.call(Connection::info).getUrl()).isEqualTo(b.url());
        assertThat(b.processes("far").values()).containsExactly("a", "a");
        assertThat(b.processes("(near|far)").keySet()).hasSize(4).containsAll(before);
        assertThat(b.get("/metrics")).contains("drover_faults_total 0");
        try (Connection stranger = new Connection(new Target(
                api("a").dir().runningServer().orElseThrow().endpoint(),
                Owner.readToken(b.dir().token()),
                ""))) {
            assertThatThrownBy(() -> InstanceDriverGrpc.newBlockingStub(stranger.channel())
                            .readOutput(RunSpec.getDefaultInstance()))
                    .hasMessageContaining("Only a server of this store");
        }
    }

    @Test
    void aStandbyInTheUrlIdleTimeoutsAndShortOutagesOfTheDatabaseCostNoLeadership() throws Exception {
        Postgres postgres = new Postgres(sandbox);
        postgres.run("psql", "-c", "ALTER ROLE drover SET idle_session_timeout = '400ms'");
        String url = "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/postgres?user=drover"
                .formatted(postgres.startStandby(), postgres.port);
        start("a", url);
        start("b", url);
        Api a = api("a");
        Callable<String> epoch = () -> postgres.run("psql", "-Atc", "SELECT epoch FROM leader");
        String first = epoch.call();

        Thread.sleep(Duration.ofSeconds(1));
        a.template("after-a-quiet-spell", "");
        postgres.run(
                "psql",
                "-c",
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'drover'");
        a.template("after-broken-connections", "");

        postgres.signal("STOP");
        CompletableFuture<Void> write =
                CompletableFuture.runAsync(() -> a.template("during-a-freeze", ""), Thread::startVirtualThread);
        HttpResponse<String> health = Api.fetch(api("b").url() + "/healthz");
        Thread.sleep(Duration.ofMillis(1500));
        postgres.signal("CONT");
        write.get();
        assertThat(health.statusCode() + " " + health.body()).isEqualTo("503 unavailable\n");

        eventually(
                () -> assertThat(Api.fetch(api("b").url() + "/healthz").body()).isEqualTo("ok\n"));
        postgres.stop();
        Thread.sleep(Duration.ofSeconds(1));
        postgres.start();
        a.template("after-a-restart", "");
        Thread.sleep(Duration.ofSeconds(2));
        assertThat(epoch.call()).isEqualTo(first);
        assertThat(postgres.run("psql", "-Atc", "SELECT count(*) FROM records WHERE kind = 'templates'"))
                .isEqualTo("4\n");
        assertThat(a.drover("faults").ok())
                .contains(
                        "cannot be used",
                        "servers/"
                                + Files.readString(sandbox.home.resolve("b/host"))
                                        .strip());
    }

    /** A listener whose queue is full lets a connection hang, as a host that is off does. */
    @Test
    void theUrlsConnectTimeoutIsUsed() throws Exception {
        try (ServerSocket full = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket _ = new Socket(full.getInetAddress(), full.getLocalPort());
                Socket _ = new Socket(full.getInetAddress(), full.getLocalPort())) {
            Process waiting = sandbox.start(
                    sandbox.home.resolve("waiting.log"),
                    Sandbox.droverCommand(
                            "database",
                            "servers",
                            "--database=jdbc:postgresql://127.0.0.1:" + full.getLocalPort() + "/x?connectTimeout=600"));
            assertThat(sandbox.drover(
                                    "database",
                                    "servers",
                                    "--database=jdbc:postgresql://127.0.0.1:" + full.getLocalPort()
                                            + "/x?connectTimeout=5")
                            .failed())
                    .contains("timed out");
            assertThat(waiting.isAlive()).isTrue();
        }
    }
}
