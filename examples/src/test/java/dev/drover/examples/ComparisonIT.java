package dev.drover.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Comparisons of plans, as a pull request's check makes them. */
class ComparisonIT {
    private static final String CPU = "{'min_replicas': 1, 'max_replicas': 100, 'cpu_utilization': [{'target': %s}]}";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void writePlans() throws IOException {
        state("half.json", "n2-standard-4", CPU.formatted(0.5));
        state("full.json", "n2-standard-4", CPU.formatted(0.95));
        state("small.json", "n2-standard-2", CPU.formatted(0.5));
        sandbox.write("load.csv", "t,v\n2027-03-01 00:00,950\n2027-03-01 11:00,950\n");
        sandbox.write("cpu.csv", "t,v\n2027-03-01 00:00,25%\n2027-03-01 11:00,25%\n");
    }

    private void state(String file, String machineType, String policy) throws IOException {
        String resource =
                "{'address': '%s.web', 'mode': 'managed', 'type': '%1$s', 'name': 'web', 'values': {'name': 'web', 'project': 'shop', %s}}";
        sandbox.write(
                file,
                Stream.of(
                                resource.formatted(
                                        "google_compute_instance_template", "'machine_type': '" + machineType + "'"),
                                resource.formatted(
                                        "google_compute_instance_group_manager",
                                        "'zone': 'us-central1-a', 'base_instance_name': 'web', 'version': [{'instance_template': 'web'}]"),
                                resource.formatted(
                                        "google_compute_autoscaler",
                                        "'zone': 'us-central1-a', 'target': 'web', 'autoscaling_policy': [" + policy
                                                + "]"))
                        .collect(joining(
                                ", ", "{'format_version': '1.0', 'values': {'root_module': {'resources': [", "]}}}"))
                        .replace('\'', '"'));
    }

    private Sandbox.Result drover(String line) throws Exception {
        return sandbox.drover(Splitter.on(' ').splitToStream(line).toArray(String[]::new));
    }

    /** One figure of each row, over the ten hours after the first. */
    private List<Double> figures(String name, String options) throws Exception {
        String output = drover("simulate --warm-up=1h --format=json " + options).ok();
        return JsonParser.parseString(output.replaceAll("(?m)^drover: .*", "")).getAsJsonArray().asList().stream()
                .map(row -> row.getAsJsonObject().get(name).getAsDouble())
                .toList();
    }

    @Test
    void allPlansAreScoredAgainstTheFirstOnesTarget() throws Exception {
        String both = "half.json full.json --trace=load.csv --instance-capacity=100";
        assertThat(figures("shortfallInstanceMinutes", both)).containsExactly(0.0, 9 * 600.0);
        assertThat(figures("overloadedMinutes", both + " --overload-at=80%")).containsExactly(0.0, 600.0);
    }

    @Test
    void capacityAndPriceFollowTheMachineType() throws Exception {
        String both = "half.json small.json --trace=load.csv --instance-capacity=100 --price=0.2";
        assertThat(figures("instanceHours", both)).containsExactly(190.0, 380.0);
        assertThat(figures("cost", both)).containsExactly(38.0, 38.0);
        assertThat(figures("cost", both + " --price=n2-standard-2=0.05")).containsExactly(38.0, 19.0);
        state("gpu.json", "a2-highgpu-1g", CPU.formatted(0.5));
        assertThat(drover("simulate " + both.replace("small", "gpu")).failed())
                .contains("--instance-capacity a2-highgpu-1g=N");
        sandbox.write(
                "flexible.json",
                Files.readString(sandbox.home.resolve("half.json"))
                        .replace(
                                "\"base_instance_name\"",
                                "'region': 'us-central1', 'distribution_policy_target_shape': 'BALANCED', 'instance_flexibility_policy': [{'instance_selections': [{'name': 's', 'machine_types': ['n2-standard-2']}]}], 'base_instance_name'"
                                        .replace('\'', '"'))
                        .replace("\"zone\": \"us-central1-a\", ", "")
                        .replaceAll("compute_(instance_group|autoscaler)", "compute_region_$1"));
        assertThat(figures("cost", both.replace("small", "flexible"))).containsExactly(38.0, 38.0);
    }

