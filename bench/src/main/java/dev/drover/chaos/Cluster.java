package dev.drover.chaos;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.control.access.Owner;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.BackendService;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.Zone;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;

/** Two servers on PostgreSQL, three agents and Traefik, each on a machine of its own, with one autoscaled group of web servers. */
final class Cluster {
    static final String GROUP = "projects/default/regions/lab/instanceGroupManagers/web";
    static final Duration LOST_AFTER = Duration.ofSeconds(10);

    /** Two probes a second apart, of which the last takes its whole second to time out. */
    static final Duration CHECK_THRESHOLD = Duration.ofSeconds(3);

    private static final Path INFRA = Path.of(".tools/infra/bin").toAbsolutePath();
    private static final Path JAVA_BIN = Path.of(System.getProperty("java.home"), "bin");
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(1);

    final Path folder = Files.setPosixFilePermissions(
            Files.createTempDirectory("drover-chaos"), PosixFilePermissions.fromString("rwx--x--x"));
    final Machine postgres = new Machine("postgres", 2, folder);
    final Machine traefik = new Machine("traefik", 3, folder);
    final List<Machine> servers = List.of(new Machine("server-1", 11, folder), new Machine("server-2", 12, folder));
    final List<Machine> agents =
            List.of(new Machine("a", 21, folder), new Machine("b", 22, folder), new Machine("c", 23, folder));

    private final Path certificate = folder.resolve("tls.pem");
    private final Path key = folder.resolve("tls.key");

    /** The server that answered last, which is asked first. */
    private volatile int preferred;

    private final Map<Machine, Connection> connections = new ConcurrentHashMap<>();

    Cluster() throws IOException, InterruptedException {
        Machine.shell(
                "%s/openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=chaos -keyout %s -out %s -addext subjectAltName=%s"
                        .formatted(
                                INFRA,
                                key,
                                certificate,
                                Stream.concat(servers.stream(), agents.stream())
                                        .map(machine -> "IP:" + machine.address)
                                        .collect(joining(","))));
        Path access = Files.writeString(folder.resolve("pg_hba.conf"), "host all all 10.77.0.0/24 trust\n");
        postgres.run(
                "ready to accept connections",
                List.of(
                        "env",
                        "PATH=" + INFRA + ":/usr/bin:/bin",
                        "bin/local-postgres",
                        folder + "/postgres",
                        "5432",
                        "--listen_addresses=" + postgres.address,
                        "--hba_file=" + access));
        for (Machine server : servers) {
            runDrover(server, "server", "--database=jdbc:postgresql://" + postgres.address + "/postgres?user=drover");
        }
        for (Machine agent : agents) {
            runDrover(agent, "agent");
        }
        createGroup();
        runTraefik();
    }

    DataDir dir(Machine machine) {
        return new DataDir(folder.resolve(machine.name));
    }

    private static List<String> drover(String... arguments) {
        String build = System.getProperty("build");
        return Stream.concat(
                        Stream.of(
                                JAVA_BIN + "/java",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-Xlog:disable",
                                "--enable-native-access=ALL-UNNAMED",
                                "--sun-misc-unsafe-memory-access=allow",
                                "-XX:AOTCache=" + build + "/drover.aot",
                                "-cp",
                                build + "/drover.jar",
                                "dev.drover.cli.Drover"),
                        Stream.of(arguments))
                .toList();
    }

    private void runDrover(Machine machine, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(drover(arguments));
        command.addAll(List.of(
                "--data-dir=" + dir(machine).root(),
                "--listen=" + machine.address,
                "--tls-cert=" + certificate,
                "--tls-key=" + key));
        machine.run("is ready", command);
    }

    /** Runs a {@code drover zones} command, as an operator would. */
    void zones(String arguments) throws IOException, InterruptedException {
        Machine.shell(String.join(
                " ",
                drover(
                        "zones",
                        arguments,
                        "--data-dir=" + dir(servers.getFirst()).root())));
    }

    private void create(Message prototype, String text) throws IOException {
        Message.Builder resource = prototype.newBuilderForType();
        TextFormat.merge(text, resource);
        var _ = connection(servers.getFirst()).resources(prototype).create(resource.build());
    }

