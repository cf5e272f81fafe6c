package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.OAuth2Credentials;
import com.google.cloud.compute.v1.RegionAutoscalersClient;
import com.google.cloud.compute.v1.RegionAutoscalersSettings;
import com.google.cloud.compute.v1.RegionInstanceGroupManagersClient;
import com.google.cloud.compute.v1.RegionInstanceGroupManagersSettings;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.v1.InstanceGroupManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The REST API by hand and through Google's Java client. */
class RestIT {
    private static final String REGION = "regions/us-east1/";
    private static final String GROUP =
            "{'name': 'web', 'instanceTemplate': 'global/instanceTemplates/t', 'targetSize': 2}";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StrictProxy api;

    @BeforeEach
    void start() throws Exception {
        api = new StrictProxy(sandbox, "2027-03-15T06:00:00Z");
        api.ok("POST", "global/instanceTemplates", "{'name': 't'}");
    }

    @AfterEach
    void everyReplyFitted() {
        api.close();
    }

    private void refused(int status, String text, String verb, String path, String body) throws Exception {
        HttpResponse<String> reply = api.call(verb, path, body);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(status);
        assertThat(reply.body()).contains(text);
    }

    @Test
    void googlesJavaClientCreatesPatchesAndReads() throws Exception {
        var credentials = FixedCredentialsProvider.create(
                OAuth2Credentials.create(new AccessToken(sandbox.environment.get("DROVER_TOKEN"), null)));
        try (var groups = RegionInstanceGroupManagersClient.create(RegionInstanceGroupManagersSettings.newBuilder()
                        .setEndpoint(api.url())
                        .setCredentialsProvider(credentials)
                        .build());
                var autoscalers = RegionAutoscalersClient.create(RegionAutoscalersSettings.newBuilder()
                        .setEndpoint(api.url())
                        .setCredentialsProvider(credentials)
                        .build())) {
            var made = groups.insertAsync(
                            "default",
                            "us-east1",
                            com.google.cloud.compute.v1.InstanceGroupManager.newBuilder()
                                    .setName("web")
                                    .setInstanceTemplate("global/instanceTemplates/t")
                                    .setTargetSize(1)
                                    .build())
                    .get();
            var autoscaler = com.google.cloud.compute.v1.Autoscaler.newBuilder()
                    .setName("a")
                    .setTarget(made.getTargetLink());
            autoscaler.getAutoscalingPolicyBuilder().setMinNumReplicas(3).setMaxNumReplicas(5);
            autoscalers.insertAsync("default", "us-east1", autoscaler.build()).get();
            groups.patchAsync(
                            "default",
                            "us-east1",
                            "web",
                            com.google.cloud.compute.v1.InstanceGroupManager.newBuilder()
                                    .setDescription("patched")
                                    .build())
                    .get();

            assertThat(autoscalers.get("default", "us-east1", "a").getRecommendedSize())
                    .isEqualTo(3);
            var group = groups.get("default", "us-east1", "web");
            assertThat(group.getTargetSize()).isEqualTo(3);
            assertThat(group.getDescription()).isEqualTo("patched");
            assertThat(groups.listManagedInstances("default", "us-east1", "web").iterateAll())
                    .hasSize(3);
        }
    }

