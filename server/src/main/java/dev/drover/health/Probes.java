package dev.drover.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ports.Prober;
import dev.drover.resources.Endpoints;
import dev.drover.v1.Endpoint;
import dev.drover.v1.GrpcProbe;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.HttpProbe;
import dev.drover.v1.TcpProbe;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** One probe in each protocol. Each blocks until it has an answer or is interrupted, and throws if there is none. */
final class Probes implements AutoCloseable {
    private static final int BODY_BYTES = 1024;

    private final SSLContext tls;
    private final HttpClient http;

    Probes() {
        try {
            tls = SSLContext.getInstance("TLS");
            // As in Compute Engine, a probe asks whether the instance answers, not who it is. It sends no secret.
            tls.init(null, InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        http = HttpClient.newBuilder()
                .sslContext(tls)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    /** Whether the answer was the right one. */
    boolean passes(Prober.Target target) throws IOException, InterruptedException {
        HealthCheck check = target.check();
        Endpoint at = target.endpoint();
        if (check.hasHttpHealthCheck()) {
            return http("http", HttpClient.Version.HTTP_1_1, at, check.getHttpHealthCheck());
        }
        if (check.hasHttpsHealthCheck()) {
            return http("https", HttpClient.Version.HTTP_1_1, at, check.getHttpsHealthCheck());
        }
        if (check.hasHttp2HealthCheck()) {
            return http("https", HttpClient.Version.HTTP_2, at, check.getHttp2HealthCheck());
        }
        if (check.hasGrpcHealthCheck()) {
            return grpc(at, check.getGrpcHealthCheck());
        }
        return check.hasSslHealthCheck()
                ? tcp(tls.getSocketFactory().createSocket(), at, check.getSslHealthCheck())
                : tcp(new Socket(java.net.Proxy.NO_PROXY), at, check.getTcpHealthCheck());
    }

    private boolean http(String scheme, HttpClient.Version version, Endpoint at, HttpProbe probe)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(scheme + "://" + Endpoints.address(at) + probe.getRequestPath()))
                .version(version);
        if (version == HttpClient.Version.HTTP_1_1) {
            request.header("Connection", "close");
        }
        if (!probe.getHost().isEmpty()) {
            request.header("Host", probe.getHost());
        }
        HttpResponse<InputStream> response = http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
        try (InputStream body = response.body()) {
            return response.statusCode() == 200
                    && response.version() == version
                    && new String(body.readNBytes(BODY_BYTES), UTF_8).contains(probe.getResponse());
        }
    }

    private static boolean tcp(Socket socket, Endpoint at, TcpProbe probe) throws IOException {
        try (socket) {
            socket.connect(new InetSocketAddress(at.getHost(), at.getPort()));
            if (socket instanceof SSLSocket secure) {
                secure.startHandshake();
            }
            socket.getOutputStream().write(probe.getRequest().getBytes(UTF_8));
            byte[] expected = probe.getResponse().getBytes(UTF_8);
            return Arrays.equals(socket.getInputStream().readNBytes(expected.length), expected);
        }
    }

    private static boolean grpc(Endpoint at, GrpcProbe probe) throws IOException {
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        new InetSocketAddress(at.getHost(), at.getPort()), InsecureChannelCredentials.create())
                .build();
        try {
            HealthCheckRequest request = HealthCheckRequest.newBuilder()
                    .setService(probe.getGrpcServiceName())
                    .build();
            return HealthGrpc.newBlockingStub(channel).check(request).getStatus()
                    == HealthCheckResponse.ServingStatus.SERVING;
        } catch (StatusRuntimeException e) {
            if (e.getStatus().getCode() == Status.Code.UNAVAILABLE) {
                throw new IOException(e);
            }
            return false;
        } finally {
            channel.shutdownNow();
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
