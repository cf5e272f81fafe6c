package dev.drover.client;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A process that stays warm between short launches. Each connection to its private socket is one launch, which lasts
 * until either side closes it. Nothing is kept from one launch to the next.
 */
public final class ResidentHost {
    /** @param fromShim ends when the shim does */
    public record Launch(
            List<String> arguments, Map<String, String> environment, InputStream fromShim, SocketChannel toShim) {}

    public interface Handler {
        void serve(Launch launch) throws IOException, GeneralSecurityException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(ResidentHost.class);
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    private final Path socket;
    private final boolean once;
    private final Handler handler;
    private final AtomicInteger launches = new AtomicInteger();
    private volatile long lastUsedNanos = System.nanoTime();

    /** @param args as the shim gives them: the socket's path, and {@code once} or {@code resident} */
    public ResidentHost(String[] args, Handler handler) {
        socket = Path.of(args[0]);
        once = args[1].equals("once");
        this.handler = handler;
    }

    /** Exits when it has been idle for long, or its socket is removed. */
    public void serve() throws IOException, InterruptedException {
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
            handler.serve(read(shim));
        } catch (IOException | GeneralSecurityException e) {
            LOG.warn("A launch failed: {}", e.toString());
        } finally {
            lastUsedNanos = System.nanoTime();
            launches.decrementAndGet();
        }
        if (once) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Launch read(SocketChannel shim) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(shim)));
        List<String> arguments = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            arguments.add(in.readUTF());
        }
        Map<String, String> environment = new HashMap<>();
        for (String name = in.readUTF(); !name.isEmpty(); name = in.readUTF()) {
            environment.put(name, in.readUTF());
        }
        return new Launch(arguments, environment, in, shim);
    }
}
