package dev.drover.examples;

import java.io.IOException;

/** A real PostgreSQL in a sandbox. */
final class Postgres {
    final String url;
    private final Sandbox sandbox;
    private final int port = Ports.free();
    private Process process;

    Postgres(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=drover";
        start();
    }

    void start() throws IOException {
        process = sandbox.startUntil(
                "ready to accept connections", Programs.local("postgres", sandbox.home.resolve("postgres"), port));
    }

    /** With no checkpoint, as in a crash. */
    void stop() throws IOException, InterruptedException {
        sandbox.signal("QUIT", process);
        process.waitFor();
    }
}