    @Test
    void limitsJudgeEveryPlanButTheFirst() throws Exception {
        String options = " --trace=load.csv --instance-capacity=100 ";
        drover("simulate half.json full.json" + options + "--max-instance-hours=150 --max-cost-increase=5%")
                .ok();
        assertThat(drover("simulate half.json" + options + "--max-instance-hours=150")
                        .failed())
                .contains("above the limit");
        assertThat(drover("simulate full.json half.json" + options + "--warm-up=1h --max-cost-increase=5%")
                        .failed())
                .contains("half.json: the cost is +90.0% against full.json");
    }

    @Test
    void aUtilizationAndASizeShowWhatReallyRan() throws Exception {
        sandbox.write("size.csv", "t,a,b\n2027-03-01 00:00,20,20\n2027-03-01 11:00,20,20\n");
        assertThat(figures("instanceHours", "half.json --utilization=cpu.csv --size=size.csv --sum"))
                .containsExactly(400.0, 200.0);
        assertThat(drover("simulate half.json --trace=cpu.csv --instance-capacity=1")
                        .ok())
                .contains("looks like a utilization");
    }

    @Test
    void aPerGroupMetricThatHoldsIsOneLoadHoweverOftenItIsWritten() throws Exception {
        state(
                "queue.json",
                "e2-medium",
                "{'min_replicas': 0, 'max_replicas': 100, 'metric': [{'name': 'jobs', 'target': 1, 'type': 'GAUGE', 'filter': 'resource.type = global'}]}");
        for (int step : List.of(660, 1)) {
            sandbox.write(
                    "jobs.csv",
                    IntStream.rangeClosed(0, 660 / step)
                            .mapToObj(row -> 1804921200 + row * step * 60 + ",5")
                            .collect(joining("\n")));
            assertThat(figures("instanceHours", "queue.json --trace=jobs.csv")).containsExactly(50.0);
        }
        sandbox.startServer("--emulate", "--now=2027-03-01T00:00:00Z");
        drover("import queue.json").ok();
        drover("load set web --project=shop --metric=jobs=5").ok();
        drover("clock advance 10h").ok();
        assertThat(sandbox.instances("web")).hasSize(5);
    }

    @Test
    void lintKnowsWhatIsDoubtfulAndWhatIsNot() throws Exception {
        state(
                "typo.json",
                "n2-standrd-4",
                "{'min_replicas': 1, 'max_replicas': 9, 'load_balancing_utilization': [{'target': 0.8}], 'scale_in_control': [{'time_window_sec': 600, 'max_scaled_in_replicas': [{'fixed': 0}]}]}");
        sandbox.write(
                "typo.json", Files.readString(sandbox.home.resolve("typo.json")).replace("us-central1-a", "local-a"));
        assertThat(drover("lint typo.json").ok())
                .contains("An unknown machine type", "has no backend service", "Errors: 0. Warnings: 2.");
        sandbox.write("errored.json", "{\"format_version\": \"1.2\", \"errored\": true, \"planned_values\": {}}");
        assertThat(drover("lint errored.json").failed())
                .contains("terraform plan")
                .doesNotContain("Errors: 0");
        assertThat(drover("lint absent.json").failed()).contains("absent.json does not exist");
    }

    @Test
    void theExampleScriptCommentsOnAChange() throws Exception {
        Programs.offerTerraform(sandbox);
        sandbox.environment.merge("PATH", ":" + Sandbox.LAUNCHER.getParent(), String::concat);
        sandbox.write(
                "infra/main.tf",
                Terraform.example("google-web").replace("min_replicas = 3", "min_replicas = var.least")
                        + "variable \"least\" {}");
        sandbox.write("vars/prod.tfvars", "least = 3");
        sandbox.run(
                        List.of(
                                "sh",
                                "-ec",
                                "git init -q; git add infra vars; git -c user.name=test -c user.email=test@example.com commit -qm base"))
                .ok();
        sandbox.write("vars/prod.tfvars", "least = 9");
        Sandbox.Result result = sandbox.run(List.of(
                "sh",
                "-c",
                "\"$0\" HEAD infra -var-file vars/prod.tfvars --utilization cpu.csv --size 3 --max-cost-increase 5% >comment.md",
                Programs.CHECKOUT.resolve("examples/pull-request/comment.sh").toString()));
        assertThat(result.status()).as(result.output()).isEqualTo(1);
        assertThat(sandbox.home.resolve("comment.md"))
                .content()
                .contains(
                        "### Drover lint",
                        "| recorded | web | 33 |",
                        "| infra | web | 99 +200.0% |",
                        "infra: the cost is +200.0%");
        assertThat(sandbox.home.resolve(".before")).doesNotExist();
    }
}
