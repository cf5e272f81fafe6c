package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shim and the resident host, when runs overlap, die or are interrupted. */
class PluginHostIT {
    private static final String TEMPLATE = "resource \"drover_compute_instance_template\" \"t\" { name = \"t\" }\n";

    /** On an emulator whose clock is stopped, it waits until the clock is moved. */
    private static final String SLOW_GROUP = TEMPLATE + """
        resource "drover_zone" "slow" {
          name          = "slow"
          region        = "lab"
          boot_time_sec = 60
        }
        resource "drover_compute_instance_group_manager" "g" {
          name                      = "g"
          zone                      = drover_zone.slow.name
          target_size               = 1
          wait_for_instances        = true
          wait_for_instances_status = "UPDATED"
          version { instance_template = drover_compute_instance_template.t.id }
        }
        """;

    private static final String[] EMULATOR = {"--emulate", "--now=2027-03-15T06:00:00Z"};

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Terraform terraform;
    private Path log;

    @BeforeEach
    void prepare() {
        terraform = new Terraform(sandbox, "terraform");
        log = sandbox.home.resolve("apply.log");
    }

    private List<ProcessHandle> processes(boolean shims) {
        return sandbox.pluginProcesses().stream()
                .filter(process -> process.info().commandLine().orElse("").contains("shim.jar") == shims)
                .toList();
    }

    private Process applyUntilItWaits() throws Exception {
        terraform.configure(SLOW_GROUP);
        Process apply = sandbox.start(
                log,
                Stream.concat(
                                Stream.of("env", "--default-signal=INT"),
                                terraform.command("apply", "-auto-approve").stream())
                        .toList());
        try (Connection server = sandbox.connect()) {
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> !server.resources(InstanceGroupManager.getDefaultInstance())
                            .list("", "g")
                            .isEmpty());
        }
        return apply;
    }

    @Test
    void twentyRunsAtOnceKeepTheirOwnSettings() throws Exception {
        terraform.configure(TEMPLATE);
        List<DataDir> servers = IntStream.range(0, 4)
                .mapToObj(i -> new DataDir(sandbox.home.resolve("server" + i)))
                .toList();
        for (DataDir server : servers) {
            sandbox.startServer("--emulate", "--data-dir=" + server.root());
        }
        List<Process> runs = new ArrayList<>();
        for (int run = 0; run < 20; run++) {
            DataDir server = servers.get(run % 4);
            sandbox.environment.putAll(Map.of(
                    "DROVER_ENDPOINT",
                    server.runningServer().orElseThrow().endpoint(),
                    "DROVER_TOKEN",
                    run == 19 ? "wrong" : server.token(),
                    "DROVER_PROJECT",
                    "p" + run));
            runs.add(sandbox.start(
                    sandbox.home.resolve("log" + run),
                    terraform.command("apply", "-auto-approve", "-state=state" + run)));
        }
        for (int run = 0; run < 20; run++) {
            assertThat(runs.get(run).waitFor()).as("run %d", run).isEqualTo(run == 19 ? 1 : 0);
        }
        for (int i = 0; i < 4; i++) {
            try (Connection server = new Connection(Target.local(List.of(servers.get(i))))) {
                assertThat(server.resources(InstanceTemplate.getDefaultInstance())
                                .list("", ""))
                        .extracting(InstanceTemplate::getProject)
                        .containsExactlyInAnyOrderElementsOf(IntStream.iterate(i, run -> run < 19, run -> run + 4)
                                .mapToObj(run -> "p" + run)
                                .toList());
            }
        }
        assertThat(sandbox.pluginProcesses()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"terraform", "shim", "host"})
    void aKillLeavesNoStrayProcessAndTheNextRunWorks(String victim) throws Exception {
        sandbox.startServer(EMULATOR);
        Process apply = applyUntilItWaits();
        (victim.equals("terraform") ? List.of(apply.toHandle()) : processes(victim.equals("shim")))
                .forEach(ProcessHandle::destroyForcibly);
        assertThat(apply.waitFor(30, TimeUnit.SECONDS)).isTrue();
        await().until(() -> processes(true).isEmpty());
        terraform.run("plan").ok();
        assertThat(sandbox.pluginProcesses()).hasSize(1);
    }

    @Test
    void ctrlCEndsAWaitAndKeepsWhatWasMade() throws Exception {
        sandbox.startServer(EMULATOR);
        Process apply = applyUntilItWaits();
        sandbox.run(List.of(
                        "sh",
                        "-c",
                        "kill -INT " + apply.pid() + " "
                                + processes(true).getFirst().pid()))
                .ok();
        assertThat(apply.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(terraform.run("state", "list").ok()).contains("drover_compute_instance_group_manager.g");
    }

    @Test
    void anApplyOutlastsARestartOfTheServer() throws Exception {
        sandbox.startServer(EMULATOR);
        Process apply = applyUntilItWaits();
        sandbox.killServer();
        sandbox.startServer(EMULATOR);
        sandbox.drover("clock", "advance", "1m").ok();
        assertThat(apply.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(Files.readString(log)).contains("3 added");
        terraform.planIsEmpty();
    }

    @Test
    void anUpgradeGetsAHostOfItsOwnAndAPlanLaunchesThreeTimes() throws Exception {
        terraform.configure(TEMPLATE);
        sandbox.environment.put("TF_LOG", "debug");
        String debug = terraform.run("plan").ok();
        assertThat(debug.lines().filter(line -> line.contains("plugin started")))
                .hasSize(3);
        assertThat(debug).doesNotContain("failed to exit gracefully");
        sandbox.environment.remove("TF_LOG");
        ProcessHandle old = Iterables.getOnlyElement(sandbox.pluginProcesses());

        Path newer =
                Files.copy(Programs.CHECKOUT.resolve("server/target/drover.jar"), sandbox.home.resolve("newer.jar"));
        sandbox.run(List.of(
                        Sandbox.JAVA.replaceFirst("java$", "jar"), "--update", "--file", newer.toString(), "main.tf"))
                .ok();
        sandbox.run(List.of(Sandbox.JAVA, "-jar", newer.toString(), "provider", "install"))
                .ok();
        // Were the old host asked, the plan would hang.
        sandbox.run(List.of("sh", "-c", "kill -STOP " + old.pid())).ok();
        terraform.run("plan").ok();
        assertThat(sandbox.pluginProcesses()).hasSize(2);

        Path launch = sandbox.home.resolve(".terraform.d/plugins/drover.internal/drover/drover/runtime/launch");
        Files.writeString(launch, Files.readString(launch).replace("/bin/java", "/bin/gone"));
        assertThat(terraform.run("plan").failed()).contains("needs Java 25");
    }
}
