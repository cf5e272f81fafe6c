package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import com.google.protobuf.util.Durations;
import dev.drover.client.Connection;
import dev.drover.resources.Explanations;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.MoveClockRequest;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lint, import and simulate, on what real Terraform shows. */
class SimulateIT {
    private static final String GOOGLE = """
        provider "google" {
          project      = "shop"
          region       = "us-east1"
          access_token = "unused"
        }
        variable "hidden" {
          default   = "61 hunter2 * * *"
          sensitive = true
        }
        variable "broken" { default = false }
        locals { group = module.group["a"].id }
        resource "google_compute_instance_template" "t" {
          name_prefix             = "t-"
          machine_type            = "e2-medium"
          metadata                = { password = "hunter2" }
          metadata_startup_script = "login hunter2"
          disk { source_image = "debian-cloud/debian-12" }
          network_interface { network = "default" }
        }
        resource "google_compute_network" "n" { name = "n" }
        module "group" {
          source   = "./group"
          for_each = { a = "EVEN", b = "EVEN", c = var.broken ? "ANY" : "EVEN" }
          name     = each.key
          shape    = each.value
          template = google_compute_instance_template.t.id
        }
        module "scaler" {
          source   = "./scaler"
          for_each = { b = var.broken ? "99 7 * * *" : "20 2 * * *", c = "0 9 1-7 * Tue" }
          name     = each.key
          target   = module.group[each.key].id
          cron     = each.value
        }
        module "local" {
          source = "./scaler"
          name   = "a"
          target = local.group
          cron   = var.broken ? var.hidden : "0 0 * * *"
        }
        """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Terraform terraform;

    @BeforeEach
    void prepare() {
        terraform = new Terraform(sandbox, "terraform");
    }

    private void show(String file, String... options) throws Exception {
        terraform
                .run(Stream.concat(Stream.of("plan", "-out=plan"), Stream.of(options))
                        .toArray(String[]::new))
                .ok();
        Files.writeString(
                sandbox.home.resolve(file),
                terraform.run("show", "-json", "plan").ok());
    }

    /** Without the lines of progress, which show only on a slow machine. */
    private Sandbox.Result drover(String line) throws Exception {
        Sandbox.Result result =
                sandbox.drover(Splitter.on(' ').splitToStream(line).toArray(String[]::new));
        return new Sandbox.Result(result.status(), result.output().replaceAll("(?m)^drover: .*% done\n", ""));
    }

    private static double figure(JsonArray scores, int row, String name) {
        return scores.get(row).getAsJsonObject().get(name).getAsDouble();
    }

