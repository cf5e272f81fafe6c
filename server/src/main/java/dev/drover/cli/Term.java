package dev.drover.cli;

import com.google.common.collect.Lists;
import dev.drover.control.ControlPlane;
import dev.drover.control.loop.ControlLoop;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Store;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.History;
import dev.drover.drivers.SimDriver;
import dev.drover.health.NetworkProber;
import dev.drover.signals.PrometheusSource;
import dev.drover.store.PostgresDatabase;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A control plane that runs for as long as this server leads. Closing it leaves the instances running. */
final class Term implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Term.class);

    /** What stays the same from one term to the next. */
    record Context(
            ServerFiles files,
            ServerSettings settings,
            boolean emulated,
            Front front,
            RevokedTokens revoked,
            Faults faults) {}

    private final Parts parts = new Parts();

    /**
     * @param store is closed with it
     * @param members the servers that share the store
     */
    Term(Context server, Store store, Supplier<List<PostgresDatabase.Member>> members) throws IOException {

        parts.add(store);
        try {
            server.files().requireSameStore(Fleet.storeId(store::load));
            Drivers drivers = new Drivers(server, members);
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
                            () -> Lists.transform(members.get(), PostgresDatabase.Member::owner),
                            (context, authority) -> server.emulated()
                                    ? SimDriver.forEveryZone(context)
                                    : drivers.ofLeader(context, authority),
                            parts.add(new NetworkProber(server.faults())),
                            parts.add(new PrometheusSource()),
                            server.revoked(),
                            server.faults(),
                            Runtime.getRuntime().maxMemory())));
            server.files().rememberStore(plane.info().getStoreId());
            runLoop(plane.loop);
            server.front().serve(plane);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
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
