package dev.drover.bench;

import dev.drover.client.Connection;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ManagedInstance;
import java.util.ArrayList;
import java.util.List;

/** The console's pages and forms, and what monitoring and load balancers read. */
record WebOperations(Timings timings, Web web, Connection server) {
    static List<String> pages(String group) {
        return List.of("", "zones", group, group + "/schedules", group + "/schedule", group + "/autoscaling");
    }

    void time() throws Exception {
        for (String path : List.of("/healthz", "/metrics", "/v1/discovery/prometheus", "/v1/discovery/traefik")) {
            timings.time("http GET " + path, _ -> web.call("GET", path, ""));
        }
        timings.time(
                "http POST /v1/groups/x/metrics/x", run -> web.call("POST", "/v1/groups/g0/metrics/jobs", "" + run));
        ManagedInstance instance = server.instancesOf(LargeFleet.FIRST).getFirst();
        String log = LargeFleet.FIRST + "/log?instance=" + instance.getZone() + "/" + instance.getName();
        timings.time("console GET /GROUP/log", _ -> web.page(log));
        for (String page : pages("GROUP")) {
            timings.time("console GET /" + page, _ -> web.page(page.replace("GROUP", LargeFleet.FIRST)));
        }
        // A form's time includes the page that follows it.
        form("", "clock=1m");
        form("zones", "zone=us-central1-b&capacity=100000#");
        form("GROUP/log", "clock=1m&instance=" + instance.getZone() + "/" + instance.getName());
        form("GROUP", "load=#&metric=jobs");
        form("GROUP/schedules", "action=disable&name=s#&etag=ETAG");
        form("GROUP/schedule", "new=n#&instances=1&zone=UTC&length=1&unit=3600&repeat=CRON&cron=0+7+*+*+*&etag=ETAG");
        form("GROUP/autoscaling", "mode=ON&min=20&max=9#&cooldown=60&metric+jobs=on&etag=ETAG");
    }

    private void form(String page, String values) throws Exception {
        List<Double> seconds = new ArrayList<>();
        for (int run = 0; run < Timings.RUNS; run++) {
            String etag = server.resources(Autoscaler.getDefaultInstance())
                    .get(LargeFleet.FIRST.replace("instanceGroupManagers", "autoscalers"))
                    .getEtag();
            String form = values.replace("#", "" + run).replace("ETAG", etag);
            seconds.add(Bench.seconds(() -> web.submit(page.replace("GROUP", LargeFleet.FIRST), form)));
        }
        timings.add("console POST /" + page, Bench.median(seconds));
    }
}
