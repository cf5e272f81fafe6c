package dev.drover.terraform.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.tfplugin.ControllerProto;
import dev.drover.tfplugin.GRPCControllerGrpc;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.stub.StreamObserver;
import io.grpc.util.AdvancedTlsX509KeyManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** One launch of the provider: a listener on loopback that only the Terraform which launched it can use. */
public final class Launch implements AutoCloseable {
    private static final int LARGEST_MESSAGE = 256 << 20;
    /** Shared, since gRPC would otherwise make and end its threads for each launch. */
    private static final EventLoopGroup NETWORK =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("plugin", true), NioIoHandler.newFactory());

    private static final Executor CALLS = Executors.newVirtualThreadPerTaskExecutor();

    private final Plugin plugin;
    private final Server server;
    private final String handshake;

    /** @param onShutdown called when Terraform says that it is finished */
    public Launch(Plugin plugin, HostIdentity identity, String clientCertificatePem, Runnable onShutdown)
            throws IOException, CertificateException {
        this.plugin = plugin;
        // Given the bare key, Netty would encrypt it into a key store and out again, at each launch.
        AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
        keys.updateIdentityCredentials(new X509Certificate[] {identity.certificate()}, identity.key());
        SslContextBuilder tls = SslContextBuilder.forServer(keys)
                .clientAuth(ClientAuth.REQUIRE)
                .trustManager(new PinnedTrust(HostIdentity.parse(clientCertificatePem.getBytes(UTF_8))));
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                // The JDK's TLS, because BoringSSL does not accept the P-521 signatures that Terraform makes.
                .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
                .channelType(NioServerSocketChannel.class)
                .bossEventLoopGroup(NETWORK)
                .workerEventLoopGroup(NETWORK)
                .executor(CALLS)
                .maxInboundMessageSize(LARGEST_MESSAGE)
                .addService(new ProviderService(plugin))
                .addService(new GRPCControllerGrpc.GRPCControllerImplBase() {
                    @Override
                    public void shutdown(ControllerProto.Empty call, StreamObserver<ControllerProto.Empty> reply) {
                        ProviderService.send(reply, call);
                        onShutdown.run();
                    }
                })
                .build()
                .start();
        String certificate = Base64.getEncoder()
                .withoutPadding()
                .encodeToString(identity.certificate().getEncoded());
        handshake = "1|6|tcp|127.0.0.1:" + server.getPort() + "|grpc|" + certificate;
    }

    /** The line that Terraform expects first on the provider's standard output. */
    public String handshake() {
        return handshake;
    }

    @Override
    public void close() {
        plugin.close();
        server.shutdown();
    }
}
