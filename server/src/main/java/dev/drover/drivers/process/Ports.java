package dev.drover.drivers.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Reserves a port for each run, below the range from which Linux gives ports to outgoing connections. */
final class Ports {
    private static final int FIRST = 20_000;
    private static final int COUNT = 12_000;

    private final Map<RunFiles, Integer> reserved = new HashMap<>();

    Ports(List<RunFiles> existing) throws IOException {
        for (RunFiles run : existing) {
            run.number("port").ifPresent(port -> reserved.put(run, (int) port));
        }
    }

    synchronized int reserve(RunFiles run) throws IOException {
        Integer known = reserved.get(run);
        if (known != null) {
            return known;
        }
        // A random start keeps two servers on one machine from racing for the same ports.
        int start = ThreadLocalRandom.current().nextInt(COUNT);
        for (int i = 0; i < COUNT; i++) {
            int port = FIRST + (start + i) % COUNT;
            if (!reserved.containsValue(port) && isFree(port)) {
                run.write("port", port);
                reserved.put(run, port);
                return port;
            }
        }
        throw new IOException("no port from " + FIRST + " to " + (FIRST + COUNT - 1) + " is free");
    }

    synchronized void release(RunFiles run) {
        reserved.remove(run);
    }

    private static boolean isFree(int port) throws IOException {
        try (Socket probe = new Socket()) {
            probe.bind(new InetSocketAddress(port));
            return true;
        } catch (java.net.BindException _) {
            return false;
        }
    }
}