    @Test
    void aGoogleRepositoryIsLintedImportedAndSimulatedWithoutShowingItsSecrets() throws Exception {
        sandbox.write("main.tf", GOOGLE);
        sandbox.write("group/main.tf", """
            variable "name" {}
            variable "shape" {}
            variable "template" {}
            resource "google_compute_region_instance_group_manager" "g" {
              name                             = var.name
              base_instance_name               = var.name
              distribution_policy_target_shape = var.shape
              version { instance_template = var.template }
            }
            output "id" { value = google_compute_region_instance_group_manager.g.id }
            """);
        sandbox.write("scaler/main.tf", """
            variable "name" {}
            variable "target" {}
            variable "cron" {}
            resource "google_compute_region_autoscaler" "a" {
              name   = var.name
              target = var.target
              autoscaling_policy {
                min_replicas = 0
                max_replicas = 9
                scaling_schedules {
                  name                  = "s"
                  schedule              = var.cron
                  time_zone             = "America/Chicago"
                  duration_sec          = 3000
                  min_required_replicas = 6
                }
              }
            }
            """);
        sandbox.startServer("--emulate", "--now=2027-03-13T08:30:00Z");
        sandbox.loadEnv();
        terraform.run("init", "-plugin-dir=" + Programs.googleMirror()).ok();
        show("good.json");
        show("bad.json", "-var=broken=true");
        String link = " --link a=a --link b=b --link c=c";

        assertThat(drover("lint good.json").failed())
                .contains("module.local.google_compute_region_autoscaler.a: Cannot follow target", "Errors: 3.");
        assertThat(drover("lint good.json --now=2027-01-01T00:00:00Z" + link).ok())
                .contains("restricts both day fields", "Errors: 0. Warnings: 1.")
                .containsPattern("2027-03-14T03:20:00-05:00 .* moved later by a clock change");
        assertThat(drover("lint bad.json" + link).failed())
                .contains(
                        "module.scaler[\"b\"].google_compute_region_autoscaler.a: Invalid autoscaling_policy.scaling_schedules[\"s\"].schedule",
                        "The minute '99'",
                        "ANY cannot be autoscaled",
                        "not shown",
                        "Errors: 3.")
                .doesNotContain("hunter2", "'61'");

        String week =
                "simulate good.json --from=2027-03-01T00:00:00Z --for=7d --group=b --price=0.5 --format=json --html=report.html";
        assertThat(drover(week).failed()).contains("--link");
        JsonArray scores = JsonParser.parseString(drover(week + link).ok()).getAsJsonArray();
        // Seven windows of 50 minutes, and 10 of stabilization, with six instances.
        assertThat(List.of(figure(scores, 0, "instanceHours"), figure(scores, 0, "resizes"), figure(scores, 0, "cost")))
                .containsExactly(42.0, 14.0, 21.0);
        assertThat(sandbox.home.resolve("report.html"))
                .content()
                .contains("schedule s asks for 6")
                .doesNotContain("hunter2");
        assertThat(drover(week + link + " --max-cost=20").failed()).contains("cost is 21.0");
        assertThat(drover(week + link + " --group=typo").failed()).contains("Invalid --group 'typo'");
        assertThat(drover("simulate good.json --max-cost=1").failed()).contains("--price");

        assertThat(drover("import good.json" + link).ok())
                .contains("skipped  google_compute_network.n", "Loaded 7 and skipped 1.");
        assertThat(sandbox.instances("b")).hasSize(6);
        try (Connection server = sandbox.connect()) {
            assertThat(server.resources(InstanceTemplate.getDefaultInstance()).list("", ""))
                    .singleElement()
                    .asString()
                    .doesNotContain("hunter2");
        }

        // A state has Google's zeros for what was never set, and needs no links.
        sandbox.startServer("--emulate", "--data-dir=second", "--now=2027-03-13T00:00:00Z");
        sandbox.loadEnv("--data-dir=second");
        sandbox.write("main.tf", GOOGLE.replace("access_token = \"unused\"", ""));
        terraform.run("apply", "-auto-approve").ok();
        sandbox.write("state.json", terraform.run("show", "-json").ok());
        assertThat(drover("lint state.json").ok()).contains("Errors: 0.");
        assertThat(figure(
                        JsonParser.parseString(
                                        drover(week.replace("good", "state")).ok())
                                .getAsJsonArray(),
                        0,
                        "instanceHours"))
                .isEqualTo(42);
    }

    @Test
    void aLinkIsNotGuessedAndWhatIsNotAGroupsIsPassedOver() throws Exception {
        sandbox.write("main.tf", """
            provider "google" {
              project      = "shop"
              zone         = "us-east1-b"
              region       = "us-east1"
              access_token = "unused"
            }
            locals { canary = google_compute_instance_template.t["new"].id }
            resource "google_compute_instance_template" "t" {
              for_each     = toset(["old", "new"])
              name         = each.key
              machine_type = "e2-medium"
              disk { source_image = "debian-cloud/debian-12" }
              network_interface { network = "default" }
            }
            resource "google_compute_instance_group_manager" "g" {
              for_each           = toset(["a", "b"])
              name               = each.key
              base_instance_name = each.key
              version { instance_template = google_compute_instance_template.t["old"].id }
              version {
                name              = "canary"
                instance_template = local.canary
                target_size { fixed = 1 }
              }
            }
            resource "google_compute_autoscaler" "a" {
              for_each = { a = "b" }
              name     = "crossed"
              target   = google_compute_instance_group_manager.g[each.value].id
              autoscaling_policy {
                min_replicas = 3
                max_replicas = 3
              }
            }
            resource "google_compute_network_endpoint_group" "n" {
              name    = "n"
              network = "default"
            }
            resource "google_compute_backend_service" "s" {
              name = "s"
              backend { group = google_compute_network_endpoint_group.n.id }
            }
            resource "google_compute_resource_policy" "p" {
              name = "p"
              snapshot_schedule_policy {
                schedule {
                  daily_schedule {
                    days_in_cycle = 1
                    start_time    = "04:00"
                  }
                }
              }
            }
            """);
        terraform.run("init", "-plugin-dir=" + Programs.googleMirror()).ok();
        show("plan.json");
        String links = " --link a=new --link b=new";
        assertThat(drover("lint plan.json" + links).failed()).contains("Cannot follow target", "Errors: 1.");

        sandbox.startServer("--emulate");
        drover("import plan.json --link crossed=b" + links).ok();
        assertThat(drover("groups describe b --project=shop").ok()).contains("old, new", "crossed");
    }

