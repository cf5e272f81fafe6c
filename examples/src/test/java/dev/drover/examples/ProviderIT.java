package dev.drover.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProviderIT {
    private static final String FLEET = """
            provider "drover" { region = "lab" }
            resource "drover_zone" "lab" {
              for_each = toset(["lab-a", "lab-b"])
              name     = each.key
              region   = "lab"
              capacity = 10
            }
            resource "drover_compute_instance_template" "t" {
              name    = "sleeper"
              command = ["sleep", "600"]
              env     = {}
            }
            resource "drover_compute_region_instance_group_manager" "g" {
              name                      = "g"
              target_size               = 2
              distribution_policy_zones = [for zone in drover_zone.lab : zone.name]
              version { instance_template = drover_compute_instance_template.t.name }
            }
            resource "drover_compute_region_autoscaler" "a" {
              name   = "a"
              target = drover_compute_region_instance_group_manager.g.self_link
              autoscaling_policy {
                min_replicas = 0
                max_replicas = 8
                cpu_utilization { target = 0.55 }
                scaling_schedules {
                  name                  = "now"
                  schedule              = "* * * * *"
                  duration_sec          = 300
                  min_required_replicas = 4
                }
                scaling_schedules {
                  name                  = "zero"
                  schedule              = "0 0 1 jan *"
                  duration_sec          = 300
                  min_required_replicas = 0
                  description           = ""
                  time_zone             = ""
                  disabled              = false
                }
              }
            }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(strings = {"terraform", "tofu", "oldest"})
    void appliesUpdatesAndDestroysRealProcesses(String program) throws Exception {
        Terraform terraform = new Terraform(sandbox, program);
        sandbox.environment.put("JAVA_TOOL_OPTIONS", "-Xlog:gc");
        sandbox.startServer();
        terraform.apply(FLEET);
        List<ManagedInstance> first = sandbox.settled("g", 4);

        String edited = FLEET.replace("min_required_replicas = 4", "min_required_replicas = 6")
                .replace("cpu_utilization { target = 0.55 }", "")
                .replace("target_size ", "description = \"edited\"\ntarget_size ")
                .replace("capacity = 10", "capacity = 12");
        assertThat(terraform.apply(edited)).contains("0 added, 4 changed, 0 destroyed");
        List<ManagedInstance> second = sandbox.settled("g", 6);
        assertThat(second)
                .containsAll(first)
                .filteredOn(instance -> instance.getZone().equals("lab-a"))
                .hasSize(3);
        try (Connection server = sandbox.connect()) {
            assertThat(server.resources(Autoscaler.getDefaultInstance())
                            .list("", "a")
                            .getFirst()
                            .getAutoscalingPolicy()
                            .hasCpuUtilization())
                    .isFalse();
        }

        terraform.destroy();
        assertThat(second)
                .noneMatch(instance ->
                        ProcessHandle.of(instance.getEndpoint().getPid()).isPresent());
        assertThat(Sandbox.instanceFolders(sandbox.dataDir(false))).isEmpty();
        assertThat(sandbox.pluginProcesses()).as("only the idle host is left").hasSize(1);
    }

    @Test
    void theOfficeHoursExampleFollowsTheEmulatorsClock() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer("--emulate", "--now", "2027-03-15T06:00:00-04:00");
        assertThat(terraform.apply(Terraform.example("office-hours")))
                .contains("2027-03-12T12:00:00Z", "2027-03-15T11:00:00Z");

        for (var expected : ImmutableMap.of("06:59:59", 1, "07:00:00", 2, "19:09:59", 2, "19:10:00", 1)
                .entrySet()) {
            sandbox.drover("clock", "set", "2027-03-15T" + expected.getKey() + "-04:00")
                    .ok();
            JsonArray instances = JsonParser.parseString(
                            sandbox.drover("groups", "instances", "office", "--format", "json")
                                    .ok())
                    .getAsJsonArray();
            assertThat(instances)
                    .as(expected.getKey())
                    .hasSize(expected.getValue())
                    .allSatisfy(instance -> assertThat(instance.toString())
                            .contains(
                                    "\"zone\":\"us-central1-f\"",
                                    "\"instanceStatus\":\"RUNNING\"",
                                    "\"currentAction\":\"NONE\""));
        }
        assertThat(sandbox.drover("groups", "list").ok()).contains("us-central1-f:1/1");
        terraform.planIsEmpty();
    }

    @Test
    void validateFindsMistakesWithNoServerAndPointsAtThem() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        String good = Terraform.example("office-hours").replaceFirst("(?s)output \"starts\".*", "");
        for (List<String> mistake : List.of(
                List.of("= local.opening", "= \"99 7 * * *\"", "schedule", "The minute '99'"),
                List.of("= local.time_zone", "= \"Mars/Olympus\"", "time_zone", "not an IANA time zone"),
                List.of("= 12 * 3600", "= 299", "duration_sec", "300 or more"),
                List.of("= 12 * 3600", "= 300.5", "duration_sec", "whole number"),
                List.of("min_replicas    = 1", "min_replicas = 6", "min_replicas", "above the maximum of 5"))) {
            terraform.configure(good.replace(mistake.get(0), mistake.get(1)));
            assertThat(terraform.run("validate").failed())
                    .containsPattern("\\d+: " + mistake.get(2) + " = ")
                    .contains(mistake.get(3));
        }

        IntFunction<String> withSchedules = count -> good.replace(
                "cooldown_period = 60",
                IntStream.range(1, count)
                        .mapToObj(
                                "scaling_schedules {\nname = \"s%d\"\nschedule = \"0 0 * * *\"\nduration_sec = 300\nmin_required_replicas = 1\n}"
                                        ::formatted)
                        .collect(joining("\n")));
        terraform.configure(withSchedules.apply(129));
        assertThat(terraform.run("validate").failed()).contains("autoscaling_policy.scaling_schedules", "At most 128");
        terraform.configure(withSchedules.apply(128));
        terraform.run("validate").ok();
    }

    @Test
    void unknownValuesWaitUntilTheyAreKnown() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer("--emulate");
        terraform.apply(Terraform.example("office-hours")
                        .replace("\"0 7 * * MON-FRI\"", "\"30 ${terraform_data.hour.output} * * *\"")
                + """
                resource "terraform_data" "hour" { input = "7" }
                resource "terraform_data" "names" { input = ["x", "y"] }
                resource "drover_compute_instance_group_manager" "other" {
                  name = "other-${terraform_data.hour.output}"
                  version { instance_template = drover_compute_instance_template.office.id }
                }
                resource "drover_compute_autoscaler" "other" {
                  name   = "other"
                  target = drover_compute_instance_group_manager.other.name
                  autoscaling_policy {
                    max_replicas = terraform_data.hour.output
                    dynamic "scaling_schedules" {
                      for_each = terraform_data.names.output
                      content {
                        name                  = scaling_schedules.value
                        schedule              = "* * * * *"
                        duration_sec          = 300
                        min_required_replicas = 3
                      }
                    }
                  }
                }
                """);
        assertThat(sandbox.instances("other-7")).hasSize(3);
        assertThat(sandbox.drover("groups", "list").ok()).containsPattern("All groups: us-central1-f:[45]/[45]");
    }

    @Test
    void driftIsPlannedAndAnotherStoreIsAnErrorNotADeletion() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer("--emulate");
        terraform.apply(Terraform.example("office-hours"));
        try (Connection server = sandbox.connect()) {
            var autoscalers = server.resources(Autoscaler.getDefaultInstance());
            Autoscaler.Builder edited = autoscalers.list("", "office").getFirst().toBuilder();
            edited.getAutoscalingPolicyBuilder().setMaxNumReplicas(9);
            autoscalers.update(edited.build());
            assertThat(terraform.run("plan").ok())
                    .containsPattern("max_replicas += 9 -> 5")
                    .contains("0 to add, 1 to change");
            autoscalers.delete(edited.getPath());
            assertThat(terraform.run("plan").ok()).contains("1 to add, 0 to change");
        }
        sandbox.killServer();
        assertThat(terraform.run("plan").failed()).contains("No Drover server is running");

        sandbox.startServer();
        assertThat(terraform.run("plan").failed()).contains("made on another Drover server");
    }

    @Test
    void aCommandThatExitsAtOnceShowsItsErrorAndBlocksNeitherPlanNorDestroy() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.environment.put("DROVER_PLUGIN_HOST", "off");
        sandbox.startServer();
        terraform.configure("""
                resource "drover_compute_instance_template" "t" {
                  name    = "t"
                  command = ["no-such-program"]
                }
                resource "drover_compute_instance_group_manager" "g" {
                  name               = "g"
                  zone               = "local-a"
                  target_size        = 1
                  wait_for_instances = true
                  version { instance_template = drover_compute_instance_template.t.id }
                  timeouts { create = "2s" }
                }
                """);
        assertThat(terraform.run("apply", "-auto-approve").failed())
                .contains("Timed out", "status 127", "no-such-program");
        assertThat(sandbox.drover("groups", "errors", "g").ok()).contains("status 127");
        terraform.run("plan").ok();
        terraform.destroy();
        await().until(() -> sandbox.pluginProcesses().isEmpty());
    }
}
