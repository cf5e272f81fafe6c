package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Empty;
import com.google.protobuf.util.Timestamps;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "server", description = "Runs a server on loopback until it is stopped. Its instances outlive it.")
final class ServerCommand implements Callable<Integer> {
    private static final int GRPC_PORT = 8470;
    private static final int EMULATOR_GRPC_PORT = 8480;

    @Mixin
    private final LocalServer local = new LocalServer();

    @Mixin
    private final Output output = new Output();

    @Option(names = "--now", paramLabel = "INSTANT", description = "Stops an emulator's clock at this time.")
    private @Nullable Instant now;

    @Option(
            names = "--grpc-port",
            paramLabel = "PORT",
            description = "8470, or 8480 for an emulator; 0 is any free port.")
    private @Nullable Integer grpcPort;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "8471, or 8481 for an emulator; 0 is any free port.")
    private @Nullable Integer httpPort;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (now != null && !local.isEmulator()) {
            throw new CommandFailure("Only an emulator's clock can be set. Add --emulate, or leave out --now.");
        }
        DataDir dir = local.candidates().getFirst();
        int standardPort = local.isEmulator() ? EMULATOR_GRPC_PORT : GRPC_PORT;
        RunningServer server = new RunningServer(new RunningServer.Options(
                dir,
                local.isEmulator(),
                Optional.ofNullable(now),
                requireNonNullElse(grpcPort, standardPort),
                requireNonNullElse(httpPort, standardPort + 1)));
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));

        DataDir.Notice notice = dir.runningServer().orElseThrow();
        String clock = "";
        if (local.isEmulator()) {
            try (Connection self = new Connection(Target.find("", "", List.of(dir)))) {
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
}
