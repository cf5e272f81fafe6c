package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.drover.client.Tls;
import dev.drover.client.Transports;
import dev.drover.resources.InstanceVariables;
import dev.drover.store.PostgresDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code drover server}. */
final class ServerSettings {
    private static final int GRPC_PORT = 8470;
    private static final int EMULATOR_GRPC_PORT = 8480;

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

    @Mixin
    final DatabaseOption database = new DatabaseOption();

    @Mixin
    final Listening listening = new Listening();

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "What signs the servers' certificates: by default --tls-cert is trusted as it is.")
    private @Nullable Path ca;

    @Option(
            names = "--advertise",
            paramLabel = "HOST",
            description = "Its name for clients and other servers: by default the address that it listens on.")
    private String advertised = "";

    @Option(
            names = "--instance-url",
            paramLabel = "URL",
            description = "Where instances reach the HTTP API: by default this server.")
    private String instanceUrl = "";

    static ServerSettings onFreePorts() {
        ServerSettings settings = new ServerSettings();
        settings.grpcPort = 0;
        settings.httpPort = 0;
        return settings;
    }

    void check(boolean emulated) {
        if (now != null && !emulated) {
            throw new CommandFailure("Only an emulator's clock can be set. Add --emulate, or leave out --now.");
        }
        listening.check();
        if (ca != null && !listening.isSecure()) {
            throw new CommandFailure("--tls-ca has no use without TLS. Add --tls-cert.");
        }
        if (InetAddresses.isInetAddress(host())
                && InetAddresses.forString(host()).isAnyLocalAddress()) {
            throw new CommandFailure(
                    "Nobody can call " + host() + ". Add --advertise with a name that the certificate has.");
        }
        if (!listening.isSecure() && !Transports.isLoopback(host())) {
            throw new CommandFailure("--advertise " + host() + " needs TLS. Add --listen and --tls-cert.");
        }
        if (!instanceUrl.isEmpty() && !instanceUrl.matches("https?://[^/\\s]+(/\\S*[^/\\s])?")) {
            throw new CommandFailure(
                    "Invalid --instance-url '" + instanceUrl + "'. Write one such as https://drover.example:8471.");
        }
    }

    Optional<Instant> now() {
        return Optional.ofNullable(now);
    }

    int grpcPort(boolean emulated) {
        return requireNonNullElse(grpcPort, emulated ? EMULATOR_GRPC_PORT : GRPC_PORT);
    }

    int httpPort(boolean emulated) {
        return requireNonNullElse(httpPort, (emulated ? EMULATOR_GRPC_PORT : GRPC_PORT) + 1);
    }

    private String host() {
        return advertised.isEmpty() ? listening.address() : advertised;
    }

    PostgresDatabase.Address address(int grpc, int http) {
        return new PostgresDatabase.Address(
                HostAndPort.fromParts(host(), grpc).toString(),
                (listening.isSecure() ? "https://" : "http://") + HostAndPort.fromParts(host(), http));
    }

    /** Empty without TLS. */
    String caFile() {
        return ca == null ? listening.certificateFile() : ca.toAbsolutePath().toString();
    }

    /** What each instance is told of the API, beside its token. */
    Map<String, String> forInstances(String ownUrl) throws IOException {
        Map<String, String> variables =
                new HashMap<>(Map.of(InstanceVariables.URL, instanceUrl.isEmpty() ? ownUrl : instanceUrl));
        if (listening.isSecure()) {
            variables.put(InstanceVariables.CA, Tls.certificatesAlone(caFile()));
        }
        return variables;
    }
}