    @Test
    void aNullIsAbsentAndAFolderSettlesEveryLink() throws Exception {
        Programs.offerTerraform(sandbox);
        sandbox.write("root/main.tf", """
                provider "google" {
                  project      = "shop"
                  zone         = "us-east1-b"
                  access_token = "unused"
                }
                variable "size" { default = null }
                variable "least" { default = 1 }
                resource "google_compute_instance_template" "t" {
                  name         = "t"
                  machine_type = "e2-medium"
                  disk { source_image = "debian-cloud/debian-12" }
                  network_interface { network = "default" }
                }
                resource "google_compute_instance_group_manager" "g" {
                  count              = 2
                  name               = "g${count.index}"
                  base_instance_name = "g"
                  target_size        = var.size
                  version { instance_template = google_compute_instance_template.t.id }
                }
                resource "google_compute_autoscaler" "a" {
                  count  = 2
                  name   = "a${count.index}"
                  target = google_compute_instance_group_manager.g[(count.index + 1) % 2].id
                  autoscaling_policy {
                    min_replicas = var.least + count.index
                    max_replicas = 9
                  }
                }
                """);
        sandbox.write("root/five.tfvars", "least = 5");
        terraform.run("-chdir=root", "init").ok();
        terraform.run("-chdir=root", "plan", "-out=plan").ok();
        sandbox.write(
                "plan.json",
                terraform.run("-chdir=root", "show", "-json", "plan").ok());
        assertThat(drover("lint plan.json").failed()).contains("Cannot follow target", "Errors: 2.");
        String links = " --link a0=g1 --link a1=g0";
        assertThat(drover("lint plan.json" + links).ok()).contains("Errors: 0. Warnings: 0.");
        String hour = " --from=2027-03-01T00:00:00Z --for=1h";
        assertThat(drover("simulate plan.json" + hour + links).ok())
                .containsPattern("g0 +2 ")
                .containsPattern("g1 +1 ");
        assertThat(drover("simulate root -var least=3 -var-file=five.tfvars" + hour)
                        .ok())
                .containsPattern("g0 +6 ")
                .containsPattern("g1 +5 ");
    }

    @Test
    void anImportedFractionPlansNoChange() throws Exception {
        sandbox.startServer("--emulate");
        String address = "drover_compute_region_autoscaler.shop";
        terraform.apply(Terraform.example("simulation").replace("= 0.7", "= 2 / 3"));
        assertThat(sandbox.home.resolve("main.tf")).content().contains("2 / 3");
        terraform.run("state", "rm", address).ok();
        terraform
                .run("import", address, "projects/default/regions/us-central1/autoscalers/shop")
                .ok();
        terraform.planIsEmpty();
    }

