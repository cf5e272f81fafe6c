package dev.drover.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.drover.v1.ManagedInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the provider says at plan time, and what it changes in place. */
class PlanningIT {
    private static final String FLEET = """
        provider "drover" { zone = "us-central1-a" }
        resource "drover_compute_instance_template" "t" {
          name     = "render"
          metadata = { release = "1" }
        }
        resource "drover_compute_region_instance_group_manager" "g" {
          name                      = "workers"
          target_size               = 2
          distribution_policy_zones = ["us-central1-a", "us-central1-b", "us-central1-c"]
          version { instance_template = drover_compute_instance_template.t.name }
          # POLICY
        }
        """;
    private static final String AUTOSCALER = """
        resource "drover_compute_region_autoscaler" "a" {
          name   = "a"
          target = drover_compute_region_instance_group_manager.g.id
          autoscaling_policy {
            min_replicas = 2
            max_replicas = 9
            cpu_utilization { target = 0.55 }
            scaling_schedules {
              name                  = "s"
              schedule              = "0 9 1 1 *"
              duration_sec          = 600
              min_required_replicas = 3
            }
          }
        }
        """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Terraform terraform;

    private void start(String program) throws IOException {
        terraform = new Terraform(sandbox, program);
        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00Z");
    }

    private Sandbox.Result plan(String configuration) throws Exception {
        terraform.configure(configuration);
        return terraform.run("plan");
    }

    private static String policy(String lines) {
        return FLEET.replace("# POLICY", "update_policy {\n" + lines + "\n}");
    }

    @Test
    void rulesAcrossFieldsFailAndDoubtfulSchedulesWarn() throws Exception {
        terraform = new Terraform(sandbox, "terraform");
        assertThat(plan(policy("max_unavailable_fixed = 2")).failed())
                .contains("max_unavailable_fixed = 2", "number of zones");
        assertThat(plan(policy("replacement_method = \"RECREATE\"\nmax_surge_fixed = 3"))
                        .failed())
                .contains("max_surge_fixed = 3", "must be equal to 0");
        assertThat(plan(policy("max_surge_percent = 20")).failed()).contains("max_surge_percent = 20", "10 or more");
        assertThat(plan(FLEET
                                + AUTOSCALER.replace(
                                        "drover_compute_region_instance_group_manager.g.id",
                                        "\"regions/us-east1/instanceGroupManagers/g\""))
                        .failed())
                .contains("same zone or region");

        assertThat(plan(FLEET + AUTOSCALER).ok()).doesNotContain("Warning");
        assertThat(plan(FLEET + AUTOSCALER.replace("0 9 1 1 *", "0 5 31 4 *")).ok())
                .containsOnlyOnce("'s' never starts")
                .doesNotContain("similar warning");
        assertThat(plan(FLEET + AUTOSCALER.replace("0 9 1 1 *", "0 9 1-7 * Tue").replace("= 3", "= 30"))
                        .ok())
                .contains("restricts both day fields", "more than the maximum");
    }

    @ParameterizedTest
    @ValueSource(strings = {"terraform", "tofu", "oldest"})
    void applyLeavesTheSizeToTheAutoscalerAndZeroIsAValue(String program) throws Exception {
        start(program);
        terraform.apply(FLEET + AUTOSCALER);
        sandbox.drover("load", "set", "workers", "--cpu", "3.8").ok();
        sandbox.drover("clock", "advance", "2m").ok();
        sandbox.settled("workers", 7);
        assertThat(terraform.apply(FLEET.replace("# POLICY", "description = \"edited\"") + AUTOSCALER))
                .contains("target_size is set on an autoscaled group");
        String unsized = FLEET.replaceFirst("target_size += 2", "");
        assertThat(terraform.apply(unsized + AUTOSCALER))
                .doesNotContain("Warning")
                .doesNotContainPattern("[~-] target_size");
        sandbox.settled("workers", 7);

        terraform.apply(unsized
                + AUTOSCALER
                        .replace("cpu_utilization { target = 0.55 }", "")
                        .replaceAll("replicas = \\d", "replicas = 0"));
        sandbox.settled("workers", 0);
    }

