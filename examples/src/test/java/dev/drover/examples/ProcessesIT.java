package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static dev.drover.examples.Api.shell;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.client.Target;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens to odd processes under a root server, an ordinary user's and an agent. */
class ProcessesIT {
    private static final String SLEEP = "command: ['sleep', '600']";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Host.Running host;
    private Api api;

    @ParameterizedTest
    @EnumSource
    void aHostContainsItsProcesses(Host kind) throws Exception {
        host = kind.start(sandbox);
        api = host.api();
        String title = "daemon-" + ThreadLocalRandom.current().nextLong();
        Path secret = Files.createDirectories(host.dir().root().resolve("secrets/" + host.zone()))
                .resolve("key");
        Files.writeString(secret, "hunter2\n");
        host.group(
                "daemon",
                "command: ['perl', '-MPOSIX', '-e', 'fork and exit; setsid; $0 = q(" + title
                        + ") . q( ) x 9999; sleep 600']",
                2);
        host.group("background", shell("setsid sleep 600 & sleep 2"), 1);
        host.group("greedy", Api.GREEDY, 1);
        host.group(
                "talker",
                shell(
                                "echo a; echo b >/dev/stderr; echo $KEY $DROVER_INSTANCE_TOKEN; mkdir -p go/pkg; chmod -R a-w go; exec sleep 600")
                        + " secret_env { key: 'KEY' value: 'key' }",
                1);

        api.awaitStable("talker", 1);
        inheritsNothing(Iterables.getOnlyElement(api.pids("talker")));
        Files.writeString(secret, "rotated\n");
        assertThat(api.drover("groups logs talker").ok())
                .containsPattern(" 20\\S+Z a\\n.*Z b\\n.*Z \\(secret\\) \\(secret\\)\\n");
        long first = Iterables.getOnlyElement(api.pids("talker"));
        ProcessHandle.of(first).orElseThrow().destroyForcibly();
        eventually(() -> assertThat(api.pids("talker")).doesNotContain(first, 0L));

        api.awaitError("greedy", "OUT_OF_MEMORY");
        api.awaitError("daemon", "must stay in the foreground");
        api.awaitError("background", "must stay in the foreground");
        eventually(() ->
                assertThat(api.group("background").getStatus().getIsStable()).isFalse());
        for (String group : List.of("daemon", "background", "greedy", "talker")) {
            api.delete(group);
        }
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> commandLine(process).contains(title));
        assertThat(Sandbox.instanceFolders(host.dir())).isEmpty();
        assertThat(host.dir().instances().resolve("logs")).isDirectoryContaining("glob:**/talker-*.log");

        assertThatThrownBy(() -> host.group("image", SLEEP + " container_image: 'nginx'", 1))
                .hasMessageContaining("cannot honour container_image");
        startsNothingTwiceWithoutItsFiles();
    }

    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }

    private static void inheritsNothing(long pid) throws IOException {
        Path process = Path.of("/proc/" + pid);
        // The C library keeps signals 32 and 33 to itself.
        assertThat(Files.readString(process.resolve("status")))
                .containsPattern("SigBlk:\t0+\nSigIgn:\t0+(180+)?\n")
                .contains("Umask:\t0022");
        assertThat(Files.readString(process.resolve("environ")))
                .doesNotContainIgnoringCase("leak")
                .doesNotContain("XDG_");
        assertThat(process.resolve("fd").toFile().list()).containsExactlyInAnyOrder("0", "1", "2");
    }

    private void startsNothingTwiceWithoutItsFiles() throws Exception {
        host.group("web", SLEEP, 4);
        api.awaitStable("web", 4);
        Map<Long, String> before = api.processes("web");
        host.process().destroyForcibly().onExit().join();
        MoreFiles.deleteRecursively(host.dir().instances());
        host = host.restart();

        eventually(() -> assertThat(api.drover("faults").ok()).contains("was deleted while the instance ran"));
        api.awaitStable("web", 4);
        assertThat(api.processes("web")).hasSize(4).isEqualTo(before);
        api.delete("web");
        assertThat(api.processes("web")).isEmpty();
    }

    @Test
    void aRootServersGroupsCannotReadEachOtherAndKeepTheirDataWhenTheUserChanges() throws Exception {
        host = Host.ROOT_SERVER.start(sandbox);
        api = host.api();
        api.group(
                "db",
                shell("mkdir -p sub; echo run >>sub/runs; echo runs $(wc -l <sub/runs) as $(id -u); exec sleep 600"),
                "zone: 'local-a' target_size: 1 stateful_policy { disks { device_name: 'data' } }");
        api.awaitStable("db", 1);
        long pid = Iterables.getOnlyElement(api.pids("db"));
        Path folder = Iterables.getOnlyElement(Sandbox.instanceFolders(host.dir()));
        host.group(
                "neighbour",
                shell(
                        "cat /proc/%d/environ \"%2$s/data/sub/runs\" \"%2$s/output.log\" \"%2$s/metadata.json\" \"%3$s\"; exec sleep 600"
                                .formatted(pid, folder, host.dir().tokenFile())),
                1);
        api.awaitStable("neighbour", 1);
        assertThat(api.drover("groups logs neighbour").ok().lines().filter(line -> line.endsWith("Permission denied")))
                .hasSize(5);

        api.call(server -> server.resources(Zone.getDefaultInstance())
                .update(server.resources(Zone.getDefaultInstance()).get("zones/local-a").toBuilder()
                        .setRunAs("nobody")
                        .build()));
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();
        eventually(() -> assertThat(api.drover("groups logs db").ok()).contains("runs 2 as 65534"));
    }

    @Test
    void anEditorCannotRunCodeAsTheServersUserUntilTheZoneSaysSo() throws Exception {
        host = Host.USERS_SERVER.start(sandbox);
        api = host.api();
        api.template("t", SLEEP);
        String token = JsonParser.parseString(api.drover("tokens create ci --role editor --format=json")
                        .ok())
                .getAsJsonObject()
                .get("secret")
                .getAsString();
        InstanceGroupManager group = InstanceGroupManager.newBuilder()
                .setName("g")
                .setZone("local-a")
                .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                .build();
        assertThat(api.drover("zones list").ok()).contains("Only an admin of every project");

        try (Connection editor = new Connection(
                new Target(host.dir().runningServer().orElseThrow().endpoint(), token, ""))) {
            assertThatThrownBy(() -> editor.resources(group).create(group))
                    .hasMessageContaining("PERMISSION_DENIED")
                    .hasMessageContaining("run_as");
            api.call(server -> {
                Zone zone = server.resources(Zone.getDefaultInstance()).get("zones/local-a");
                return server.resources(zone)
                        .update(zone.toBuilder()
                                .setRunAs(zone.getRestrictions().getOnlyUser())
                                .build());
            });
            assertThat(editor.resources(group).create(group).getName()).isEqualTo("g");
        }
    }
}