    @Test
    void theScheduleGuidesCallsWorkInZonesAndRegions() throws Exception {
        for (String place : List.of("zones/us-east1-b/", REGION)) {
            api.ok("POST", place + "instanceGroupManagers", GROUP);
            api.ok("POST", place + "autoscalers/", """
                {'name': 'a', 'target': 'https://www.s3nsapis.fr/compute/v1/projects/default/%sinstanceGroupManagers/web',
                 'autoscalingPolicy': {'minNumReplicas': 0, 'maxNumReplicas': 30, 'scalingSchedules': {
                   'day': {'minRequiredReplicas': 10, 'schedule': '30 8 * * Mon-Fri', 'durationSec': 30600}}}}""".formatted(place));
            String url = place + "autoscalers?autoscaler=a";
            String patch = "{'autoscalingPolicy': {'scalingSchedules': {%s}}}";
            Callable<String> status = () -> api.ok("GET", place + "autoscalers/a", "")
                    .get("scalingScheduleStatus")
                    .toString();
            api.ok(
                    "PATCH",
                    url,
                    patch.formatted(
                            "'once': {'minRequiredReplicas': 0, 'schedule': '0 0 30 1 * 2030', 'timeZone': 'America/New_York', 'durationSec': 86400}"));
            assertThat(status.call()).contains("2030-01-30T00:00:00.000-05:00", "2027-03-15T08:30");
            api.ok("PATCH", url, patch.formatted("'day': {'disabled': true}"));
            assertThat(status.call()).contains("DISABLED");
            api.ok("PATCH", url, patch.formatted("'day': {'disabled': false, 'schedule': '0 6 * * *'}, 'once': null"));
            assertThat(status.call()).contains("ACTIVE").doesNotContain("once");
            assertThat(api.ok("GET", place + "instanceGroupManagers/web", "")
                            .get("targetSize")
                            .getAsInt())
                    .isEqualTo(10);

            refused(400, "at least one signal", "PATCH", url, patch.formatted("'day': null"));
            refused(400, "Required field 'autoscaler'", "PATCH", place + "autoscalers", "{}");
            api.ok("PUT", url, "{'target': 'web', 'autoscalingPolicy': {'maxNumReplicas': 30}}");
            assertThat(api.ok("GET", place + "autoscalers/a", "").toString())
                    .contains("cpuUtilization")
                    .doesNotContain("scalingSchedules");
        }
        refused(412, "conditionNotMet", "POST", REGION + "instanceGroupManagers/web/resize?size=1", "");
    }