    @Test
    void aReplayIsRepeatableSeesNoFutureAndDecidesAsAnEmulatorDoes() throws Exception {
        terraform.configure(Terraform.example("simulation"));
        show("reactive.json");
        show("predictive.json", "-var=predictive=true");
        List<String> rows = sandbox.run(List.of(
                        Programs.CHECKOUT
                                .resolve("examples/simulation/make-load.sh")
                                .toString(),
                        "5"))
                .ok()
                .lines()
                .toList();
        Files.write(sandbox.home.resolve("load.csv"), rows);
        String options = " --trace=load.csv --instance-capacity=100 --boot=10m --format=json";

        String compare = "simulate reactive.json predictive.json --warm-up=3d --html=a.html" + options;
        String output = drover(compare).ok();
        assertThat(drover(compare.replace("a.html", "b.html")).ok()).isEqualTo(output);
        assertThat(sandbox.home.resolve("a.html")).hasSameBinaryContentAs(sandbox.home.resolve("b.html"));
        JsonArray scores = JsonParser.parseString(output).getAsJsonArray();
        assertThat(figure(scores, 1, "shortfallInstanceMinutes"))
                .isLessThan(figure(scores, 0, "shortfallInstanceMinutes") / 4);

        String faulty =
                "simulate predictive.json --html=c.html --fault=zone-down:us-central1-a@4d9h/2h --fault=metric-outage@4d14h/3h"
                        + options;
        drover(faulty).ok();
        List<String> simulated = resizes("c.html");
        assertThat(emulated(rows)).isEqualTo(simulated.subList(Math.max(0, simulated.size() - 100), simulated.size()));

        // With another last day, all before it is the same.
        Files.write(
                sandbox.home.resolve("load.csv"),
                IntStream.range(0, rows.size())
                        .mapToObj(i -> rows.get(i) + (i > 4 * 96 ? "0" : ""))
                        .toList());
        drover(faulty).ok();
        Predicate<String> earlier = resize -> resize.compareTo("2027-03-05") < 0;
        assertThat(resizes("c.html"))
                .isNotEqualTo(simulated)
                .filteredOn(earlier)
                .isEqualTo(simulated.stream().filter(earlier).toList());
    }

    private List<String> resizes(String report) throws IOException {
        return Pattern.compile("<tr><td>(2027[^<]*)</td><td>(\\d+) → (\\d+)</td><td>([^<]*)")
                .matcher(Files.readString(sandbox.home.resolve(report)))
                .results()
                .map(row -> String.join(" ", row.group(1), row.group(2), row.group(3), row.group(4)))
                .toList();
    }

    /** The last 100 resizes of a real emulator that is taken through the same events. */
    private List<String> emulated(List<String> rows) throws Exception {
        sandbox.startServer("--emulate", "--now=2027-03-01T00:00:00Z");
        drover("import predictive.json").ok();
        String group = "projects/default/regions/us-central1/instanceGroupManagers/shop";
        try (Connection server = sandbox.connect()) {
            var zones = server.resources(Zone.getDefaultInstance());
            Stream.of("a", "b", "c")
                    .forEach(letter -> zones.update(zones.get("zones/us-central1-" + letter).toBuilder()
                            .setBootTimeSec(600)
                            .build()));
            for (int row = 0; row < rows.size() - 2; row++) {
                double hour = row / 4.0 - 4 * 24;
                if (hour == 9 || hour == 11) {
                    var _ = server.emulator()
                            .setZone(SetZoneRequest.newBuilder()
                                    .setZone("us-central1-a")
                                    .setDown(hour == 9)
                                    .build());
                }
                if (hour == 14 || hour == 17) {
                    var _ = server.emulator()
                            .setLoad(SetLoadRequest.newBuilder()
                                    .setPath(group)
                                    .setOutage(hour == 14)
                                    .build());
                }
                double load = Double.parseDouble(
                        Splitter.on(',').splitToList(rows.get(row + 1)).getLast());
                var _ = server.emulator()
                        .setLoad(SetLoadRequest.newBuilder()
                                .setPath(group)
                                .setCpu(load / 100 * 4)
                                .build());
                var _ = server.emulator()
                        .moveClock(MoveClockRequest.newBuilder()
                                .setBy(Durations.fromMinutes(15))
                                .build());
            }
            return server
                    .scaling()
                    .explain(GetRequest.newBuilder().setPath(group).build())
                    .getHistoryList()
                    .stream()
                    .filter(change -> change.getOldSize() != change.getNewSize())
                    .limit(100)
                    .map(change -> change.getTimestamp() + " " + change.getOldSize() + " " + change.getNewSize() + " "
                            + Explanations.why(change))
                    .toList()
                    .reversed();
        }
    }
}