    @Test
    void shapesAndZonesChangeInPlaceAndTemplatesAreReplacedSafely() throws Exception {
        start("terraform");
        String fleet = policy("instance_redistribution_type = \"NONE\"")
                .replace("= 2", "= 6")
                .replace(", \"us-central1-c\"", "");
        terraform.apply(fleet);
        List<ManagedInstance> six = sandbox.settled("workers", 6);
        String wider = fleet.replace("\"us-central1-b\"", "\"us-central1-b\", \"us-central1-f\"")
                .replace("version {", "distribution_policy_target_shape = \"BALANCED\"\nversion {");
        assertThat(terraform.apply(wider)).contains("0 added, 1 changed, 0 destroyed");
        assertThat(plan(wider.replace("\"us-central1-b\", \"us-central1-f\"", "\"us-central1-f\", \"us-central1-b\""))
                        .ok())
                .contains("No changes");
        assertThat(sandbox.instances("workers")).isEqualTo(six);

        assertThat(plan(wider.replace("workers", "renamed").replace("central1-f", "central1-x"))
                        .failed())
                .contains("us-central1-x", "no such place");
        assertThat(plan(wider.replace("\"1\"", "\"2\"")).ok())
                .contains("fixed name is being replaced", "create_before_destroy");
        String prefixed = wider.replace(
                "name     = \"render\"", "name_prefix = \"render-\"\nlifecycle { create_before_destroy = true }");
        assertThat(terraform.apply(prefixed.replace("\"1\"", "\"2\""))).contains("1 added, 1 changed, 1 destroyed");

        terraform.apply(
                prefixed.replace("\"1\"", "\"2\"").replace("version {", "deletion_policy = \"PREVENT\"\nversion {"));
        assertThat(terraform.run("destroy", "-auto-approve").failed()).contains("deletion_policy prevents this");
        terraform.apply(
                prefixed.replace("\"1\"", "\"2\"").replace("version {", "deletion_policy = \"ABANDON\"\nversion {"));
        terraform
                .run("destroy", "-auto-approve", "-target=drover_compute_region_instance_group_manager.g")
                .ok();
        assertThat(sandbox.instances("workers")).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"terraform", "tofu", "oldest"})
    void everyImportFormIsFollowedByAnEmptyPlan(String program) throws Exception {
        start(program);
        terraform.apply(FLEET + AUTOSCALER);
        String group = "drover_compute_region_instance_group_manager.g";
        String path = "projects/default/regions/us-central1/instanceGroupManagers/workers";
        for (String id : program.equals("terraform")
                ? List.of("workers", "us-central1/workers", "default/us-central1/workers", path)
                : List.of("workers")) {
            terraform.run("state", "rm", group).ok();
            terraform.run("import", group, id).ok();
            terraform.planIsEmpty();
        }

        terraform
                .run("state", "rm", group, "drover_compute_region_autoscaler.a", "drover_compute_instance_template.t")
                .ok();
        assertThat(terraform.run("apply", "-auto-approve").failed()).contains("already exists", "terraform import");
        assertThat(terraform.run("import", group, "us-east1/workers").failed()).contains("[PROJECT/][REGION/]NAME");
        terraform.configure(Map.of(
                        group,
                        "workers",
                        "drover_compute_region_autoscaler.a",
                        "a",
                        "drover_compute_instance_template.t",
                        "render")
                .entrySet()
                .stream()
                .map(each -> "import {\n to = %s\n id = \"%s\"\n}\n".formatted(each.getKey(), each.getValue()))
                .collect(joining()));
        terraform.run("plan", "-generate-config-out=generated.tf").ok();
        assertThat(terraform.run("apply", "-auto-approve").ok()).contains("3 imported, 0 added, 0 changed");

        sandbox.drover("groups", "delete", "workers").ok();
        assertThat(plan("").ok()).contains("1 to add");
    }

    @Test
    void reorderingSchedulesIsNoChangeAndAnEditLeavesTheOthersAlone() throws Exception {
        start("terraform");
        String other =
                "scaling_schedules {\nname = \"other\"\nschedule = \"0 1 * * *\"\nduration_sec = 900\nmin_required_replicas = 1\ndisabled = false\ndescription = \"\"\n}\n";
        terraform.apply(FLEET + AUTOSCALER.replace("cpu_utilization", other + "cpu_utilization"));
        String reordered = AUTOSCALER.replace("    }\n  }", "    }\n" + other + "}");
        assertThat(plan(FLEET + reordered).ok()).contains("No changes");
        assertThat(terraform.apply(FLEET + reordered.replace("= 600", "= 700")))
                .contains("700")
                .doesNotContain("\"other\"");
    }

    @Test
    void everyAttributeOfGooglesGroupsAndAutoscalersExists() throws Exception {
        terraform = new Terraform(sandbox, "terraform");
        sandbox.drover("provider", "install").ok();
        Files.writeString(sandbox.home.resolve("main.tf"), Terraform.HEADER + "provider \"google\" {}");
        terraform
                .run("init", "-plugin-dir=" + Programs.googleMirror(), "-plugin-dir=.terraform.d/plugins")
                .ok();
        JsonObject providers = JsonParser.parseString(
                        terraform.run("providers", "schema", "-json").ok())
                .getAsJsonObject()
                .getAsJsonObject("provider_schemas");
        for (String type :
                List.of("autoscaler", "region_autoscaler", "instance_group_manager", "region_instance_group_manager")) {
            BiFunction<String, String, List<String>> names = (source, prefix) -> paths(
                            providers
                                    .getAsJsonObject(source)
                                    .getAsJsonObject("resource_schemas")
                                    .getAsJsonObject(prefix + type),
                            "")
                    .toList();
            assertThat(names.apply("drover.internal/drover/drover", "drover_compute_"))
                    .containsAll(names.apply("registry.terraform.io/hashicorp/google", "google_compute_"));
        }
    }

    private static Stream<String> paths(JsonObject owner, String prefix) {
        Function<String, Map<String, JsonElement>> part = name ->
                owner.getAsJsonObject("block").get(name) instanceof JsonObject members ? members.asMap() : Map.of();
        return Stream.concat(
                part.apply("attributes").keySet().stream().map(name -> prefix + name),
                part.apply("block_types").entrySet().stream()
                        .flatMap(block -> paths(block.getValue().getAsJsonObject(), prefix + block.getKey() + ".")));
    }
}
