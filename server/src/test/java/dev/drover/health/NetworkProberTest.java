package dev.drover.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.drover.control.Rig;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Prober;
import dev.drover.resources.Kinds;
import dev.drover.terraform.protocol.HostIdentity;
import dev.drover.v1.Endpoint;
import dev.drover.v1.Health;
import dev.drover.v1.HealthCheck;
import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.util.AdvancedTlsX509KeyManager;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Real servers on loopback. */
class NetworkProberTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @BeforeAll
    static void allowHeaders() {
        NetworkProber.allowProbeHeaders();
    }

    private static HealthCheck check(String text) {
        return Kinds.HEALTH_CHECK.normalize(Rig.parse(Kinds.HEALTH_CHECK, text));
    }

    private static Health.State probe(int port, String protocol) throws Exception {
        CompletableFuture<Health.State> verdict = new CompletableFuture<>();
        try (Prober prober = new NetworkProber(new Faults(InstantSource.system()))) {
            HealthCheck check = check(
                    "check_interval_sec: 1 timeout_sec: 2 healthy_threshold: 1 unhealthy_threshold: 1 " + protocol);
            prober.watch(
                    new Prober.Target(
                            Endpoint.newBuilder()
                                    .setHost("127.0.0.1")
                                    .setPort(port)
                                    .build(),
                            check),
                    verdict::complete);
            return verdict.get(30, TimeUnit.SECONDS);
        }
    }

    private static int serve(HttpServer server) {
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(exchange.getRequestURI().getPath().equals("/") ? 200 : 302, 0);
            exchange.getResponseBody()
                    .write((exchange.getRequestHeaders().getFirst("Host") + " ".repeat(1024) + "late").getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        return server.getAddress().getPort();
    }

    @Test
    void m26_httpNeedsStatus200AndItsTextWithinTheFirstKilobyte() throws Exception {
        HttpServer server = HttpServer.create(ANY_PORT, 0);
        int port = serve(server);
        try {
            assertThat(probe(port, "http_health_check { host: 'shop' response: 'shop' }"))
                    .isEqualTo(Health.State.HEALTHY);
            assertThat(probe(port, "http_health_check { response: 'late' }")).isEqualTo(Health.State.UNHEALTHY);
            assertThat(probe(port, "http_health_check { request_path: '/moved' }"))
                    .isEqualTo(Health.State.UNHEALTHY);
            assertThat(probe(port, "tcp_health_check { request: 'GET / HTTP/1.0\\r\\n\\r\\n' response: 'HTTP' }"))
                    .isEqualTo(Health.State.HEALTHY);
            assertThat(probe(port, "tcp_health_check { request: 'GET / HTTP/1.0\\r\\n\\r\\n' response: 'PONG' }"))
                    .isEqualTo(Health.State.UNHEALTHY);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void tlsChecksAcceptAnyCertificate() throws Exception {
        HostIdentity identity = HostIdentity.generate("secp256r1");
        AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
        keys.updateIdentityCredentials(new X509Certificate[] {identity.certificate()}, identity.key());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[] {keys}, null, null);
        HttpsServer server = HttpsServer.create(ANY_PORT, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        int port = serve(server);
        try {
            assertThat(probe(port, "https_health_check {}")).isEqualTo(Health.State.HEALTHY);
            assertThat(probe(port, "ssl_health_check {}")).isEqualTo(Health.State.HEALTHY);
            assertThat(probe(port, "http2_health_check {}"))
                    .as("it speaks only HTTP/1.1")
                    .isEqualTo(Health.State.UNHEALTHY);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void grpcNeedsServing() throws Exception {
        HealthStatusManager health = new HealthStatusManager();
        health.setStatus("busy", HealthCheckResponse.ServingStatus.NOT_SERVING);
        Server server = NettyServerBuilder.forAddress(ANY_PORT, InsecureServerCredentials.create())
                .addService(health.getHealthService())
                .build()
                .start();
        try {
            assertThat(probe(server.getPort(), "grpc_health_check {}")).isEqualTo(Health.State.HEALTHY);
            assertThat(probe(server.getPort(), "grpc_health_check { grpc_service_name: 'busy' }"))
                    .isEqualTo(Health.State.UNHEALTHY);
        } finally {
            server.shutdownNow();
        }
    }

    @Test
    void m29_aServerThatNeverAnswersTimesOut() throws Exception {
        try (ServerSocket hung = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            assertThat(probe(hung.getLocalPort(), "http_health_check {}")).isEqualTo(Health.State.TIMEOUT);
        }
    }

    @Test
    void m26_itTakesTwoResultsInARowToChangeState() {
        Tally tally = new Tally(check("tcp_health_check {}"));
        assertThat(Stream.of("HEALTHY", "HEALTHY", "TIMEOUT", "HEALTHY", "TIMEOUT", "UNHEALTHY")
                        .map(result -> tally.count(Health.State.valueOf(result), Duration.ZERO)
                                .map(Enum::name)
                                .orElse("")))
                .containsExactly("", "HEALTHY", "", "", "", "UNHEALTHY");
    }

    @Test
    void aFailureWhileTheServerStoodStillDoesNotCount() {
        AtomicLong nanos = new AtomicLong();
        Lag lag = new Lag(nanos::get);
        Tally tally = new Tally(check("unhealthy_threshold: 1 tcp_health_check {}"));
        nanos.addAndGet(Duration.ofSeconds(6).toNanos());
        assertThat(tally.count(Health.State.TIMEOUT, lag.total())).isEmpty();

        lag.beat();
        Duration before = lag.total();
        for (int beat = 0; beat < 50; beat++) {
            nanos.addAndGet(Lag.BEAT.toNanos());
            lag.beat();
        }
        assertThat(tally.count(Health.State.TIMEOUT, lag.total().minus(before))).contains(Health.State.TIMEOUT);
    }
}
