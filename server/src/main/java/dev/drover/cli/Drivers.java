package dev.drover.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import dev.drover.client.Target;
import dev.drover.control.access.Secrets;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.drivers.ProcessZones;
import dev.drover.drivers.Reconnecting;
import dev.drover.drivers.SecretFiles;
import dev.drover.drivers.SimDriver;
import dev.drover.drivers.nomad.NomadLink;
import dev.drover.drivers.process.ProcessDriver;
import dev.drover.drivers.remote.DriverService;
import dev.drover.drivers.remote.RemoteLink;
import dev.drover.drivers.remote.TokenCheck;
import dev.drover.resources.InstanceVariables;
import dev.drover.store.PostgresDatabase;
import dev.drover.v1.Endpoint;
import dev.drover.v1.Zone;
import io.grpc.ServerInterceptors;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Wires a real server's drivers: all of them while it leads, and only that of its own processes while it stands by. */
final class Drivers {
    private final Term.Context server;
    private final Supplier<List<PostgresDatabase.Member>> members;
    private final Map<String, String> api;
    private final String host;
    private final String token;

    /** @param members the servers that share the store */
    Drivers(Term.Context server, Supplier<List<PostgresDatabase.Member>> members) throws IOException {
        this.server = server;
        this.members = members;
        api = server.settings().forInstances(server.front().address.url());
        host = server.files().host();
        token = server.files().token();
    }

    Map<Zone.Driver, Driver> ofLeader(DriverContext context, Authority authority) {
        Function<Driver.Run, Map<String, String>> credentials = run -> ImmutableMap.<String, String>builder()
                .putAll(api)
                .put(InstanceVariables.TOKEN, authority.tokens().apply(run))
                .buildOrThrow();
        SecretFiles secrets = new SecretFiles(server.files().secrets());
        Driver standbys =
                new Reconnecting(context, zone -> new RemoteLink(zone, standby(zone), context, authority, credentials));
        return Map.of(
                Zone.Driver.SIM, new SimDriver(context),
                Zone.Driver.PROCESS, new ProcessZones(host, processes(withAddress(context), credentials), standbys),
                Zone.Driver.NOMAD,
                        new Reconnecting(
                                context, zone -> new NomadLink(zone, context, authority, credentials, secrets)),
                Zone.Driver.REMOTE,
                        new Reconnecting(
                                context,
                                zone -> new RemoteLink(
                                        zone, RemoteLink.target(zone), context, authority, credentials)));
    }

    private Driver processes(DriverContext context, Function<Driver.Run, Map<String, String>> credentials) {
        return new ProcessDriver(server.files().dir.instances(), server.files().secrets(), credentials, context);
    }

    private Target standby(Zone zone) throws IOException {
        return members.get().stream()
                .filter(member -> member.owner().host().equals(zone.getHost())
                        && !member.endpoint().isEmpty())
                .findFirst()
                .map(member ->
                        new Target(member.endpoint(), token, server.settings().caFile()))
                .orElseThrow(() -> new IOException("Its processes belong to the server '" + zone.getHost()
                        + "', which has not joined this store"));
    }

    /** Among several servers, an instance has an address by which any of them can reach it, whichever leads. */
    private DriverContext withAddress(DriverContext context) {
        String advertised =
                HostAndPort.fromString(server.front().address.endpoint()).getHost();
        return new DriverContext() {
            @Override
            public void report(Driver.Report report) {
                context.report(
                        report instanceof Driver.Started(Driver.Run run, Endpoint endpoint, Duration probation)
                                        && members.get().size() > 1
                                ? new Driver.Started(
                                        run,
                                        endpoint.toBuilder().setHost(advertised).build(),
                                        probation)
                                : report);
            }

            @Override
            public void report(String zone, ZoneReport report) {
                context.report(zone, report);
            }
        };
    }

    /** Serves this machine's process zones to the leader, as an agent would, until what it returns is closed. */
    Parts ofStandby() {
        Parts parts = new Parts();
        DriverService service = parts.add(new DriverService(
                caller -> Optional.of("The server at that address is now '" + host + "'")
                        .filter(_ -> !caller.getZone().getHost().equals(host)),
                this::processes));
        TokenCheck leaderOnly = new TokenCheck(
                presented -> members.get().stream()
                        .anyMatch(member -> member.owner().tokenHash().equals(Secrets.hash(presented))),
                "Only a server of this store may drive its zones");
        parts.add(server.front().alsoServe(ServerInterceptors.intercept(service, leaderOnly)));
        return parts;
    }
}
