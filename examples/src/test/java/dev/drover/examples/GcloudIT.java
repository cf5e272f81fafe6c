package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real gcloud against an emulator. */
class GcloudIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private String place;

    @CanIgnoreReturnValue
    private String managed(String line, String... more) throws Exception {
        return sandbox.gcloud("instance-groups managed " + line + " " + place, more)
                .ok();
    }

    private JsonObject schedules() throws Exception {
        return JsonParser.parseString(managed("describe web --format=json"))
                .getAsJsonObject()
                .getAsJsonObject("autoscaler")
                .getAsJsonObject("autoscalingPolicy")
                .getAsJsonObject("scalingSchedules");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--zone=us-east1-b", "--region=us-east1"})
    void aGroupIsManagedAndScheduled(String where) throws Exception {
        place = where;
        try (StrictProxy api = new StrictProxy(sandbox, "2027-03-15T06:00:00Z")) {
            sandbox.gcloud("instance-templates create one").ok();
            api.ok("POST", "global/instanceTemplates", "{'name': 'two', 'properties': {'machineType': 'e2-small'}}");
            managed("create web --template=one --size=3");
            managed("resize web --size=4");
            managed("rolling-action start-update web --version=template=two");
            managed("wait-until web --version-target-reached");
            List<String> listed = managed("list-instances web").lines().skip(1).toList();
            assertThat(listed).hasSize(4).allMatch(line -> line.matches(".*RUNNING +NONE +two.*"));

            String victim = sandbox.instances("web").getFirst().getName();
            assertThat(managed("delete-instances web --instances=" + victim)).contains("SUCCESS");
            api.ok("DELETE", sandbox.settled("web", 3).getFirst().getInstance().replace("projects/default/", ""), "");
            managed("wait-until web --stable");
            assertThat(managed("list-errors web")).contains("INSTANCE_DELETED");
            sandbox.settled("web", 3);

            managed(
                    "set-autoscaling web --min-num-replicas=0 --max-num-replicas=30 --set-schedule=workday --schedule-duration-sec=30600 --schedule-min-required-replicas=10",
                    "--schedule-cron=30 8 * * Mon-Fri",
                    "--schedule-description=On weekdays");
            managed(
                    "update-autoscaling web --set-schedule=once --schedule-duration-sec=86400 --schedule-time-zone=America/New_York --schedule-min-required-replicas=30",
                    "--schedule-cron=0 0 30 1 * 2030");
            assertThat(managed("describe web"))
                    .contains(
                            "scalingScheduleStatus", "nextStartTime: '2030-01-30T00:00:00.000-05:00'", "state: READY");
            managed("update-autoscaling web --update-schedule=workday --schedule-min-required-replicas=7");
            managed("update-autoscaling web --disable-schedule=workday");
            sandbox.drover("clock", "set", "2027-03-15T09:00:00Z").ok();
            sandbox.settled("web", 0);
            managed("update-autoscaling web --enable-schedule=workday");
            sandbox.settled("web", 7);
            // While other schedules remain, gcloud makes this change and then fails in its own code to print it.
            sandbox.gcloud("instance-groups managed update-autoscaling web --remove-schedule=once " + place);
            assertThat(schedules()).isEqualTo(JsonParser.parseString("""
                {"workday": {"schedule": "30 8 * * Mon-Fri", "timeZone": "UTC", "durationSec": 30600,
                 "minRequiredReplicas": 7, "description": "On weekdays", "disabled": false}}"""));

            managed("update-autoscaling web --cpu-utilization-predictive-method=none");
            managed("update-autoscaling web --remove-schedule=workday");
            assertThat(schedules()).isNull();

            // With groups in two places, gcloud lists by batch.
            api.ok(
                    "POST",
                    "zones/us-west1-a/instanceGroupManagers",
                    "{'name': 'other', 'instanceTemplate': 'global/instanceTemplates/one', 'targetSize': 1}");
            assertThat(sandbox.gcloud("instance-groups managed list").ok())
                    .containsPattern("web +7 +7 +two +yes")
                    .containsPattern("other +1 +1 +one +no");
            managed("delete web");
            assertThat(sandbox.gcloud("instance-groups managed describe web " + place)
                            .failed())
                    .contains("was not found");
            assertThat(api.ok("GET", "aggregated/autoscalers", "")
                            .getAsJsonObject("items")
                            .isEmpty())
                    .isTrue();
        }
    }
}