    private void createGroup() throws IOException {
        for (Machine agent : agents) {
            create(
                    Zone.getDefaultInstance(),
                    "name: '%s' region: 'lab' driver: REMOTE lost_after_sec: %d remote { endpoint: '%s:8472' token_file: '%s' ca_file: '%s' }"
                            .formatted(
                                    agent.name,
                                    LOST_AFTER.toSeconds(),
                                    agent.address,
                                    dir(agent).tokenFile(),
                                    certificate));
        }
        create(InstanceTemplate.getDefaultInstance(), """
                name: 'web' properties { command: ['sh', '-c', 'echo $DROVER_INSTANCE >index.html; '
                  'exec %s/jwebserver -J-Xmx32m -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 -b 0.0.0.0 -p $PORT -o none'] }
                """.formatted(JAVA_BIN));
        create(
                HealthCheck.getDefaultInstance(),
                "name: 'web' check_interval_sec: 1 timeout_sec: 1 healthy_threshold: 1 unhealthy_threshold: 2 http_health_check {}");
        create(
                InstanceGroupManager.getDefaultInstance(),
                "name: 'web' region: 'lab' versions { instance_template: 'web' } auto_healing_policies { health_check: 'web' initial_delay_sec: 30 }");
        create(
                BackendService.getDefaultInstance(),
                "name: 'web' traefik_rule: 'PathPrefix(`/`)' connection_draining { draining_timeout_sec: 15 } backends { group: '"
                        + GROUP + "' }");
        create(Autoscaler.getDefaultInstance(), """
                name: 'web' region: 'lab' target: 'web' autoscaling_policy { min_num_replicas: 3 max_num_replicas: 12 stabilization_period_sec: 2
                  custom_metric_utilizations { metric: 'load' single_instance_assignment: 1 } }
                """);
    }

    /** With the published example for several servers. */
    private void runTraefik() throws IOException, InterruptedException {
        Path routes = Files.writeString(
                folder.resolve("drover.yml"),
                Files.readString(Path.of("examples/traefik/drover.yml"))
                        .replace("drover-1.example", servers.getFirst().address)
                        .replace("drover-2.example", servers.getLast().address)
                        .replace("/etc/drover/ca.pem", certificate.toString()));
        traefik.run(
                "Starting provider",
                List.of(
                        Path.of(".tools/chaos/bin/traefik").toAbsolutePath().toString(),
                        "--global.checkNewVersion=false",
                        "--global.sendAnonymousUsage=false",
                        "--log.level=INFO",
                        "--api.insecure=true",
                        "--entryPoints.web.address=:80",
                        "--entryPoints.web.asDefault=true",
                        "--entryPoints.drover.address=127.0.0.1:8471",
                        "--providers.providersThrottleDuration=100ms",
                        "--providers.file.filename=" + routes,
                        "--providers.http.endpoint=http://127.0.0.1:8471/v1/discovery/traefik",
                        "--providers.http.pollInterval=500ms",
                        "--providers.http.headers.Authorization=Bearer "
                                + Owner.readToken(dir(servers.getFirst()).token())));
    }

    private Connection connection(Machine server) {
        return connections.computeIfAbsent(
                server,
                _ -> new Connection(
                        new Target(server.address + ":8470", dir(server).token(), certificate.toString())));
    }

    /** Asks each server in turn. Empty if neither answers in time. */
    <T> Optional<T> ask(Function<Connection, T> question) {
        for (int tries = 0; tries < servers.size(); tries++) {
            int index = (preferred + tries) % servers.size();
            Machine machine = servers.get(index);
            Connection server = connection(machine);
            try (Context.CancellableContext brief = Context.ROOT.withDeadlineAfter(
                    CALL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS, ForkJoinPool.commonPool())) {
                AtomicReference<T> answer = new AtomicReference<>();
                brief.run(() -> answer.set(question.apply(server)));
                preferred = index;
                return Optional.ofNullable(answer.get());
            } catch (StatusRuntimeException _) {
                // A new channel has no back-off to sit out.
                connections.remove(machine, server);
                server.close();
            }
        }
        return Optional.empty();
    }

    Optional<Machine> leader() {
        return ask(server -> ServersGrpc.newBlockingStub(server.channel())
                        .describe(Empty.getDefaultInstance())
                        .getUrl())
                .flatMap(url -> servers.stream()
                        .filter(server -> url.contains(server.address + ":"))
                        .findFirst());
    }
}
