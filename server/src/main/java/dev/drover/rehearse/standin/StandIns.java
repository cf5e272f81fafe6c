package dev.drover.rehearse.standin;

import com.google.common.collect.ImmutableMap;
import com.google.gson.Gson;
import io.grpc.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The proxies of all the providers of one command. Terraform finds them through {@link #VARIABLE}. */
public final class StandIns implements AutoCloseable {
    public static final String VARIABLE = "TF_REATTACH_PROVIDERS";

    private final Path folder = Files.createTempDirectory("drover-");
    private final Scene scene;
    private final List<Server> servers = new ArrayList<>();
    private final List<ProviderPool> pools = new ArrayList<>();
    private final Map<String, Object> addresses = new TreeMap<>();

    public StandIns(Scene scene) throws IOException {
        this.scene = scene;
    }

    /**
     * Takes a provider's place, unless it is harmless.
     *
     * @param program starts the real provider, if it is installed
     */
    public synchronized void replace(String source, Optional<Supplier<ProcessBuilder>> program) throws IOException {
        if (Roles.justRuns(source, scene)) {
            return;
        }
        if (program.isEmpty() && !Roles.isDrover(source)) {
            listen(source, 6, () -> (_, _) -> {
                throw io.grpc.Status.FAILED_PRECONDITION
                        .withDescription(source
                                + " is not installed in the rehearsal. Run `drover rehearse DIR -- terraform init`.")
                        .asRuntimeException();
            });
            return;
        }
        ProviderPool pool = new ProviderPool(() -> Roles.isDrover(source)
                ? RealProvider.startDrovers(folder.resolve("drover" + pools.size()))
                : RealProvider.start(program.orElseThrow().get(), folder));
        pools.add(pool);
        listen(
                source,
                pool.first.protocol,
                () -> new ProviderSession(pool, Roles.realTypes(source, scene), scene)::answer);
    }

    private void listen(String source, int protocol, Supplier<ProviderProxy.Session> sessions) throws IOException {
        Path socket = folder.resolve(Integer.toString(servers.size()));
        servers.add(ProviderProxy.serve(socket, sessions));
        // With "Test", Terraform leaves the process running when it is done.
        addresses.put(
                source,
                ImmutableMap.of(
                        "Protocol",
                        "grpc",
                        "ProtocolVersion",
                        protocol,
                        "Pid",
                        ProcessHandle.current().pid(),
                        "Test",
                        true,
                        "Addr",
                        ImmutableMap.of("Network", "unix", "String", socket.toString())));
    }

    /** The value of {@link #VARIABLE}. */
    public synchronized String setting() {
        return new Gson().toJson(addresses);
    }

    /** A shutdown hook may call it too. */
    @Override
    public synchronized void close() {
        servers.forEach(Server::shutdownNow);
        pools.forEach(ProviderPool::close);
        org.apache.commons.io.FileUtils.deleteQuietly(folder.toFile());
    }
}
