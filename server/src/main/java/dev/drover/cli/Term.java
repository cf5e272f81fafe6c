package dev.drover.cli;

import com.google.common.collect.ImmutableMap;
import dev.drover.control.ControlPlane;
import dev.drover.control.access.Owner;
import dev.drover.control.loop.ControlLoop;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.Store;
import dev.drover.control.state.History;
import dev.drover.drivers.Reconnecting;
import dev.drover.drivers.SecretFiles;
import dev.drover.drivers.SimDriver;
import dev.drover.drivers.nomad.NomadLink;
import dev.drover.drivers.process.ProcessDriver;
import dev.drover.drivers.remote.RemoteLink;
import dev.drover.health.NetworkProber;
import dev.drover.resources.InstanceVariables;
import dev.drover.signals.PrometheusSource;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A control plane that runs for as long as this server leads. Closing it leaves the instances running. */
final class Term implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Term.class);

    /** What stays the same from one term to the next. */
    record Context(ServerFiles files, ServerSettings settings, boolean emulated, Front front) {}

    private final Parts parts = new Parts();
    private final Context server;

    /** @param store is closed with it */
    Term(Context server, Store store, Supplier<List<Owner>> owners) throws IOException {
        this.server = server;
        parts.add(store);
        try {
            Map<String, String> api =
                    server.settings().forInstances(server.front().address.url());
            ControlPlane plane = parts.add(new ControlPlane(
                    store,
                    new ControlPlane.Setting(
                            server.emulated(),
                            History.LIMIT,
                            server.settings().now(),
                            InstantSource.system(),
                            System::nanoTime,
                            new SplittableRandom(new SecureRandom().nextLong()),
                            server.files().host(),
                            owners,
                            (context, authority) -> server.emulated()
                                    ? SimDriver.forEveryZone(context)
                                    : drivers(context, authority, api),
                            parts.add(new NetworkProber()),
                            parts.add(new PrometheusSource()))));
            runLoop(plane.loop);
            server.front().serve(plane);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private Map<Zone.Driver, Driver> drivers(DriverContext context, Authority authority, Map<String, String> api) {
        Function<Driver.Run, Map<String, String>> credentials = run -> ImmutableMap.<String, String>builder()
                .putAll(api)
                .put(InstanceVariables.TOKEN, authority.tokens().apply(run))
                .buildOrThrow();
        SecretFiles secrets = new SecretFiles(server.files().secrets());
        return Map.of(
                Zone.Driver.SIM, new SimDriver(context),
                Zone.Driver.PROCESS,
                        new ProcessDriver(
                                server.files().dir.instances(), server.files().secrets(), credentials, context),
                Zone.Driver.NOMAD,
                        new Reconnecting(
                                context, zone -> new NomadLink(zone, context, authority, credentials, secrets)),
                Zone.Driver.REMOTE,
                        new Reconnecting(context, zone -> new RemoteLink(zone, context, authority, credentials)));
    }

    private void runLoop(ControlLoop loop) {
        Thread thread = Thread.ofPlatform()
                .name("control-loop")
                .uncaughtExceptionHandler((_, failure) -> {
                    // A server that answers but never acts would be worse than none, and a restart loses nothing.
                    LOG.error("The control loop failed, so the server exits", failure);
                    Runtime.getRuntime().halt(1);
                })
                .start(() -> {
                    try {
                        loop.run();
                    } catch (InterruptedException _) {
                        Thread.currentThread().interrupt();
                    }
                });
        parts.add(() -> {
            loop.end();
            thread.join();
        });
    }

    @Override
    public void close() {
        parts.close();
    }
}
