package dev.drover.terraform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.ResidentHost;
import dev.drover.terraform.protocol.HostIdentity;
import dev.drover.terraform.protocol.Launch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The resident process behind the provider's shim. */
public final class PluginHost {
    private static final Logger LOG = LoggerFactory.getLogger(PluginHost.class);

    private PluginHost() {}

    public static void main(String[] args) throws GeneralSecurityException, IOException, InterruptedException {
        // The first launch needs both the schemas and a key, and neither is quick to make.
        Thread.ofPlatform().daemon().start(() -> new DroverPlugin(Map.of()).close());
        HostIdentity identity = HostIdentity.generate("secp256r1");
        new ResidentHost(args, request -> serve(request, identity)).serve();
    }

    private static void serve(ResidentHost.Launch request, HostIdentity identity)
            throws IOException, GeneralSecurityException {
        String certificate = request.environment().getOrDefault("PLUGIN_CLIENT_CERT", "");
        try (Launch launch = new Launch(
                new DroverPlugin(request.environment()), identity, certificate, () -> release(request.toShim()))) {
            Channels.newOutputStream(request.toShim()).write((launch.handshake() + "\n").getBytes(UTF_8));
            request.fromShim().transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Lets the shim exit, which is what Terraform is waiting for. */
    private static void release(SocketChannel shim) {
        try {
            shim.shutdownOutput();
        } catch (IOException e) {
            LOG.debug("The shim had already gone", e);
        }
    }
}
