package dev.drover.bench;

import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ActRequest;
import dev.drover.v1.ApiToken;
import dev.drover.v1.AuditGrpc;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ListRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.TokensGrpc;
import dev.drover.v1.WatchRequest;
import dev.drover.v1.WriteMetricRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Operations through each interface, with 100 and 1,000 groups loaded, on each store. */
final class OperationsBench {
    private static final String GROUP = "projects/default/regions/us-central1/instanceGroupManagers/g0";
    private static final String REST = "/compute/v1/projects/default/regions/us-central1/";

    private final Map<String, List<Double>> millis = new LinkedHashMap<>();
    private int serial;

    static void run() throws Exception {
        OperationsBench all = new OperationsBench();
        for (boolean postgres : List.of(false, true)) {
            for (int groups : List.of(100, 1000)) {
                try (Workbench bench = new Workbench();
                        Connection server =
                                postgres ? bench.server("--emulate", bench.postgres()) : bench.server("--emulate")) {
                    var _ = LargeFleet.load(server, groups);
                    all.grpc(server);
                    all.http(new Web(server));
                    all.commands(bench);
                }
            }
        }
        System.out.printf("%-44s%s%n", "Milliseconds", "SQLite 100   1,000  PostgreSQL 100   1,000");
        all.millis.forEach((name, times) -> System.out.printf(
                "%-44s%10.1f%8.1f%16.1f%8.1f%n", name, times.get(0), times.get(1), times.get(2), times.get(3)));
    }

    private void time(String name, int runs, Bench.Work work) throws Exception {
        millis.computeIfAbsent(name, _ -> new ArrayList<>()).add(1000 * Bench.medianSeconds(runs, work));
    }

    private void grpc(String name, Supplier<?> call) throws Exception {
        time("gRPC " + name, 9, () -> {
            var _ = call.get();
        });
    }

    private void grpc(Connection server) throws Exception {
        Resources<InstanceGroupManager> groups = server.resources(InstanceGroupManager.getDefaultInstance());
        Resources<Autoscaler> autoscalers = server.resources(Autoscaler.getDefaultInstance());
        GetRequest get = GetRequest.newBuilder().setPath(GROUP).build();
        GroupPageRequest page = GroupPageRequest.newBuilder().setPath(GROUP).build();
        Deque<String> made = new ArrayDeque<>();
        grpc("create a group and its autoscaler", () -> made.add(LargeFleet.create(server, 100_000 + serial++)));
        time("gRPC delete a group", 9, () -> groups.delete(made.remove()));
        grpc("get a group", () -> groups.get(GROUP));
        grpc("list all groups", () -> groups.list("", ""));
        grpc("list all autoscalers", () -> autoscalers.list("", ""));
        grpc(
                "update an autoscaler",
                () -> autoscalers.update(
                        LargeFleet.autoscaler(0).setDescription("d" + serial++).build()));
        grpc("list instances", () -> server.instancesOf(GROUP));
        grpc(
                "list errors and decisions",
                () -> List.of(
                        server.instances().listErrors(page), server.instances().listDecisions(page)));
        grpc(
                "recreate an instance",
                () -> server.instances()
                        .act(ActRequest.newBuilder()
                                .setPath(GROUP)
                                .setVerb(ActRequest.Verb.RECREATE)
                                .addInstances(server.instancesOf(GROUP)
                                        .get(serial++ % LargeFleet.SIZE)
                                        .getName())
                                .build()));
        grpc("wait until stable", () -> server.instances().waitUntilStable(get));
        grpc("explain", () -> server.scaling().explain(get));
        grpc(
                "write a sample",
                () -> server.scaling()
                        .writeMetric(WriteMetricRequest.newBuilder()
                                .setPath(GROUP)
                                .setMetric("jobs")
                                .setValue(serial++ % 5)
                                .build()));
        grpc("first event of a watch", () -> {
            try (io.grpc.Context.CancellableContext watch = io.grpc.Context.ROOT.withCancellation()) {
                watch.run(() -> ChangesGrpc.newBlockingStub(server.channel())
                        .watch(WatchRequest.newBuilder().setPath(GROUP).build())
                        .next());
                return watch;
            }
        });
        grpc(
                "change a zone",
                () -> server.emulator()
                        .setZone(SetZoneRequest.newBuilder()
                                .setZone("us-central1-a")
                                .setCapacity(1_000_000 + serial++)
                                .build()));
        grpc(
                "create a token",
                () -> TokensGrpc.newBlockingStub(server.channel())
                        .create(ApiToken.newBuilder()
                                .setName("t" + serial++)
                                .putRoles("default", AccessRole.VIEWER)
                                .build()));
        grpc(
                "read the audit record",
                () -> AuditGrpc.newBlockingStub(server.channel())
                        .list(ListRequest.newBuilder()
                                .setParent("projects/default")
                                .build()));
    }

