package dev.drover.examples;

import dev.drover.client.DataDir;
import dev.drover.drivers.process.Shutdown;
import java.io.IOException;
import java.time.Duration;

/** A real agent on loopback, which stands for one machine. */
final class Agent {
    final String zone;
    private final Sandbox sandbox;
    private final int port = Ports.free();
    private Process process;

    Agent(Sandbox sandbox, String zone) throws IOException {
        this.sandbox = sandbox;
        this.zone = zone;
        start();
    }

    void start() throws IOException {
        process =
                sandbox.startUntil("is ready", Sandbox.droverCommand("agent", "--data-dir=" + zone, "--port=" + port));
    }

    DataDir dir() {
        return new DataDir(sandbox.home.resolve(zone));
    }

    /** Its zone, in the region {@code lab}. */
    String settings(int lostAfterSec) {
        return "name: '%s' region: 'lab' driver: REMOTE lost_after_sec: %d remote { endpoint: '127.0.0.1:%d' token_file: '%s' }"
                .formatted(zone, lostAfterSec, port, dir().tokenFile());
    }

    /** Its instances live on. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** As when its machine loses power. */
    void die() throws IOException {
        kill();
        Shutdown.stopAll(dir().instances(), Duration.ZERO);
    }
}
