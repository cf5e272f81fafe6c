package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The official Google provider against an emulator. */
class GoogleProviderIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void itAppliesPlansCleanUpdatesImportsAndDestroys() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        Files.writeString(
                sandbox.home.resolve("main.tf"),
                com.google.common.io.Resources.toString(getClass().getResource("/google-everything.tf"), UTF_8));
        try (StrictProxy api = new StrictProxy(sandbox, "2027-03-15T06:00:00-04:00")) {
            terraform.run("init", "-plugin-dir=" + Programs.googleMirror()).ok();
            terraform.run("apply", "-auto-approve").ok();
            terraform.planIsEmpty();

            String list = "instance-groups managed list-instances balanced --region=us-central1";
            assertThat(sandbox.gcloud(list).ok()).doesNotContain("RUNNING");
            sandbox.drover("clock", "advance", "1h").ok();
            assertThat(sandbox.gcloud(list).ok().lines().filter(line -> line.contains("RUNNING")))
                    .hasSize(5);
            terraform.planIsEmpty();

            sandbox.environment.put("TF_VAR_second", "true");
            assertThat(terraform.run("apply", "-auto-approve").ok()).contains("1 added", "1 destroyed");
            terraform.planIsEmpty();
            sandbox.settled("even", 12);

            Map<String, String> ids = new TreeMap<>(Map.of(
                    "google_compute_region_instance_template.r",
                            "projects/default/regions/us-central1/instanceTemplates/r",
                    "google_compute_health_check.http", "http",
                    "google_compute_instance_group_manager.stateful", "default/us-central1-a/stateful",
                    "google_compute_autoscaler.z", "z",
                    "google_compute_region_autoscaler.r", "r"));
            for (String shape : List.of("EVEN", "BALANCED", "ANY", "ANY_SINGLE_ZONE")) {
                ids.put(
                        "google_compute_region_instance_group_manager.r[\"" + shape + "\"]",
                        Ascii.toLowerCase(shape).replace('_', '-'));
            }
            terraform
                    .run(Stream.concat(Stream.of("state", "rm"), ids.keySet().stream())
                            .toArray(String[]::new))
                    .ok();
            Files.writeString(
                    sandbox.home.resolve("imports.tf"),
                    ids.entrySet().stream()
                            .map(id -> "import {\n to = %s\n id = \"%s\"\n}\n".formatted(id.getKey(), id.getValue()))
                            .collect(joining()));
            // The changes are to wait_for_instances and terraform_labels, which only Terraform knows.
            assertThat(terraform.run("apply", "-auto-approve").ok())
                    .contains("9 imported, 0 added, 5 changed, 0 destroyed");
            terraform.planIsEmpty();

            terraform.destroy();
            assertThat(api.ok("GET", "aggregated/instances", "")
                            .getAsJsonObject("items")
                            .isEmpty())
                    .isTrue();
        }
    }
}