    @Test
    void badRequestsGetComputesErrorsAndChangeNothing() throws Exception {
        String groups = REGION + "instanceGroupManagers";
        api.ok("POST", groups, GROUP);
        String web = groups + "/web";
        sandbox.settled("web", 2);
        JsonObject before = api.ok("GET", web, "");

        for (String malformed :
                List.of("{'targetSize': 5", "[1]", "{targetSize: 5}", "{} {}", "{'a':" + "[".repeat(100_000))) {
            refused(400, "parseError", "PATCH", web, malformed);
        }
        refused(400, "'resource.targetSize': 'many'", "PATCH", web, "{'description': 'x', 'targetSize': 'many'}");
        refused(400, "'resource.targetSize': '1.5'", "PATCH", web, "{'targetSize': 1.5}");
        refused(400, "'resource.versions': 'x'", "PATCH", web, "{'versions': 'x'}");
        refused(400, "resource.targetSise", "PATCH", web, "{'targetSise': 5}");
        refused(
                400,
                "resource.updatePolicy.maxUnavailable.fixed",
                "PATCH",
                web,
                "{'updatePolicy': {'maxUnavailable': {'fixed': 2}}}");
        refused(413, "requestTooLarge", "PATCH", web, "{'description': '" + "x".repeat(3 << 20) + "'}");
        refused(412, "conditionNotMet", "PATCH", web, "{'targetSize': 5, 'fingerprint': 'AAAAAAAAAAA='}");
        refused(409, "alreadyExists", "POST", groups, GROUP);
        refused(400, "resourceInUseByAnotherResource", "DELETE", "global/instanceTemplates/t", "");
        refused(404, "notFound", "GET", groups + "/nothing", "");
        refused(501, "compute.instanceGroupManagers.resizeAdvanced", "POST", web + "/resizeAdvanced", "{}");
        refused(501, "compute.disks.get", "GET", "zones/us-east1-b/disks/d", "");
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest.Builder delete = HttpRequest.newBuilder(
                            URI.create(api.url() + "/compute/v1/projects/default/" + web))
                    .DELETE();
            assertThat(client.send(delete.build(), HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(401);
            delete.header("Authorization", "Bearer " + sandbox.environment.get("DROVER_READ_TOKEN"));
            assertThat(client.send(delete.build(), HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(403);
        }
        assertThat(api.ok("GET", web, "")).isEqualTo(before);
    }

    @Test
    void listsPageAndFilterAndARepeatedRequestActsOnce() throws Exception {
        for (String name : List.of("a1", "a2", "b1", "a3")) {
            api.ok("POST", "global/instanceTemplates", "{'name': '" + name + "'}");
        }
        String list = "global/instanceTemplates?maxResults=2&filter=name+eq+a.*";
        JsonObject first = api.ok("GET", list, "");
        JsonObject second =
                api.ok("GET", list + "&pageToken=" + first.get("nextPageToken").getAsString(), "");
        assertThat(first.get("items").toString()).contains("a1", "a2").doesNotContain("\"a3\"");
        assertThat(second.getAsJsonArray("items")).singleElement().asString().contains("a3");
        assertThat(second.has("nextPageToken")).isFalse();

        String insert = REGION + "instanceGroupManagers?requestId=" + UUID.randomUUID();
        JsonObject operation = api.ok("POST", insert, GROUP);
        assertThat(api.ok("POST", insert, GROUP)).isEqualTo(operation);
        assertThat(api.ok("POST", REGION + "operations/" + operation.get("name").getAsString() + "/wait", ""))
                .isEqualTo(operation);
    }

    @Test
    void aResourceReadsTheSameThroughEveryInterfaceAndARestWriteKeepsDroversOwnFields() throws Exception {
        Terraform terraform = new Terraform(sandbox, "terraform");
        String configuration = """
            resource "drover_compute_instance_template" "own" {
              name                    = "own"
              command                 = ["sleep", "1000"]
              metadata_startup_script = "true"
              tags                    = ["b", "a"]
            }
            resource "drover_compute_region_instance_group_manager" "web" {
              name        = "web"
              region      = "us-east1"
              description = "TEXT"
              version { instance_template = drover_compute_instance_template.own.id }
              drain_policy { timeout_sec = 77 }
            }
            resource "drover_compute_region_autoscaler" "a" {
              name   = "a"
              region = "us-east1"
              target = drover_compute_region_instance_group_manager.web.id
              autoscaling_policy {
                min_replicas = 1
                max_replicas = MAX
                scaling_schedules {
                  name                  = "day"
                  schedule              = "0 7 * * *"
                  duration_sec          = 600
                  min_required_replicas = 0
                  except_dates          = ["2027-12-25"]
                }
              }
            }
            """;
        terraform.apply(configuration.replace("MAX", "5"));
        assertThat(api.ok("GET", "global/instanceTemplates/own", "").toString())
                .contains("{\"key\":\"startup-script\",\"value\":\"true\"}")
                .doesNotContain("sleep");
        JsonObject group = api.ok("GET", REGION + "instanceGroupManagers/web", "");
        JsonObject autoscaler = api.ok("GET", REGION + "autoscalers/a", "");
        assertThat(group.toString() + autoscaler)
                .contains("\"maxNumReplicas\":5", "TEXT")
                .doesNotContain("drain", "exceptDates");

        api.ok("PATCH", REGION + "instanceGroupManagers/web", "{'description': 'by REST'}");
        autoscaler.remove("statusDetails");
        autoscaler.getAsJsonObject("autoscalingPolicy").addProperty("maxNumReplicas", 6);
        api.ok("PUT", REGION + "autoscalers?autoscaler=a", autoscaler.toString());
        terraform.configure(configuration.replace("MAX", "6").replace("TEXT", "by REST"));
        terraform.planIsEmpty();
        try (Connection server = sandbox.connect()) {
            InstanceGroupManager read = server.resources(InstanceGroupManager.getDefaultInstance())
                    .list("", "web")
                    .getFirst();
            assertThat(read.getDescription()).isEqualTo("by REST");
            assertThat(Long.toString(read.getId())).isEqualTo(group.get("id").getAsString());
            assertThat(read.getDrainPolicy().getTimeoutSec()).isEqualTo(77);
        }

        String properties =
                "{'tags': {'items': ['z', 'a']}, 'disks': [{'index': 0, 'initializeParams': {'architecture': 'ARM64'}}], 'keyRevocationActionType': 'STOP'}";
        api.ok("POST", "global/instanceTemplates", "{'name': 'echo', 'properties': " + properties + "}");
        assertThat(api.ok("GET", "global/instanceTemplates/echo", "").get("properties"))
                .isEqualTo(JsonParser.parseString(properties));
    }
}
