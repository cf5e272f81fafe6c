package dev.drover.examples;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** Calls a sandbox's server, with resources written as Protobuf text. Each call has its own connection, so a server may restart. */
record Api(Sandbox sandbox, DataDir dir) {
    static final String JWEBSERVER =
            Path.of(Sandbox.JAVA).resolveSibling("jwebserver").toString();

    /** The properties of a web server that answers with its name. */
    static final String WEB = shell("echo $DROVER_INSTANCE >index.html; exec " + JWEBSERVER
            + " -J-Xmx32m -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 --port $PORT --output none");

    /** Grows to 200 MB, with a limit of 50. */
    static final String GREEDY =
            "command: ['perl', '-e', '$x = q(x); $x x= 200e6; sleep 600'] resources { memory_mb: 50 }";

    Api(Sandbox sandbox) {
        this(sandbox, sandbox.dataDir(false));
    }

    static String shell(String script) {
        return "command: ['sh', '-c', '" + TextFormat.escapeBytes(ByteString.copyFromUtf8(script)) + "']";
    }

    @CanIgnoreReturnValue
    <T> T call(Function<Connection, T> work) {
        try (Connection server = new Connection(Target.local(List.of(dir)))) {
            return work.apply(server);
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Message> T overlay(T base, String text) {
        Message.Builder builder = base.toBuilder();
        try {
            TextFormat.merge(text, builder);
        } catch (TextFormat.ParseException e) {
            throw new AssertionError(text, e);
        }
        return (T) builder.build();
    }

    @CanIgnoreReturnValue
    <T extends Message> T create(T prototype, String text) {
        return call(server -> server.resources(prototype).create(overlay(prototype, text)));
    }

    void zone(String text) {
        create(Zone.getDefaultInstance(), text);
    }

    void template(String name, String properties) {
        create(InstanceTemplate.getDefaultInstance(), "name: '" + name + "' properties { " + properties + " }");
    }

    /** An HTTP check that gives its verdicts within two seconds. */
    void quickCheck(String name) {
        create(
                HealthCheck.getDefaultInstance(),
                "name: '" + name
                        + "' check_interval_sec: 1 timeout_sec: 1 healthy_threshold: 1 unhealthy_threshold: 2 http_health_check {}");
    }

    /** With a template of the same name. */
    void group(String name, String properties, String text) {
        template(name, properties);
        create(
                InstanceGroupManager.getDefaultInstance(),
                "name: '%1$s' versions { instance_template: '%1$s' } %2$s".formatted(name, text));
    }

    InstanceGroupManager group(String name) {
        return call(server -> server.resources(InstanceGroupManager.getDefaultInstance())
                .list("", name)
                .getFirst());
    }

    void edit(String name, Consumer<InstanceGroupManager.Builder> edit) {
        InstanceGroupManager.Builder group = group(name).toBuilder();
        edit.accept(group);
        call(server ->
                server.resources(InstanceGroupManager.getDefaultInstance()).update(group.build()));
    }

    List<ManagedInstance> instances(String group) {
        return call(server -> server.instancesOf(group(group).getPath()));
    }

    Sandbox.Result drover(String line) throws IOException, InterruptedException {
        return sandbox.drover(Stream.concat(Splitter.on(' ').splitToStream(line), Stream.of("--data-dir=" + dir.root()))
                .toArray(String[]::new));
    }

    /** Waits until one of the group's errors has some text in its code or its message. */
    void awaitError(String group, String text) {
        GroupPageRequest request =
                GroupPageRequest.newBuilder().setPath(group(group).getPath()).build();
        eventually(() -> assertThat(
                        call(server -> server.instances().listErrors(request)).toString())
                .contains(text));
    }

    void delete(String group) {
        DeleteRequest request =
                DeleteRequest.newBuilder().setPath(group(group).getPath()).build();
        call(server -> InstanceGroupManagersGrpc.newBlockingStub(server.channel())
                .withDeadlineAfter(Duration.ofSeconds(60))
                .delete(request));
    }

    Set<Long> pids(String group) {
        return instances(group).stream()
                .map(instance -> instance.getEndpoint().getPid())
                .collect(toSet());
    }

    void awaitStable(String group, int serving) {
        eventually(() -> assertThat(group(group).getStatus())
                .matches(status -> status.getIsStable() && status.getServing() == serving));
    }

    static void eventually(ThrowingRunnable check) {
        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptions()
                .untilAsserted(check);
    }

    String url() {
        return dir.runningServer().orElseThrow().url();
    }

    /** A GET with the server's own token. */
    String get(String path) throws IOException, InterruptedException {
        return fetch(url() + path, "Authorization", "Bearer " + dir.token()).body();
    }

    /** @param headers names and values in turn */
    static HttpResponse<String> fetch(String url, String... headers) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).version(HttpClient.Version.HTTP_1_1);
        try (HttpClient client = HttpClient.newHttpClient()) {
            return client.send(
                    (headers.length == 0 ? request : request.headers(headers)).build(),
                    HttpResponse.BodyHandlers.ofString());
        }
    }

    /** The sum of a group's series of one metric. */
    double metric(String name, String group) throws IOException, InterruptedException {
        return get("/metrics")
                .lines()
                .filter(line -> line.startsWith(name + "{") && line.contains("group=\"" + group + "\""))
                .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' '))))
                .reduce(Double::sum)
                .orElseThrow();
    }

    /** The truth about a group: the process id of each live instance's supervisor in this sandbox, with its data directory's name. */
    Map<Long, String> processes(String group) {
        Pattern run =
                Pattern.compile(Pattern.quote(sandbox.home + "/") + "(.+)/instances/" + group + "-[^/]+/run-\\d+");
        Map<Long, String> found = new TreeMap<>();
        ProcessHandle.allProcesses()
                .forEach(process -> Stream.of(process.info().arguments().orElse(new String[0]))
                        .map(run::matcher)
                        .filter(Matcher::matches)
                        .forEach(match -> found.put(process.pid(), match.group(1))));
        return found;
    }
}
