package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import dev.drover.v1.ManagedInstance;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("It measures CPU")
class AutoscalingIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private HttpResponse<String> call(String method, String url, String token, String body)
            throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create(url))
                        .timeout(Duration.ofSeconds(20))
                        .header("Authorization", "Bearer " + token)
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        return call("GET", "http://127.0.0.1:" + port + path, "none", "");
    }

    @Test
    void aGroupBehindTraefikGrowsAndShrinksWithItsLoadAndNoRequestFails() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        int web = freePort();
        int prometheus = freePort();
        sandbox.environment.merge(
                "PATH",
                Programs.require("traefik").getParent() + ":"
                        + Programs.require("prometheus").getParent(),
                (path, more) -> path + ":" + more);
        sandbox.environment.putAll(Map.of(
                "WEB_PORT",
                "" + web,
                "METRICS_PORT",
                "" + freePort(),
                "PROMETHEUS_PORT",
                "" + prometheus,
                "TF_VAR_prometheus_port",
                "" + prometheus,
                "TMPDIR",
                sandbox.home.toString()));
        sandbox.startServer();
        sandbox.loadEnv();
        Process balancer = sandbox.start(
                sandbox.home.resolve("balancer.log"),
                List.of(Programs.CHECKOUT
                        .resolve("examples/balanced-web/balancer.sh")
                        .toString()));
        terraform.apply(Terraform.example("balanced-web"));
        await().atMost(PATIENCE).ignoreExceptions().until(() -> get(web, "/").statusCode() == 200);

        Set<String> answered = new HashSet<>();
        Callable<Integer> request = () -> {
            HttpResponse<String> response = get(web, "/");
            assertThat(response.statusCode()).isEqualTo(200);
            answered.add(response.body());
            return answered.size();
        };
        Callable<Boolean> scraped = () -> get(
                        prometheus,
                        "/api/v1/query?query="
                                + URLEncoder.encode(
                                        "count(count by (drover_instance) (shop_up)) == 4 and"
                                                + " sum(drover_group_running_instances) == 4",
                                        UTF_8))
                .body()
                .contains("\"4\"");
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> request.call() == 4 && scraped.call());

        // With Prometheus frozen the load falls unseen, and the group must hold.
        long frozen = balancer.children()
                .filter(child -> child.info().command().orElse("").endsWith("prometheus"))
                .findFirst()
                .orElseThrow()
                .pid();
        sandbox.run(List.of("sh", "-c", "kill -STOP " + frozen)).ok();
        await().atMost(PATIENCE)
                .until(() -> sandbox.drover("explain", "shop").ok().contains("did not answer within"));
        await().during(Duration.ofSeconds(7))
                .atMost(PATIENCE)
                .until(() -> sandbox.instances("shop").stream()
                                .filter(each -> !each.getDraining())
                                .count()
                        == 4);
        sandbox.run(List.of("sh", "-c", "kill -CONT " + frozen)).ok();

        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .until(() -> request.call() > 0 && sandbox.instances("shop").size() == 1);
        assertThat(request.call()).isEqualTo(4);

        ProcessHandle.of(frozen).orElseThrow().destroyForcibly();
        await().atMost(PATIENCE)
                .until(() -> sandbox.drover("explain", "shop")
                        .ok()
                        .contains("MISSING_LOAD_BALANCING_DATA_POINTS: The metric requests_per_second"
                                + " has no data: Prometheus at"));
        terraform.destroy();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runnersGrowFromZeroAndReturnToItWithNoJobCutShort(boolean reportBusy) throws Exception {
        Programs.require("curl");
        Terraform terraform = new Terraform(sandbox, "terraform");
        Path example = Programs.CHECKOUT.resolve("examples/ci-runners");
        Path queue = sandbox.home.resolve("queue");
        for (String folder : List.of("waiting", "running", "done")) {
            Files.setPosixFilePermissions(
                    Files.createDirectories(queue.resolve(folder)), PosixFilePermissions.fromString("rwxrwxrwx"));
        }
        Files.copy(example.resolve("runner.sh"), sandbox.home.resolve("runner.sh"));
        sandbox.environment.putAll(Map.of(
                "TF_VAR_queue",
                queue.toString(),
                "TF_VAR_report_busy",
                "" + reportBusy,
                "TF_VAR_stabilization_period",
                "1",
                "TF_VAR_office_hours",
                "0 9 1 1 * 2000"));
        sandbox.startServer();
        sandbox.loadEnv();
        terraform.apply(Terraform.example("ci-runners"));
        assertThat(sandbox.instances("runners")).isEmpty();

        for (int job = 0; job < 4; job++) {
            Files.writeString(queue.resolve("waiting/" + job), "sleep " + (job < 2 ? 3 : 14));
        }
        Callable<Integer> count = () -> {
            sandbox.run(List.of(example.resolve("count-jobs.sh").toString(), queue.toString()))
                    .ok();
            return sandbox.instances("runners").size();
        };
        assertThat(count.call()).isEqualTo(4);
        await().atMost(PATIENCE)
                .until(() -> count.call() > 0
                        && MoreFiles.listFiles(queue.resolve("done")).size() == 2);

        // Even a count that is too low, which has every runner removed, cuts no job short.
        sandbox.drover("metrics", "write", "runners", "jobs", "0").ok();
        await().atMost(PATIENCE)
                .until(() -> sandbox.instances("runners").stream().allMatch(ManagedInstance::getDraining));
        assertThat(sandbox.drover("explain", "runners").ok())
                .contains(reportBusy ? "is finishing its work" : "was sent SIGTERM");
        sandbox.killServer();
        sandbox.startServer("--http-port="
                + URI.create(sandbox.environment.get("DROVER_URL")).getPort());
        sandbox.loadEnv();
        await().atMost(PATIENCE).until(() -> sandbox.instances("runners").isEmpty());
        assertThat(MoreFiles.listFiles(queue.resolve("done"))).hasSize(4);
        assertThat(sandbox.drover("groups", "errors", "runners", "--format=json")
                        .ok()
                        .strip())
                .isEqualTo("[]");

        sandbox.environment.put("TF_VAR_office_hours", "* * * * *");
        terraform.apply(Terraform.example("ci-runners").replaceFirst("except_dates .*", ""));
        sandbox.settled("runners", 2);
    }

    @Test
    void realCpuGrowsAGroupAndEachTokenCanDoOnlyItsOwnPart() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer();
        sandbox.loadEnv();
        terraform.apply("""
                provider "drover" { zone = "local-a" }
                resource "drover_compute_instance_template" "t" {
                  name    = "t"
                  command = ["sh", "-c", "echo $DROVER_INSTANCE_TOKEN >token; timeout 20 sh -c 'while :; do :; done' & exec sleep 600"]
                }
                resource "drover_compute_instance_group_manager" "g" {
                  name = "g"
                  version { instance_template = drover_compute_instance_template.t.id }
                }
                resource "drover_compute_autoscaler" "a" {
                  name   = "a"
                  target = drover_compute_instance_group_manager.g.id
                  autoscaling_policy {
                    min_replicas    = 1
                    max_replicas    = 2
                    cooldown_period = 0
                    cpu_utilization { target = 0.1 }
                    metric {
                      name   = "custom.googleapis.com/depth"
                      target = 10
                      type   = "GAUGE"
                    }
                    scale_in_control {
                      max_scaled_in_replicas { fixed = 1 }
                    }
                  }
                }
                """);
        ManagedInstance first = sandbox.settled("g", 2).getFirst();
        Path files = sandbox.dataDir(false).instances().resolve(first.getName() + "." + first.getId());
        String own = Files.readString(files.resolve("data/token")).strip();
        String admin = sandbox.environment.get("DROVER_TOKEN");
        String reader = sandbox.environment.get("DROVER_READ_TOKEN");
        String url = sandbox.environment.get("DROVER_URL");
        String push = "/v1/groups/g/metrics/custom.googleapis.com/depth?instance=" + first.getName();

        Map<String, List<Integer>> statusByToken = ImmutableMap.of(
                "GET /metrics",
                List.of(200, 200, 403, 401),
                "GET /v1/discovery/traefik",
                List.of(200, 200, 403, 401),
                "POST " + push,
                List.of(200, 403, 403, 401),
                "GET /v1/self",
                List.of(403, 403, 200, 401),
                "POST /v1/self/metrics/custom.googleapis.com/depth",
                List.of(403, 403, 200, 401),
                "POST /v1/self/busy",
                List.of(403, 403, 200, 401));
        for (var route : statusByToken.entrySet()) {
            List<String> parts = Splitter.on(' ').splitToList(route.getKey());
            List<Integer> statuses = new ArrayList<>();
            for (String token : List.of(admin, reader, own, own + "0")) {
                statuses.add(call(parts.getFirst(), url + parts.getLast(), token, "1")
                        .statusCode());
            }
            assertThat(statuses).as(route.getKey()).isEqualTo(route.getValue());
        }
        for (String bad : List.of("NaN", "-1", "", "5d", "1e999", "1,5")) {
            HttpResponse<String> response = call("POST", url + push, admin, bad);
            assertThat(response.statusCode() + " " + response.body()).startsWith("400 Invalid value for field 'value'");
        }

        assertThat(call("POST", url + "/v1/self/retire", own, "").statusCode()).isEqualTo(200);
        assertThat(call("GET", url + "/v1/self", own, "").body()).contains("\"draining\":true");
        assertThat(call("POST", url + "/v1/self/busy", own, "").statusCode()).isEqualTo(409);
        assertThat(call("POST", url + "/v1/self/idle", own, "").statusCode()).isEqualTo(200);
        await().until(() -> call("GET", url + "/v1/self", own, "").statusCode() == 404);

        sandbox.environment.put("DROVER_TOKEN", own);
        assertThat(sandbox.drover("groups", "list").failed()).contains("needs the role viewer");
    }
}
