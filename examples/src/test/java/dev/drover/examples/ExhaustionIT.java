package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static dev.drover.examples.Api.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.drivers.process.Shutdown;
import dev.drover.v1.CreateInstanceTemplateRequest;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.InstanceTemplatesGrpc;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Uses up the file limit, the process limit, the disk and the heap under a real server. */
class ExhaustionIT {
    private static final String SLEEP = "command: ['sleep', '600']";
    private static final String INSTANCES = "/compute/v1/projects/default/zones/us-central1-a/instances";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final List<Socket> sockets = new ArrayList<>();

    @AfterEach
    void closeSockets() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        sockets.clear();
    }

    /** Adopted instances, which a server can watch only through /proc. */
    private static Host.Running withAdopted(Host.Running first) throws IOException {
        first.group("web", SLEEP, 3);
        first.api().awaitStable("web", 3);
        Host.Running host = first.restart();
        host.api().awaitStable("web", 3);
        return host;
    }

    private static void isUntouchedAndWorks(Host.Running host, Set<Long> pids) {
        Api api = host.api();
        api.awaitStable("web", 3);
        api.edit("web", group -> group.setTargetSize(4));
        api.awaitStable("web", 4);
        assertThat(api.pids("web")).containsAll(pids);
        assertThat(api.processes("web")).hasSize(4);
        assertThat(host.process().isAlive()).isTrue();
    }

    /** As the process's own user, since root in a container may not change another's limits. */
    private void limit(Host.Running host, String limit) throws Exception {
        Object uid = Files.getAttribute(host.dir().root(), "unix:uid");
        List<String> command = new ArrayList<>(
                new UnixSystem().getUid() == 0
                        ? List.of("setpriv", "--reuid=" + uid, "--regid=" + uid, "--clear-groups")
                        : List.of());
        command.addAll(List.of("prlimit", "--pid=" + host.process().pid(), limit));
        sandbox.run(command).ok();
    }

    @ParameterizedTest
    @EnumSource(names = {"USERS_SERVER", "AGENT"})
    void idleConnectionsAndThenNoDescriptorsAtAllHarmNoInstance(Host kind) throws Exception {
        Host.Running host = withAdopted(kind.start(sandbox, "prlimit", "--nofile=256"));
        Set<Long> pids = host.api().pids("web");
        DataDir.Notice notice = host.dir().runningServer().orElseThrow();
        for (String address :
                notice.url().isEmpty() ? List.of(notice.endpoint()) : List.of(notice.endpoint(), notice.url())) {
            for (int i = 0; i < 300; i++) {
                sockets.add(new Socket(
                        InetAddress.getLoopbackAddress(),
                        Integer.parseInt(address.substring(address.lastIndexOf(':') + 1))));
            }
        }
        File descriptors = new File("/proc/" + host.process().pid() + "/fd");
        await().during(Duration.ofSeconds(2)).until(() -> descriptors.list().length < 230);
        closeSockets();

        limit(host, "--nofile=3:");
        await().during(Duration.ofSeconds(3))
                .until(() -> host.api().processes("web").size() == 3);
        limit(host, "--nofile=256:");

        isUntouchedAndWorks(host, pids);
        assertThat(host.api().drover("faults").ok()).contains("Too many open files");
    }

    @Test
    void aServerThatCanStartNoProcessOrThreadGoesOnAndRecovers() throws Exception {
        Host.Running host = withAdopted(Host.USERS_SERVER.start(sandbox));
        Api api = host.api();
        Set<Long> pids = api.pids("web");

        limit(host, "--nproc=1:");
        host.group("late", SLEEP, 2);
        api.awaitError("late", "START_FAILED");
        assertThat(Api.fetch(api.url() + "/healthz").statusCode()).isEqualTo(200);
        limit(host, "--nproc=2000:");

        api.awaitStable("late", 2);
        assertThat(api.processes("late")).hasSize(2);
        isUntouchedAndWorks(host, pids);
    }

    @Test
    void whenAnInstanceFillsTheDiskOthersAreRepairedAndItsGroupCanBeDeleted() throws Exception {
        Host.assumeRoot();
        String disk = Files.createDirectory(sandbox.home.resolve("host")).toString();
        sandbox.run(List.of("mount", "-t", "tmpfs", "-o", "size=48m", "drover", disk))
                .ok();
        try {
            Host.Running host = withAdopted(Host.ROOT_SERVER.start(sandbox));
            Api api = host.api();
            host.group("hog", shell("cat /dev/zero >big; exec sleep 600"), 1);
            eventually(() ->
                    assertThat(Api.fetch(api.url() + "/healthz").statusCode()).isEqualTo(503));
            assertThatThrownBy(() -> api.template("more", SLEEP)).hasMessageContaining("is full");

            host = host.restart();
            // An instance that goes on writing takes whatever space a stopped server gives up.
            host.process().destroy();
            host.process().onExit().join();
            sandbox.run(List.of("sh", "-c", "cat /dev/zero >>host/instances/$(ls host/instances | grep hog-)/data/big"))
                    .failed();
            host = host.restart();

            long victim = api.pids("web").iterator().next();
            ProcessHandle.of(victim).orElseThrow().destroyForcibly();
            eventually(() -> assertThat(api.pids("web")).doesNotContain(victim, 0L));
            // More commits than the store's log has room for.
            for (int i = 0; i < 400; i++) {
                String text = "edit " + i;
                api.edit("web", group -> group.setDescription(text));
            }
            Set<Long> pids = api.pids("web");
            api.delete("hog");

            isUntouchedAndWorks(host, pids);
            eventually(() ->
                    assertThat(Api.fetch(api.url() + "/healthz").statusCode()).isEqualTo(200));
            assertThat(host.restart().api().group("web").getDescription()).isEqualTo("edit 399");
        } finally {
            Shutdown.stopAll(new DataDir(Path.of(disk)).instances(), Duration.ZERO);
            sandbox.run(List.of("umount", "--lazy", disk)).ok();
        }
    }

    @Test
    void aSmallHeapRefusesWhatItCannotHoldAndStartsAgain() throws Exception {
        sandbox.environment.put("JAVA_TOOL_OPTIONS", "-Xmx192m -XX:+ExitOnOutOfMemoryError");
        Process server = sandbox.startServer("--emulate");
        Api api = new Api(sandbox, sandbox.dataDir(true));
        api.group(
                "large",
                "metadata { key: 'script' value: '" + "x".repeat(1_500_000) + "' }",
                "zone: 'us-central1-a' target_size: 1000");
        api.awaitStable("large", 1000);
        String page = api.get(INSTANCES);
        assertThat(page.length()).isBetween(1_500_000, 4 << 20);
        assertThat(page.contains("nextPageToken")).isTrue();

        refusesStalledUploads(api);
        refusesTooManyLargeCalls(api);
        refusesRepliesThatNobodyReads(api);

        AtomicInteger groups = new AtomicInteger();
        assertThatThrownBy(() -> {
                    while (groups.get() < 200) {
                        api.create(
                                InstanceGroupManager.getDefaultInstance(),
                                "name: 'g" + groups
                                        + "' region: 'us-central1' target_size: 2000 versions { instance_template: 'large' }");
                        groups.incrementAndGet();
                    }
                })
                .hasMessageContaining("RESOURCE_EXHAUSTED")
                .hasMessageContaining("-Xmx");
        api.awaitStable("g" + (groups.get() - 1), 2000);
        assertThat(server.isAlive()).isTrue();

        sandbox.killServer();
        sandbox.startServer("--emulate");
        api.awaitStable("g" + (groups.get() - 1), 2000);
        api.delete("g0");
        api.group("again", "", "region: 'us-central1' target_size: 1000");
    }

    /** Each call is refused in any case, and so holds its bytes only until it is answered. */
    private static void refusesTooManyLargeCalls(Api api) {
        CreateInstanceTemplateRequest request = CreateInstanceTemplateRequest.newBuilder()
                .setResource(InstanceTemplate.newBuilder().setName("Not a name").setDescription("x".repeat(3_000_000)))
                .build();
        List<Status.Code> codes = api.call(server -> IntStream.range(0, 20)
                .mapToObj(_ ->
                        InstanceTemplatesGrpc.newFutureStub(server.channel()).create(request))
                .toList()
                .stream()
                .map(reply -> Status.fromThrowable(catchThrowable(reply::get)).getCode())
                .toList());
        assertThat(codes).containsOnly(Status.Code.RESOURCE_EXHAUSTED, Status.Code.INVALID_ARGUMENT);
    }

    private static void refusesRepliesThatNobodyReads(Api api) {
        GetRequest request = GetRequest.newBuilder()
                .setPath("projects/default/global/instanceTemplates/large")
                .build();
        try (Connection stalled = new Connection(Target.local(List.of(api.dir())))) {
            List<ClientCall<GetRequest, InstanceTemplate>> calls = new ArrayList<>();
            for (int i = 0; i < 400; i++) {
                var call = stalled.channel().newCall(InstanceTemplatesGrpc.getGetMethod(), CallOptions.DEFAULT);
                call.start(new ClientCall.Listener<>() {}, new Metadata());
                call.sendMessage(request);
                call.halfClose();
                calls.add(call);
            }
            eventually(() -> assertThatThrownBy(
                            () -> api.call(server -> server.resources(InstanceTemplate.getDefaultInstance())
                                    .get(request.getPath())))
                    .hasMessageContaining("in flight"));
            assertThat(api.group("large").getTargetSize()).isEqualTo(1000);
            calls.forEach(call -> call.cancel("Done", null));
        }
        eventually(() -> assertThatCode(() -> api.call(server ->
                        server.resources(InstanceTemplate.getDefaultInstance()).get(request.getPath())))
                .doesNotThrowAnyException());
    }

    private void refusesStalledUploads(Api api) throws Exception {
        byte[] head = ("POST " + INSTANCES + " HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer "
                        + api.dir().token() + "\r\nContent-Length: 2000000\r\n\r\n")
                .getBytes(UTF_8);
        for (int i = 0; i < 200; i++) {
            Socket socket = new Socket(
                    InetAddress.getLoopbackAddress(), URI.create(api.url()).getPort());
            sockets.add(socket);
            socket.getOutputStream().write(head);
            socket.getOutputStream().write(new byte[1_999_000]);
        }
        assertThat(new String(sockets.getLast().getInputStream().readNBytes(12), UTF_8))
                .isEqualTo("HTTP/1.1 429");
        assertThat(Api.fetch(api.url() + "/healthz").statusCode()).isEqualTo(200);
        closeSockets();
    }
}
