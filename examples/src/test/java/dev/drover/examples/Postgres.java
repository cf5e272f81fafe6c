package dev.drover.examples;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL in a sandbox. */
final class Postgres {
    final String url;
    private final Sandbox sandbox;
    final int port = Ports.free();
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

    /** Runs one of PostgreSQL's own client programs against it. */
    @CanIgnoreReturnValue
    String run(String program, String... arguments) throws IOException, InterruptedException {
        return sandbox.run(Stream.concat(
                                Stream.of(
                                        Programs.infra(program).toString(),
                                        "--dbname=postgresql://drover@127.0.0.1:" + port + "/postgres"),
                                Stream.of(arguments))
                        .toList())
                .ok();
    }

    /** Starts a streaming standby, and returns its port. */
    int startStandby() throws IOException, InterruptedException {
        Path folder = sandbox.home.resolve("standby");
        run("pg_basebackup", "--pgdata=" + folder, "--write-recovery-conf", "--checkpoint=fast", "--no-sync");
        if (new UnixSystem().getUid() == 0) {
            sandbox.run(List.of("chown", "-R", "nobody", folder.toString())).ok();
        }
        int standby = Ports.free();
        sandbox.startUntil("ready to accept read-only connections", Programs.local("postgres", folder, standby));
        return standby;
    }

    /** To all of its processes. */
    void signal(String signal) throws IOException, InterruptedException {
        String pids = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .map(each -> " " + each.pid())
                .collect(joining());
        var _ = sandbox.run(List.of("sh", "-c", "kill -" + signal + pids));
    }

    /** With no checkpoint, as in a crash. */
    void stop() throws IOException, InterruptedException {
        sandbox.signal("QUIT", process);
        process.waitFor();
    }
}
