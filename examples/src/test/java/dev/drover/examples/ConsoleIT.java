package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.protobuf.util.Durations;
import dev.drover.client.Connection;
import dev.drover.resources.ScheduleEdits;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.CpuUtilization;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.MoveClockRequest;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.Version;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static final String PATH = "projects/default/regions/us-central1/instanceGroupManagers/shop";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private String link() throws Exception {
        return sandbox.drover("console", "--no-open").ok().strip();
    }

    private static void createGroup(Connection server, String name, String region, int size, String... command) {
        server.resources(InstanceTemplate.getDefaultInstance())
                .create(InstanceTemplate.newBuilder()
                        .setName(name + "-v1")
                        .setProperties(InstanceProperties.newBuilder().addAllCommand(List.of(command)))
                        .build());
        server.resources(InstanceGroupManager.getDefaultInstance())
                .create(InstanceGroupManager.newBuilder()
                        .setName(name)
                        .setRegion(region)
                        .setTargetSize(size)
                        .addVersions(Version.newBuilder().setInstanceTemplate(name + "-v1"))
                        .build());
    }

    private static Autoscaler autoscaler(Connection server) {
        return server.resources(Autoscaler.getDefaultInstance())
                .list("", "shop")
                .getFirst();
    }

    @Test
    void everyTaskOfTheScheduleGuideCanBeDone() throws Exception {
        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00Z");
        try (Browser browser = new Browser(sandbox);
                Connection server = sandbox.connect()) {
            browser.driver.get(link());
            browser.sees("There are no groups yet");
            browser.shoot("groups-empty");
            createGroup(server, "shop", "us-central1", 0);
            browser.press("shop");
            browser.shoot("group-empty");
            browser.press("Set up autoscaling");
            browser.type("Fewest instances", "0");
            browser.press("Save");
            browser.sees("Signals: CPU at 0.6.");
            browser.press("Autoscaling");
            browser.toggle("CPU");
            browser.press("Save");
            browser.sees("needs at least one signal");
            browser.shoot("autoscaling");
            browser.press("Cancel");

            browser.press("Schedules");
            browser.shoot("schedules-empty");
            browser.press("Create schedule");
            browser.type("Name", "day");
            browser.type("Description", MARKUP);
            browser.type("Fewest instances", "6");
            browser.type("Start time", "0700A");
            browser.type("Time zone", "America/New_York");
            browser.toggle("Tue");
            browser.sees(
                    "Monday 15 March 2027 at 07:00, until 15:00 (in 5 hours) Wednesday 17 March",
                    "schedule = \"0 7 * * Mon,Wed,Thu,Fri\"");
            browser.shoot("schedule");
            browser.press("Save");
            browser.sees("ready", MARKUP);

            for (List<String> each : List.of(
                    List.of("once", "Once", "Date", "01302030"),
                    List.of("daily", "Daily", "Duration", "6"),
                    List.of("cron", "By cron", "Cron text", "61 * * * *"),
                    List.of("monthly", "Monthly", "Duration", "2"))) {
                browser.press("Create schedule");
                browser.type("Name", each.get(0));
                browser.type("Recurrence", each.get(1));
                browser.type(each.get(2), each.get(3));
                if (each.get(0).equals("monthly")) {
                    browser.toggle("17");
                } else if (each.get(0).equals("cron")) {
                    browser.sees("The minute '61'");
                    browser.type("Cron text", "30 13,22 * * Sat");
                }
                browser.press("Save");
                browser.sees("Week of 15 March 2027");
            }
            assertThat(Maps.transformValues(
                            autoscaler(server).getAutoscalingPolicy().getScalingSchedulesMap(),
                            ScalingSchedule::getSchedule))
                    .isEqualTo(Map.of(
                            "day",
                            "0 7 * * Mon,Wed,Thu,Fri",
                            "once",
                            "0 9 30 1 * 2030",
                            "daily",
                            "0 9 * * *",
                            "cron",
                            "30 13,22 * * Sat",
                            "monthly",
                            "0 9 17 * *"));
            browser.press("Disable day");
            browser.sees("disabled");
            browser.press("Enable day");
            browser.press("Advance the clock by 1h");
            browser.sees("07:00 UTC");
            browser.shoot("schedules");

            browser.press("once");
            browser.type("Fewest instances", "2");
            sandbox.drover("schedules", "update", "shop", "once", "--description=elsewhere")
                    .ok();
            browser.press("Save");
            browser.sees("someone else changed");
            assertThat(ScheduleEdits.get(autoscaler(server), "once").getMinRequiredReplicas())
                    .isEqualTo(1);
            browser.press("Cancel");
            browser.press("once");
            browser.type("Fewest instances", "2");
            browser.press("Save");
            browser.sees("once elsewhere ready 2");
            browser.press("once");
            browser.press("Delete this schedule");
            browser.press("Delete once");
            browser.sees("Week of");

            browser.press("shop");
            browser.press("Autoscaling");
            browser.toggle("CPU");
            browser.press("Save");
            browser.sees("Signals: 4 schedules.");
            browser.press("Groups");
            browser.sees("4 schedules");
            browser.press("shop");
            browser.press("Autoscaling");
            browser.press("Delete the autoscaler");
            browser.driver.findElement(By.cssSelector("details button")).sendKeys(Keys.ENTER);
            browser.sees("has no autoscaler");
        }
    }

    @Test
    void aGroupIsSeenToGrowAndAZoneToFailWithoutAReload() throws Exception {
        sandbox.startServer("--emulate", "--now=2027-03-15T00:00:00Z");
        try (Browser browser = new Browser(sandbox);
                Connection server = sandbox.connect()) {
            createGroup(server, "shop", "us-central1", 3);
            Autoscaler.Builder autoscaler = Autoscaler.newBuilder()
                    .setName("shop")
                    .setRegion("us-central1")
                    .setTarget("shop");
            autoscaler
                    .getAutoscalingPolicyBuilder()
                    .setMinNumReplicas(3)
                    .setMaxNumReplicas(30)
                    .getCpuUtilizationBuilder()
                    .setPredictiveMethod(CpuUtilization.Method.OPTIMIZE_AVAILABILITY);
            server.resources(autoscaler.build())
                    .create(ScheduleEdits.add(
                            autoscaler.build(),
                            "nightly-export",
                            ScalingSchedule.newBuilder()
                                    .setSchedule("0 2 * * *")
                                    .setDurationSec(3600)
                                    .setMinRequiredReplicas(8)
                                    .build()));
            for (int half = 0; half < 4 * 48 + 22; half++) {
                var _ = server.emulator()
                        .setLoad(SetLoadRequest.newBuilder()
                                .setPath(PATH)
                                .setCpu(1 + 10 * Math.exp(-Math.pow((half % 48 - 28) / 9.0, 2)))
                                .build());
                var _ = server.emulator()
                        .moveClock(MoveClockRequest.newBuilder()
                                .setBy(Durations.fromMinutes(30))
                                .build());
            }
            browser.driver.get(link());
            browser.press("shop");
            browser.sees("Forecast", "predicted cpu (daily cycle)");
            browser.shoot("group");

            browser.type("Value", "14.4");
            browser.press("Set load");
            browser.sees("Serving 2");
            browser.driver.executeScript("window.notReloaded = true");
            sandbox.drover("load", "set", "shop", "--cpu=30").ok();
            browser.sees("Serving 30 of a target of 30", "us-central1-a 10");
            sandbox.drover("zones", "set", "us-central1-a", "--down").ok();
            browser.sees("us-central1-a 0 us-central1-b 15");
            assertThat(browser.driver.executeScript("return window.notReloaded"))
                    .isEqualTo(true);

            browser.press("Zones");
            browser.press("Restore us-central1-a");
            browser.press("Fill us-central1-b");
            browser.press("Fail us-central1-c");
            browser.sees("Up 15, with no limit", "Full 15 of 15", "Down");
            browser.shoot("zones");

            createGroup(server, "render-farm", "europe-west4", 2000);
            Autoscaler many = autoscaler(server);
            for (int i = 1; i < 128; i++) {
                many = ScheduleEdits.add(
                        many,
                        "s" + i,
                        ScalingSchedule.newBuilder()
                                .setSchedule("0 %d * * %d".formatted(i % 24, i % 7))
                                .setDurationSec(3600 * (1 + i % 9))
                                .setMinRequiredReplicas(i % 30)
                                .build());
            }
            server.resources(many).update(many);
            browser.press("Groups");
            browser.sees("2,000 of 2,000");
            browser.shoot("groups");
            browser.press("render-farm");
            browser.press("Next");
            browser.sees("Page 2 of 80");
            browser.shoot("group-large");
            browser.press("Groups");
            browser.press("shop");
            browser.press("Schedules");
            browser.sees("s127");
            browser.shoot("schedules-large");
        }
    }

    @Test
    void aGroupWhoseZonesHaveFailedIsShortInTheListAndItsChartFallsToZero() throws Exception {
        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00Z");
        try (Browser browser = new Browser(sandbox);
                Connection server = sandbox.connect()) {
            createGroup(server, "web", "us-east1", 3);
            sandbox.drover("clock", "advance", "30m").ok();
            for (String zone : List.of("b", "c", "d")) {
                sandbox.drover("zones", "set", "us-east1-" + zone, "--down").ok();
            }
            sandbox.drover("clock", "advance", "30m").ok();
            browser.driver.get(link());
            browser.sees("Short: 0 of 3 serving", "is down");
            browser.shoot("groups-short");
            browser.press("web");
            browser.sees("Serving 0 of a target of 3");
            browser.shoot("group-short");
            // An area goes from the axis to each height in turn, and back to the axis.
            String area = (String)
                    browser.driver.executeScript("return document.querySelector('#size path.zone2').getAttribute('d')");
            List<Double> heights = Pattern.compile("V([\\d.]+)")
                    .matcher(area)
                    .results()
                    .map(step -> Double.valueOf(step.group(1)))
                    .toList();
            assertThat(heights).hasSize(3);
            assertThat(heights.get(1)).isEqualTo(heights.getLast()).isGreaterThan(heights.getFirst());
        }
    }

    @Test
    void markupInALogStaysTextAndStrangersAreRefused() throws Exception {
        sandbox.startServer();
        try (Browser browser = new Browser(sandbox);
                Connection server = sandbox.connect()) {
            createGroup(
                    server, "noisy", "local", 1, "sh", "-c", "printf '%s\\033[2J\\n' \"$0\"; exec sleep 600", MARKUP);
            sandbox.settled("noisy", 1);
            assertThat(sandbox.drover("groups", "logs", "noisy").ok())
                    .contains(MARKUP)
                    .doesNotContain("\033");
            String link = link();
            browser.driver.get(link);
            browser.press("noisy");
            browser.press("Log");
            browser.sees(MARKUP);
            browser.shoot("log");

            String page = browser.driver.getCurrentUrl();
            String cookie = "Cookie: drover_console="
                    + browser.driver.manage().getCookieNamed("drover_console").getValue();
            assertThat(status(page, cookie)).isEqualTo("200");
            assertThat(status(page, cookie, "Origin: http://127.0.0.1:1")).isEqualTo("403");
            assertThat(status(page, cookie, "Sec-Fetch-Site: same-site")).isEqualTo("403");
            assertThat(status(page, cookie, "Host: rebound.example")).isEqualTo("403");
            assertThat(status(page)).isEqualTo("401");
            assertThat(status(link)).as("a link works once").isEqualTo("401");
        }
    }

    private String status(String url, String... headers) throws Exception {
        return sandbox.run(Stream.concat(
                                Stream.of("curl", "-so", "/dev/null", "-w", "%{http_code}", url),
                                Stream.of(headers).flatMap(header -> Stream.of("-H", header)))
                        .toList())
                .ok();
    }
}
