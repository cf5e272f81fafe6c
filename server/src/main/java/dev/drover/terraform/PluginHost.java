package dev.drover.terraform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.terraform.protocol.HostIdentity;
import dev.drover.terraform.protocol.Launch;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resident process behind the provider's shim. Each connection to its private socket is one launch, which lasts
 * until either side closes it. Nothing is kept from one launch to the next.
 */
public final class PluginHost {
    private static final Logger LOG = LoggerFactory.getLogger(PluginHost.class);
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    private final Path socket;
    private final boolean once;
    private final HostIdentity identity;
    private final AtomicInteger launches = new AtomicInteger();
    private volatile long lastUsedNanos = System.nanoTime();

    private PluginHost(Path socket, boolean once) throws GeneralSecurityException, IOException {
        this.socket = socket;
        this.once = once;
        identity = HostIdentity.generate("secp256r1");
    }

    /** Takes the socket's path, and {@code once} or {@code resident}. */
    public static void main(String[] args) throws GeneralSecurityException, IOException, InterruptedException {
        new PluginHost(Path.of(args[0]), args[1].equals("once")).serve();
    }

    private void serve() throws IOException, InterruptedException {
        Duration idleLimit = once ? Duration.ofSeconds(10) : IDLE_LIMIT;
        Files.deleteIfExists(socket);
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            Thread.startVirtualThread(() -> accept(listener));
            // A host of its own has its socket removed by the shim, and ends with its launch.
            while (launches.get() > 0
                    || ((once || Files.exists(socket)) && System.nanoTime() - lastUsedNanos < idleLimit.toNanos())) {
                Thread.sleep(CHECK_INTERVAL);
            }
        }
        // A launch that slipped in as the door closed is served to its end.
        while (launches.get() > 0) {
            Thread.sleep(CHECK_INTERVAL);
        }
        System.exit(0);
    }

    private void accept(ServerSocketChannel listener) {
        try {
            while (true) {
                SocketChannel shim = listener.accept();
                launches.incrementAndGet();
                Thread.startVirtualThread(() -> serve(shim));
            }
        } catch (IOException e) {
            LOG.info("No more launches are taken: {}", e.toString());
        }
    }

    private void serve(SocketChannel shim) {
        try (shim) {
            InputStream fromShim = new BufferedInputStream(Channels.newInputStream(shim));
            Map<String, String> environment = readEnvironment(new DataInputStream(fromShim));
            String certificate = environment.getOrDefault("PLUGIN_CLIENT_CERT", "");
            try (Launch launch =
                    new Launch(new DroverPlugin(environment), identity, certificate, () -> release(shim))) {
                Channels.newOutputStream(shim).write((launch.handshake() + "\n").getBytes(UTF_8));
                fromShim.transferTo(OutputStream.nullOutputStream());
            }
        } catch (IOException | CertificateException e) {
            LOG.warn("A launch failed: {}", e.toString());
        } finally {
            lastUsedNanos = System.nanoTime();
            launches.decrementAndGet();
        }
        if (once) {
            Runtime.getRuntime().halt(0);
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

    private static Map<String, String> readEnvironment(DataInputStream in) throws IOException {
        Map<String, String> environment = new HashMap<>();
        for (String name = in.readUTF(); !name.isEmpty(); name = in.readUTF()) {
            environment.put(name, in.readUTF());
        }
        return environment;
    }
}
