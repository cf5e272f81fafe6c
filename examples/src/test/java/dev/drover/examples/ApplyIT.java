package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A plan or an apply fails when the group could not work, and says what to do. */
class ApplyIT {
    private static final String GROUP = """
            provider "drover" {
              project = "%s"
              region  = "local"
            }
            resource "drover_compute_instance_template" "t" {
              name       = "t"
              command    = ["sleep", "600"]
              secret_env = { KEY = "key" }
            }
            resource "drover_compute_region_instance_group_manager" "g" {
              name               = "g"
              wait_for_instances = true
              version { instance_template = drover_compute_instance_template.t.id }
              timeouts { create = "%s" }
            }
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void waitingForInstancesCoversThoseThatAnAutoscalerAdds() throws Exception {
        sandbox.startServer();
        Terraform terraform = new Terraform(sandbox, "terraform");
        String autoscaler = """
                resource "drover_compute_region_autoscaler" "a" {
                  name   = "a"
                  target = drover_compute_region_instance_group_manager.g.id
                  autoscaling_policy {
                    min_replicas = 6
                    max_replicas = 6
                  }
                  %s
                }
                """;
        String group = GROUP.formatted("default", "3s");
        terraform.configure(group + autoscaler.formatted(""));
        assertThat(terraform.run("apply", "-auto-approve").failed())
                .contains("has 0 of 6 instances serving", "The instance cannot start", "key");

        for (String zone : List.of("local-a", "local-b", "local-c")) {
            Files.writeString(
                    Files.createDirectories(sandbox.dataDir(false)
                                    .root()
                                    .resolve("secrets")
                                    .resolve(zone))
                            .resolve("key"),
                    "x");
        }
        terraform.apply(group + autoscaler.formatted("timeouts { create = \"2m\" }"));
        assertThat(new Api(sandbox).processes("g")).hasSize(6);
    }

    @Test
    void aProjectThatNoZoneAdmitsFailsThePlanWithTheCommandThatMendsIt() throws Exception {
        sandbox.startServer();
        Terraform terraform = new Terraform(sandbox, "terraform");
        terraform.configure(GROUP.formatted("shop", "1m"));
        Matcher command =
                Pattern.compile("`drover (.*?)`").matcher(terraform.run("plan").failed());
        assertThat(command.find()).isTrue();
        assertThat(command.group(1)).isEqualTo("zones allow local-a local-b local-c --project shop");
        assertThat(new Api(sandbox).drover(command.group(1)).ok()).containsPattern("local-c +default shop");
        terraform.apply(GROUP.formatted("shop", "1m"));
    }
}
