package dev.drover.terraform.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.terraform.DroverPlugin;
import dev.drover.tfplugin.ProviderGrpc;
import dev.drover.tfplugin.Wire;
import io.grpc.ManagedChannel;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaunchTest {
    private static Wire.SchemaReply schema(Launch launch, HostIdentity client) throws Exception {
        ManagedChannel channel = TrialLaunch.connect(launch, client);
        try {
            return ProviderGrpc.newBlockingStub(channel).getProviderSchema(Wire.Nothing.getDefaultInstance());
        } finally {
            channel.shutdownNow();
        }
    }

    @Test
    void onlyTheCertificateThatLaunchedItIsAccepted() throws Exception {
        HostIdentity terraform = HostIdentity.generate("secp521r1");
        String pem = TrialLaunch.pem(terraform);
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
