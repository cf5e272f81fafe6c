package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.drover.control.access.Owner;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.BackendService;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What real Prometheus and Traefik learn from a server, and it from them. */
class MonitoringIT {
    private static final String SLEEP = "command: ['sleep', '600']";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static void rollOut(Api api, String group, String properties) {
        api.template(group + "-next", properties);
        api.edit(group, edited -> edited.getVersionsBuilder(0).setInstanceTemplate(group + "-next"));
    }

    /** The rules are the published ones, with their waits cut to 3 s. */
    @Test
    void theAlertsFireForWhatIsWrongAndForNothingElse() throws Exception {
        sandbox.startServer();
        Api api = new Api(sandbox);
        Agent a = new Agent(sandbox, "lab-a");
        Agent b = new Agent(sandbox, "lab-b");
        List.of(a, b).forEach(agent -> api.zone(agent.settings(3600)));
        api.quickCheck("http");
        api.group("on-agents", SLEEP, "region: 'lab' target_size: 2");
        api.group(
                "rolling",
                SLEEP,
                "zone: 'local-a' target_size: 6 update_policy { type: PROACTIVE replacement_method: RECREATE }");
        api.group(
                "stalled",
                SLEEP,
                "region: 'local' target_size: 6 update_policy { type: PROACTIVE max_surge { fixed: 3 } max_unavailable { fixed: 0 } }");
        api.group("crashing", Api.shell("sleep 12; exit 1"), "zone: 'local-b' target_size: 1");
        api.group(
                "sick",
                Api.WEB,
                "zone: 'local-c' target_size: 1 auto_healing_policies { health_check: 'http' initial_delay_sec: 60 } instance_lifecycle_policy { on_failed_health_check: DO_NOTHING }");
        Map.of("on-agents", 2, "rolling", 6, "stalled", 6, "sick", 1).forEach(api::awaitStable);

        Path rules = Files.writeString(
                sandbox.home.resolve("alerts.yml"),
                Files.readString(Programs.CHECKOUT.resolve("examples/prometheus/alerts.yml"))
                        .replaceAll("for: \\d+m", "for: 3s"));
        Prometheus prometheus = new Prometheus(sandbox, """
                rule_files: ["%s"]
                scrape_configs:
                  - job_name: drover
                    authorization: { type: Bearer, credentials: "%s" }
                    static_configs: [{ targets: ["%s"] }]
                """.formatted(
                        rules, Owner.readToken(api.dir().token()), api.url().replace("http://", "")));
        eventually(() -> assertThat(Api.fetch(prometheus.url + "/api/v1/query?query=drover_zone_up")
                        .body())
                .contains("lab-b"));

        rollOut(api, "rolling", "command: ['sleep', '601']");
        rollOut(api, "stalled", "command: ['false']");
        b.die();
        sandbox.run(List.of(
                        "sh",
                        "-c",
                        "kill -STOP "
                                + api.instances("sick").getFirst().getEndpoint().getPid()))
                .ok();

        eventually(() -> assertThat(prometheus.alerts("firing"))
                .contains(
                        "DroverGroupShort on-agents",
                        "DroverZoneDown lab-b",
                        "DroverGroupShort sick",
                        "DroverRolloutStalled stalled",
                        "DroverGroupCrashLooping crashing"));
        assertThat(api.group("rolling").getStatus().getVersionTarget().getIsReached())
                .isTrue();
        assertThat(Api.fetch(prometheus.url + "/api/v1/query?query="
                                + URLEncoder.encode(
                                        "min_over_time(drover_group_serving_instances{group='rolling'}[10m]) < 6",
                                        UTF_8))
                        .body())
                .as("the healthy rollout was seen below its size")
                .contains("rolling");
        assertThat(prometheus.alerts("pending|firing"))
                .noneMatch(alert -> alert.endsWith("rolling"))
                .doesNotContain("DroverGroupShort stalled", "DroverBackgroundFaults");
        assertThat(api.drover("groups list").ok())
                .containsPattern("stalled +local +EVEN +6 +6 +no")
                .containsPattern("crashing .* no .*(Crash-looping|Short)")
                .containsPattern("sick .* 1 +0 +no .*1 failing the health check");
        assertThat(api.drover("explain stalled").ok())
                .contains("Rollout stalled: 6 of 6 serving; 3 failing: The command exited with status 1");
        assertThat(api.metric("drover_group_serving_instances", "stalled")).isEqualTo(6);

        api.drover("database backup backup.db").ok();
        api.drover("groups resize rolling 7").ok();
        api.awaitStable("rolling", 7);
        String port = "--http-port=" + URI.create(api.url()).getPort();
        sandbox.killServer();
        eventually(() -> assertThat(prometheus.alerts("pending|firing")).contains("DroverAbsent"));
        api.drover("database restore backup.db").ok();
        sandbox.startServer(port);
        eventually(() -> assertThat(prometheus.alerts("firing")).contains("DroverUnknownInstances rolling"));

        a.kill();
        MoreFiles.deleteRecursively(Iterables.getOnlyElement(Sandbox.instanceFolders(a.dir())));
        a.start();
        eventually(() -> assertThat(prometheus.alerts("firing")).contains("DroverBackgroundFaults"));
        assertThat(api.drover("faults").ok()).contains("Finding an instance's files", "zones/lab-a");
    }

