package dev.drover.terraform.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.Transports;
import dev.drover.tfplugin.ControllerProto;
import dev.drover.tfplugin.GRPCControllerGrpc;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolNames;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.stub.StreamObserver;
import io.grpc.util.AdvancedTlsX509KeyManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** One launch of the provider: a listener on loopback that only the Terraform which launched it can use. */
public final class Launch implements AutoCloseable {
    private static final int LARGEST_MESSAGE = 256 << 20;
    /** Shared, since gRPC would otherwise make and end its threads for each launch. */
    private static final EventLoopGroup NETWORK = new MultiThreadIoEventLoopGroup(
            Runtime.getRuntime().availableProcessors(),
            new DefaultThreadFactory("plugin", true),
            NioIoHandler.newFactory());

    /** AES is several times slower without the optimizing compiler. */
    private static final List<String> CIPHERS = List.of("TLS_CHACHA20_POLY1305_SHA256", "TLS_AES_128_GCM_SHA256");

    private static final ApplicationProtocolConfig HTTP2 = new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            ApplicationProtocolNames.HTTP_2);

    private final Plugin plugin;
    private final Server server;
    private final String handshake;

    /** @param onShutdown called when Terraform says that it is finished */
    public Launch(Plugin plugin, HostIdentity identity, String clientCertificatePem, Runnable onShutdown)
            throws IOException, GeneralSecurityException {
        this.plugin = plugin;
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .sslContext(tls(identity, clientCertificatePem))
                .channelType(NioServerSocketChannel.class)
                .bossEventLoopGroup(NETWORK)
                .workerEventLoopGroup(NETWORK)
                .directExecutor()
                .flowControlWindow(Transports.WINDOW)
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

    /**
     * The JDK's TLS, because BoringSSL does not accept the P-521 signatures that Terraform makes. Netty's own
     * builder would first spend 0.2 s on making and checking a sample RSA key.
     */
    private static SslContext tls(HostIdentity identity, String clientCertificatePem) throws GeneralSecurityException {
        // The JDK's key manager would encrypt the key into a key store and out again, at each launch.
        AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
        keys.updateIdentityCredentials(new X509Certificate[] {identity.certificate()}, identity.key());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                new KeyManager[] {keys},
                new TrustManager[] {new PinnedTrust(HostIdentity.parse(clientCertificatePem.getBytes(UTF_8)))},
                null);
        return new JdkSslContext(
                context,
                /* isClient= */ false,
                CIPHERS,
                IdentityCipherSuiteFilter.INSTANCE,
                HTTP2,
                ClientAuth.REQUIRE,
                new String[] {"TLSv1.3"},
                /* startTls= */ false);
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
