package dev.drover.terraform.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.drover.terraform.DroverPlugin;
import dev.drover.tfplugin.ProviderGrpc;
import dev.drover.tfplugin.Wire;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaunchTest {
    private static Wire.SchemaReply schema(Launch launch, HostIdentity client) throws Exception {
        List<String> handshake = Splitter.on('|').splitToList(launch.handshake());
        SslContextBuilder tls = SslContextBuilder.forClient()
                .trustManager(HostIdentity.parse(Base64.getDecoder().decode(handshake.getLast())));
        if (client != null) {
            tls.keyManager(client.key(), client.certificate());
        }
        ManagedChannel channel = NettyChannelBuilder.forTarget(handshake.get(3))
                .overrideAuthority("localhost")
                .sslContext(GrpcSslContexts.configure(tls, SslProvider.JDK).build())
                .build();
        try {
            return ProviderGrpc.newBlockingStub(channel).getProviderSchema(Wire.Nothing.getDefaultInstance());
        } finally {
            channel.shutdownNow();
        }
    }

    @Test
    void onlyTheCertificateThatLaunchedItIsAccepted() throws Exception {
        HostIdentity terraform = HostIdentity.generate("secp521r1");
        String pem = "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(terraform.certificate().getEncoded())
                + "\n-----END CERTIFICATE-----\n";
        try (Launch launch =
                new Launch(new DroverPlugin(Map.of()), HostIdentity.generate("secp256r1"), pem, () -> {})) {
            assertThat(launch.handshake()).startsWith("1|6|tcp|127.0.0.1:");
            assertThat(schema(launch, terraform).getResourceSchemasMap()).containsKey("drover_zone");
            assertThatThrownBy(() -> schema(launch, HostIdentity.generate("secp521r1")))
                    .hasMessageStartingWith("UNAVAILABLE");
            assertThatThrownBy(() -> schema(launch, null)).hasMessageStartingWith("UNAVAILABLE");
        }
    }
}