    /** Prometheus succeeds with a warning while a store that it reads from is down. */
    @Test
    void anAnswerWithAWarningGrowsAGroupAndDoesNotShrinkIt() throws Exception {
        sandbox.startServer();
        Api api = new Api(sandbox);
        Prometheus prometheus = new Prometheus(
                sandbox, "remote_read: [{ url: 'http://127.0.0.1:" + Ports.free() + "/read', read_recent: true }]");
        api.zone("name: 'sim' region: 'sim' driver: SIM");
        for (String group : List.of("large", "small")) {
            api.group(group, "", "zone: 'sim' target_size: " + (group.equals("large") ? 6 : 1));
            api.create(Autoscaler.getDefaultInstance(), """
                    name: '%1$s' zone: 'sim' target: '%1$s' autoscaling_policy { min_num_replicas: 0 max_num_replicas: 9 stabilization_period_sec: 0
                    custom_metric_utilizations { metric: 'jobs' single_instance_assignment: 1 prometheus { url: '%2$s' query: 'sum(jobs) or vector(2)' interval_sec: 1 } } }
                    """.formatted(group, prometheus.url));
        }
        api.awaitStable("small", 2);
        eventually(() -> assertThat(api.drover("explain large").ok()).contains("may be incomplete: Prometheus warns"));
        api.awaitStable("large", 6);
    }

    @Test
    void regionalBackendServicesOfOneNameBothReachTraefik() throws Exception {
        sandbox.startServer();
        Api api = new Api(sandbox);
        api.zone("name: 'west-a' region: 'west'");
        for (String region : List.of("local", "west")) {
            api.group("in-" + region, Api.WEB, "region: '" + region + "' target_size: 1");
            api.create(
                    BackendService.getDefaultInstance(),
                    "name: 'shop' region: '%1$s' traefik_rule: 'Query(`region`, `%1$s`)' backends { group: 'in-%1$s' }"
                            .formatted(region));
        }
        int port = Ports.free();
        sandbox.start(
                sandbox.home.resolve("traefik.log"),
                List.of(
                        Programs.require("traefik").toString(),
                        "--global.checkNewVersion=false",
                        "--global.sendAnonymousUsage=false",
                        "--entryPoints.web.address=127.0.0.1:" + port,
                        "--providers.http.endpoint=" + api.url() + "/v1/discovery/traefik",
                        "--providers.http.pollInterval=1s",
                        "--providers.http.headers.Authorization=Bearer "
                                + Owner.readToken(api.dir().token())));
        for (String region : List.of("local", "west")) {
            eventually(() -> assertThat(Api.fetch("http://127.0.0.1:" + port + "/?region=" + region)
                            .body())
                    .startsWith("in-" + region));
        }
        api.call(server -> {
            server.resources(BackendService.getDefaultInstance())
                    .delete("projects/default/regions/local/backendServices/shop");
            return server;
        });
        assertThat(api.get("/v1/discovery/traefik")).contains("\"service\":\"default_west_shop\"");
    }
}
