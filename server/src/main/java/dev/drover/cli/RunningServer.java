package dev.drover.cli;

import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.common.net.InetAddresses;
import dev.drover.client.DataDir;
import dev.drover.compute.ComputeApi;
import dev.drover.control.ControlPlane;
import dev.drover.control.Token;
import dev.drover.control.loop.ControlLoop;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.ports.Prober;
import dev.drover.control.ports.Store;
import dev.drover.drivers.SimDriver;
import dev.drover.drivers.process.ProcessDriver;
import dev.drover.grpc.GrpcApi;
import dev.drover.health.NetworkProber;
import dev.drover.http.Handler;
import dev.drover.http.HttpApi;
import dev.drover.http.Routes;
import dev.drover.signals.PrometheusSource;
import dev.drover.store.SqliteStore;
import dev.drover.v1.Zone;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server, put together and started. Closing it leaves its instances running. */
final class RunningServer implements AutoCloseable {
    /** A port of 0 is any free one. */
    record Options(DataDir dir, boolean emulated, Optional<Instant> now, int grpcPort, int httpPort) {}

    private static final Logger LOG = LoggerFactory.getLogger(RunningServer.class);
    private static final int TOKEN_BYTES = 32;
    /** Others may pass through, so that an instance that runs as another user reaches its own folder. */
    private static final String PASSABLE = "rwx--x--x";

    private static final String PRIVATE = "rwx------";

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final Options options;

    RunningServer(Options options) throws IOException {
        this.options = options;
        try {
            start(options.dir());
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Holds a data directory against any other server until it is closed. */
    static FileChannel lock(DataDir dir) throws IOException {
        FileChannel file =
                FileChannel.open(dir.root().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new CommandFailure("A server is already running in " + dir.root()
                    + ". End it with `drover stop`, or give another --data-dir.");
        }
        return file;
    }

    private void start(DataDir dir) throws IOException {
        if (Files.isRegularFile(dir.root())) {
            throw new CommandFailure(dir.root() + " is a file. Give --data-dir a directory.");
        }
        if (!Files.isDirectory(dir.root()) || MoreFiles.listFiles(dir.root()).isEmpty()) {
            PrivateFiles.folder(dir.root(), PASSABLE);
        }
        parts.push(lock(dir));
        Token token = token(dir);
        Store store = new SqliteStore(
                PrivateFiles.folder(dir.root().resolve("store"), PRIVATE).resolve("drover.db"));
        parts.push(store);
        if (!options.emulated()) {
            PrivateFiles.folder(dir.instances(), PASSABLE);
            PrivateFiles.folder(dir.root().resolve("secrets"), PRIVATE);
        }
        Prober prober = new NetworkProber();
        parts.push(prober);
        MetricSource metrics = new PrometheusSource();
        parts.push(metrics);
        HttpApi http = listen("--http-port", options.httpPort(), HttpApi::new);
        parts.push(http);
        ControlPlane plane = new ControlPlane(
                store,
                new ControlPlane.Setting(
                        options.emulated(),
                        options.now(),
                        InstantSource.system(),
                        System::nanoTime,
                        new SplittableRandom(new SecureRandom().nextLong()),
                        context -> drivers(context, http.url(), token),
                        prober,
                        metrics));
        parts.push(plane);
        runLoop(plane.loop);

        Server grpc = listen(
                "--grpc-port",
                options.grpcPort(),
                address -> GrpcApi.build(NettyServerBuilder.forAddress(address), plane, token, http.url())
                        .start());
        parts.push(grpc::shutdownNow);
        Handler compute = new ComputeApi(plane, token);
        http.serve(Map.of(
                "/",
                new Routes(plane, token),
                "/compute/",
                compute,
                "/batch",
                compute,
                "/console",
                new dev.drover.console.Console(plane, token)));
        PrivateFiles.write(
                dir.noticeFile(), DataDir.notice("127.0.0.1:" + grpc.getPort(), http.url(), options.emulated()));
    }

    private static Token token(DataDir dir) throws IOException {
        if (!Files.exists(dir.tokenFile())) {
            byte[] secret = new byte[TOKEN_BYTES];
            new SecureRandom().nextBytes(secret);
            PrivateFiles.write(dir.tokenFile(), HexFormat.of().formatHex(secret) + "\n");
        }
        if (dir.token().isEmpty()) {
            throw new CommandFailure(dir.tokenFile() + " is empty. Delete it, and the server will write a new token.");
        }
        return new Token(dir.token());
    }

    private Map<Zone.Driver, Driver> drivers(DriverContext context, String url, Token token) {
        Function<Driver.Run, Map<String, String>> credentials =
                run -> Map.of("DROVER_URL", url, "DROVER_INSTANCE_TOKEN", token.forInstance(run));
        Driver sim = new SimDriver(context);
        Driver process = options.emulated()
                ? sim
                : new ProcessDriver(
                        options.dir().instances(), options.dir().root().resolve("secrets"), credentials, context);
        return Map.of(Zone.Driver.SIM, sim, Zone.Driver.PROCESS, process);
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
        parts.push(() -> {
            loop.end();
            thread.join();
        });
    }

    private interface Listener<T> {
        T open(InetSocketAddress address) throws IOException;
    }

    private static <T> T listen(String option, int port, Listener<T> listener) {
        try {
            return listener.open(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port));
        } catch (IOException | IllegalArgumentException e) {
            throw new CommandFailure("Port %d cannot be used (%s). Choose another with %s, or 0 for any free one."
                    .formatted(port, Throwables.getRootCause(e).getMessage(), option));
        }
    }

    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("Part of the server did not close cleanly", e);
            }
        }
    }
}
