package dev.drover.terraform.protocol;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import dev.drover.client.Tls;
import dev.drover.hcl.Member;
import dev.drover.tfplugin.ProviderGrpc;
import dev.drover.tfplugin.Wire;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plays Terraform's part for one launch, so that the JVM sees which classes a launch needs. */
public final class TrialLaunch {
    private TrialLaunch() {}

    public static void run(Plugin plugin) throws GeneralSecurityException, IOException {
        HostIdentity terraform = HostIdentity.generate("secp521r1");
        try (Launch launch = new Launch(plugin, HostIdentity.generate("secp256r1"), pem(terraform), () -> {})) {
            ManagedChannel channel = connect(launch, terraform);
            ProviderGrpc.ProviderBlockingStub provider = ProviderGrpc.newBlockingStub(channel);
            var _ = provider.getProviderSchema(Wire.Nothing.getDefaultInstance());
            var _ = provider.configureProvider(Wire.ConfigureCall.getDefaultInstance());
            plugin.resources().forEach((name, type) -> {
                Wire.Packed empty = WireValues.pack(type.schema().build(Member::absent));
                var _ = provider.validateResourceConfig(Wire.ConfigCall.newBuilder()
                        .setTypeName(name)
                        .setConfig(empty)
                        .build());
                var _ = provider.planResourceChange(Wire.PlanCall.newBuilder()
                        .setTypeName(name)
                        .setConfig(empty)
                        .build());
            });
            channel.shutdownNow();
        }
    }

    static String pem(HostIdentity identity) throws IOException {
        return Tls.pem(List.of(identity.certificate()));
    }

    static ManagedChannel connect(Launch launch, @Nullable HostIdentity client)
            throws CertificateException, IOException {
        List<String> handshake = Splitter.on('|').splitToList(launch.handshake());
        SslContextBuilder tls = SslContextBuilder.forClient()
                .trustManager(HostIdentity.parse(Base64.getDecoder().decode(handshake.getLast())));
        if (client != null) {
            tls.keyManager(client.key(), client.certificate());
        }
        HostAndPort address = HostAndPort.fromString(handshake.get(3));
        return NettyChannelBuilder.forAddress(new InetSocketAddress(address.getHost(), address.getPort()))
                .overrideAuthority("localhost")
                .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
                .build();
    }
}
