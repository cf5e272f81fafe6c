package dev.drover.examples;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for programs that must be told theirs. They lie below those of instances and of outgoing connections. */
final class Ports {
    private static final AtomicInteger NEXT =
            new AtomicInteger(10_000 + ThreadLocalRandom.current().nextInt(8000));

    private Ports() {}

    /** The first of three in a row. */
    static int free() {
        while (true) {
            int port = NEXT.getAndAdd(3);
            try (ServerSocket _ = open(port);
                    ServerSocket _ = open(port + 1);
                    ServerSocket _ = open(port + 2)) {
                return port;
            } catch (IOException _) {
                // One is taken, so on to the next three.
            }
        }
    }

    private static ServerSocket open(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
