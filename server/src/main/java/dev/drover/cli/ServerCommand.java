package dev.drover.cli;

import com.google.protobuf.Empty;
import com.google.protobuf.util.Timestamps;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "server", description = "Runs a server until it is stopped. Its instances outlive it.")
final class ServerCommand implements Callable<Integer> {
    /** Longer than a dead leader's lease. */
    private static final Duration LEADER_WAIT = Duration.ofSeconds(10);

    @Mixin
    private final LocalServer local = new LocalServer();

    @Mixin
    private final ServerSettings settings = new ServerSettings();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException, InterruptedException {
        DataDir dir = local.candidates().getFirst();
        CarrierThreads.start();
        RunningServer server = new RunningServer(dir, local.isEmulator(), settings);
        Thread.setDefaultUncaughtExceptionHandler(
                (_, failure) -> server.faults.record("A background task", "", failure));
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        DataDir.Notice notice = dir.runningServer().orElseThrow();
        String clock = "";
        try (Connection self = new Connection(Target.local(List.of(dir)))) {
            boolean answers = awaitLeader(self);
            if (answers && self.info().getEmulated() != local.isEmulator()) {
                throw new CommandFailure(
                        "The other servers of this database differ in --emulate. Give it to all or to none.");
            }
            if (answers && local.isEmulator()) {
                clock = ", the clock at "
                        + Timestamps.toString(self.emulator()
                                .getClock(Empty.getDefaultInstance())
                                .getNow());
            }
        }
        output.result(
                Map.of(
                        "endpoint",
                        notice.endpoint(),
                        "url",
                        notice.url(),
                        "dataDir",
                        dir.root().toString()),
                "Drover%s is ready: gRPC on %s, HTTP on %s, data in %s%s"
                        .formatted(
                                local.isEmulator() ? "'s emulator" : "",
                                notice.endpoint(),
                                notice.url(),
                                dir.root(),
                                clock));
        Thread.currentThread().join();
        return 0;
    }

    private static boolean awaitLeader(Connection self) throws InterruptedException {
        long began = System.nanoTime();
        while (true) {
            try {
                var _ = self.info();
                return true;
            } catch (StatusRuntimeException e) {
                Connection.tlsFault(e).ifPresent(fault -> {
                    throw new CommandFailure("No client could call " + self.target() + ": " + fault
                            + ". Give --advertise a name that the certificate has, and --tls-ca what signed it.");
                });
                if (System.nanoTime() - began > LEADER_WAIT.toNanos()) {
                    Terminal.get().err().println("drover: The server cannot call itself yet. " + self.explain(e));
                    return false;
                }
                Thread.sleep(100);
            }
        }
    }
}
