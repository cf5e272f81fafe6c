package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.control.access.Secrets;
import dev.drover.drivers.process.ProcessDriver;
import dev.drover.drivers.remote.DriverService;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "agent",
        description = "Runs processes on this machine for servers elsewhere, until it is stopped. They outlive it.",
        footer = "%nExample: drover agent --listen 0.0.0.0 --tls-cert agent.pem --tls-key agent.key")
final class AgentCommand implements Callable<Integer> {
    @Option(names = "--data-dir", paramLabel = "DIR", description = "By default `agent`, beside a server's.")
    private @Nullable Path dataDir;

    @Option(names = "--port", paramLabel = "PORT", description = "8472 by default; 0 is any free port.")
    private int port = 8472;

    @Mixin
    private final Listening listening = new Listening();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException, InterruptedException {
        listening.check();
        DataDir dir = new DataDir(requireNonNullElse(
                dataDir,
                DataDir.standard(Terminal.get().environment(), false).root().resolveSibling("agent")));
        try (ServerFiles files = new ServerFiles(dir)) {
            files.prepareForInstances();
            ServerInterceptor admission = requiring(files.token());
            DriverService service = new DriverService((context, credentials) ->
                    new ProcessDriver(dir.instances(), files.secrets(), credentials, context));
            Server grpc = listening.on(
                    "--port",
                    port,
                    at -> listening
                            .grpc(at)
                            .addService(service)
                            .intercept(admission)
                            .build()
                            .start());
            String endpoint =
                    HostAndPort.fromParts(listening.address(), grpc.getPort()).toString();
            PrivateFiles.write(dir.noticeFile(), DataDir.notice(endpoint, "", false, listening.certificateFile()));
            output.result(
                    Map.of("endpoint", endpoint, "tokenFile", dir.tokenFile().toString()),
                    "Drover's agent is ready: gRPC on " + endpoint + ", its token in " + dir.tokenFile());
            grpc.awaitTermination();
        }
        return 0;
    }

    private static ServerInterceptor requiring(String token) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                if (Secrets.same(token, Secrets.presented(headers.get(Connection.AUTHORIZATION)))) {
                    return next.startCall(call, headers);
                }
                call.close(
                        Status.UNAUTHENTICATED.withDescription(
                                "The agent refuses the token. Copy the file `token` from its data directory"),
                        new Metadata());
                return new ServerCall.Listener<>() {};
            }
        };
    }
}
