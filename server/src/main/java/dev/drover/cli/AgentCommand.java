package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.drover.client.DataDir;
import dev.drover.control.access.Secrets;
import dev.drover.control.ports.Faults;
import dev.drover.drivers.process.ProcessDriver;
import dev.drover.drivers.remote.DriverService;
import dev.drover.drivers.remote.TokenCheck;
import dev.drover.drivers.remote.ZoneOwnerFiles;
import io.grpc.Server;
import io.grpc.ServerInterceptor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "agent",
        description = "Runs processes on this machine for servers elsewhere, until it is stopped. They outlive it.",
        footer = "%nExample: drover agent --listen 0.0.0.0 --tls-cert agent.pem --tls-key agent.key")
final class AgentCommand implements Callable<Integer> {
    /** More than any store can hold for one instance, so that no group's order breaks its zone's call. */
    private static final int LARGEST_ORDER = 16 << 20;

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
        CarrierThreads.start();
        DataDir dir = dataDir(dataDir);
        try (ServerFiles files = new ServerFiles(dir)) {
            files.prepareForInstances();
            String token = files.token();
            ServerInterceptor admission = new TokenCheck(
                    presented -> Secrets.same(token, presented),
                    "The agent refuses the token. Copy the file `token` from its data directory");
            DriverService service = new DriverService(
                    new ZoneOwnerFiles(dir.zoneOwners()),
                    (context, credentials) ->
                            new ProcessDriver(dir.instances(), files.secrets(), credentials, context));
            Faults faults = new Faults(InstantSource.system());
            Connections connections = new Connections(why -> faults.record("Accepting connections", "", why));
            Server grpc = listening.on(
                    "--port",
                    port,
                    at -> listening
                            .grpc(at, connections)
                            .maxInboundMessageSize(LARGEST_ORDER)
                            .addService(service)
                            .intercept(admission)
                            .build()
                            .start());
            String endpoint =
                    HostAndPort.fromParts(listening.address(), grpc.getPort()).toString();
            files.writeNotice(DataDir.notice(endpoint, "", false, listening.certificateFile()));
            output.result(
                    Map.of("endpoint", endpoint, "tokenFile", dir.tokenFile().toString()),
                    "Drover's agent is ready: gRPC on " + endpoint + ", its token in " + dir.tokenFile());
            grpc.awaitTermination();
        }
        return 0;
    }

    @Command(
            name = "release",
            description = "Lets another store use a zone of this machine's agent. The zone's instances keep running.")
    void release(
            @Parameters(paramLabel = "ZONE") String zone,
            @Option(names = "--data-dir", paramLabel = "DIR", description = "The agent's data directory.") @Nullable
                    Path given,
            @Mixin Output result)
            throws IOException {
        DataDir dir = dataDir(given == null ? dataDir : given);
        if (!new ZoneOwnerFiles(dir.zoneOwners()).release(zone)) {
            throw new CommandFailure(
                    CommandFailure.NOT_FOUND,
                    "No store has the zone '" + zone + "' of the agent in " + dir.root()
                            + ". Check the name, or give --data-dir.");
        }
        result.result(
                Map.of("released", zone),
                "Released " + zone + ". The next store that connects gets it, and finds its instances unknown.");
    }

    private static DataDir dataDir(@Nullable Path given) {
        return new DataDir(requireNonNullElse(
                given,
                DataDir.standard(Terminal.get().environment(), false).root().resolveSibling("agent")));
    }
}
