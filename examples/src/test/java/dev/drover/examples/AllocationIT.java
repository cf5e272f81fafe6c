package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.client.Connection;
import dev.drover.v1.ManagedInstance;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AllocationIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static String page(int port) {
        try {
            var connection =
                    URI.create("http://127.0.0.1:" + port + "/").toURL().openConnection();
            connection.setReadTimeout(5000);
            connection.setRequestProperty("Connection", "close");
            try (InputStream body = connection.getInputStream()) {
                return new String(body.readAllBytes(), UTF_8).strip();
            }
        } catch (IOException _) {
            return "";
        }
    }

    /**
     * Those that did not answer are asked again, so that a pair that hands over mid-count is not missed on both sides.
     */
    private List<String> answers(Connection server) {
        Map<String, String> answers = new HashMap<>();
        for (int look = 0; look < 2; look++) {
            for (ManagedInstance instance :
                    server.instancesOf("projects/default/regions/local/instanceGroupManagers/site")) {
                if (instance.hasEndpoint()
                        && answers.getOrDefault(instance.getName(), "").isEmpty()) {
                    answers.put(instance.getName(), page(instance.getEndpoint().getPort()));
                }
            }
        }
        return answers.values().stream().filter(answer -> !answer.isEmpty()).toList();
    }

    @Test
    void anUpdateRollsThroughNineWebServersWithNineAlwaysAnsweringAndAHungOneIsRepaired() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer();
        terraform.apply(Terraform.example("rolling-update"));

        sandbox.environment.put("TF_VAR_release", "2");
        Path log = sandbox.home.resolve("apply.log");
        Process apply = sandbox.start(log, terraform.command("apply", "-auto-approve"));
        Set<Long> updated = new TreeSet<>();
        try (Connection server = sandbox.connect()) {
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> {
                        List<String> answers = answers(server);
                        assertThat(answers).hasSizeGreaterThanOrEqualTo(9);
                        updated.add(answers.stream().filter("release 2"::equals).count());
                        return !apply.isAlive();
                    });
            assertThat(apply.exitValue()).as(Files.readString(log)).isZero();
            assertThat(updated)
                    .as("the counts saw the update under way")
                    .contains(0L, 9L)
                    .hasSizeGreaterThan(3);
            assertThat(answers(server)).hasSize(9).containsOnly("release 2");
        }
        terraform.planIsEmpty();

        ManagedInstance hung = sandbox.instances("site").getFirst();
        sandbox.run(List.of("sh", "-c", "kill -STOP " + hung.getEndpoint().getPid()))
                .ok();
        await().atMost(Duration.ofMinutes(2))
                .until(() -> sandbox.settled("site", 9).getFirst().getEndpoint().getPid()
                        != hung.getEndpoint().getPid());
        ManagedInstance repaired = sandbox.instances("site").getFirst();
        assertThat(repaired.getName()).isEqualTo(hung.getName());
        assertThat(page(repaired.getEndpoint().getPort())).isEqualTo("release 2");
        assertThat(sandbox.drover("groups", "errors", "site").ok()).containsOnlyOnce("HEALTH_CHECK_FAILED");
    }

    @Test
    void theBatchPoolUsesItsReservationSurvivesAZoneFailureAndExplainsItself() throws Exception {
        Terraform terraform = new Terraform(sandbox, "tofu");
        sandbox.startServer("--emulate");
        String example = Terraform.example("batch-pool");
        terraform.apply(example);
        assertThat(sandbox.drover("groups", "list").ok()).contains("lab-a:2/2 lab-b:1/1");
        assertThat(sandbox.drover("groups", "decisions", "render").ok())
                .contains("the zone has an unused matching reservation");

        assertThat(sandbox.drover("zones", "set", "lab-a", "--down").ok()).contains("DOWN");
        assertThat(sandbox.drover("groups", "list").ok()).contains("lab-a:0/2 lab-b:1/1");
        sandbox.drover("zones", "set", "lab-a", "--up").ok();

        assertThat(terraform.apply(example.replace("= 3", "= 6").replace("\"ANY\"", "\"BALANCED\"")))
                .contains("0 added, 1 changed, 0 destroyed");
        assertThat(sandbox.drover("groups", "errors", "render").ok()).contains("Quota 'CPUS' exceeded");

        terraform.configure(example.replace(
                "\"ANY\"", "\"ANY_SINGLE_ZONE\"\nupdate_policy { instance_redistribution_type = \"PROACTIVE\" }"));
        assertThat(terraform.run("validate").failed())
                .contains("update_policy.instance_redistribution_type", "Write NONE");
        terraform.configure(example);
        terraform.destroy();
    }

    @Test
    void aStatefulProcessKeepsItsNameMetadataAndDataThroughRepairUpdateAndDeletion() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer();
        String hcl = """
                provider "drover" { region = "local" }
                resource "drover_compute_instance_template" "t" {
                  name_prefix = "db-"
                  command     = ["sh", "-c", "echo v1 $(grep -o '.role...[a-z]*' \\"$DROVER_METADATA\\") >>history; exec sleep 600"]
                  lifecycle { create_before_destroy = true }
                }
                resource "drover_compute_region_instance_group_manager" "g" {
                  name = "db"
                  version { instance_template = drover_compute_instance_template.t.id }
                  stateful_disk { device_name = "data" }
                  all_instances_config { metadata = { role = "none" } }
                }
                resource "drover_compute_region_per_instance_config" "one" {
                  name                          = "db-one"
                  region_instance_group_manager = drover_compute_region_instance_group_manager.g.name
                  preserved_state { metadata = { role = "primary" } }
                }
                """;
        terraform.apply(hcl);
        long pid = sandbox.settled("db", 1).getFirst().getEndpoint().getPid();
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();
        await().until(() -> sandbox.settled("db", 1).getFirst().getEndpoint().getPid() != pid);

        terraform.apply(hcl.replace("echo v1", "echo v2").replace("primary", "replica"));
        sandbox.drover("groups", "update-instances", "db", "db-one").ok();
        assertThat(sandbox.settled("db", 1).getFirst().getName()).isEqualTo("db-one");
        terraform.destroy();
        assertThat(sandbox.dataDir(false).instances().resolve("kept/default.local.db.db-one/history"))
                .content()
                .isEqualTo("""
                v1 "role":"primary
                v1 "role":"primary
                v2 "role":"replica
                """);
    }
}