    private void http(Web web) throws Exception {
        String groups = REST + "instanceGroupManagers";
        Deque<String> made = new ArrayDeque<>();
        time("REST insert a group", 5, () -> {
            made.add("r" + serial++);
            web.call(
                    "POST",
                    groups,
                    "{\"name\": \"" + made.getLast()
                            + "\", \"instanceTemplate\": \"t\", \"baseInstanceName\": \"r\", \"targetSize\": 20}");
        });
        time(
                "REST resize",
                5,
                () -> web.call("POST", groups + "/" + made.getLast() + "/resize?size=" + (20 + serial++ % 2 * 20), ""));
        time("REST delete a group", 5, () -> web.call("DELETE", groups + "/" + made.remove(), ""));
        time(
                "REST patch an autoscaler",
                5,
                () -> web.call(
                        "PATCH", REST + "autoscalers?autoscaler=g0", "{\"description\": \"d" + serial++ + "\"}"));
        time("REST list a group's instances", 5, () -> web.call("POST", groups + "/g0/listManagedInstances", ""));
        for (String path : List.of(
                "instanceGroupManagers/g0", "instanceGroupManagers", "autoscalers", "autoscalers?filter=name%3Dg9")) {
            time("REST get " + path, 5, () -> web.call("GET", REST + path, ""));
        }
        time(
                "REST list a zone's instances",
                5,
                () -> web.call("GET", "/compute/v1/projects/default/zones/us-central1-a/instances", ""));
        for (String path : List.of("/metrics", "/v1/discovery/prometheus")) {
            time("HTTP " + path, 5, () -> web.call("GET", path, ""));
        }
        time(
                "HTTP write a sample",
                5,
                () -> web.call("POST", "/v1/groups/g0/metrics/jobs", Integer.toString(serial++ % 5)));
        for (String page : pages(GROUP)) {
            time("Console /" + page.replace(GROUP, "GROUP"), 5, () -> web.page(page));
        }
        time(
                "Console set a zone's capacity",
                5,
                () -> web.submit("zones", "zone=us-central1-b&capacity=" + (1_000_000 + serial++)));
    }

    static List<String> pages(String group) {
        return List.of("", "zones", group, group + "/schedules", group + "/schedule", group + "/autoscaling");
    }

    private void commands(Workbench bench) throws Exception {
        for (String line : List.of(
                "groups list",
                "groups describe g0",
                "groups instances g0",
                "explain g0",
                "schedules list g0",
                "schedules disable g0 s1",
                "metrics write g0 jobs 1",
                "zones list")) {
            time("CLI " + line, 3, () -> bench.run(("bin/drover " + line).split(" ", -1)));
        }
        bench.run("bin/drover", "provider", "install");
        ProviderBench.Folder folder = ProviderBench.ownFolder(bench);
        Map<String, List<Double>> steps = new LinkedHashMap<>();
        for (int run = 0; run < 3; run++) {
            for (String step : List.of("plan", "apply", "destroy")) {
                steps.computeIfAbsent(step, _ -> new ArrayList<>()).add(1000 * folder.time(step));
            }
        }
        steps.forEach(
                (step, times) -> millis.computeIfAbsent("Terraform " + step + " of 3 resources", _ -> new ArrayList<>())
                        .add(Bench.median(times)));
    }
}
