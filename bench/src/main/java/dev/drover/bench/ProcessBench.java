package dev.drover.bench;

import com.google.common.collect.ImmutableMap;
import dev.drover.client.Connection;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.Version;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Real processes through gRPC, and the command line against the same server. */
final class ProcessBench {
    private static final int SIZE = 100;
    private static final int RUNS = 7;

    private ProcessBench() {}

    static void run(Workbench bench) throws Exception {
        try (Connection server = bench.server()) {
            InstanceTemplate template = InstanceTemplate.newBuilder()
                    .setName("t")
                    .setProperties(
                            InstanceProperties.newBuilder().addCommand("sleep").addCommand("120"))
                    .build();
            server.resources(template).create(template);
            InstanceGroupManager group = InstanceGroupManager.newBuilder()
                    .setName("g")
                    .setRegion("local")
                    .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                    .build();
            String path = server.resources(group).create(group).getPath();

            Map<String, List<Double>> times = new LinkedHashMap<>();
            for (int run = 0; run < RUNS; run++) {
                Map<String, Bench.Work> steps = ImmutableMap.of(
                        "0 to 100 running processes", () -> resize(server, path, SIZE),
                        "drover groups instances", () -> bench.run("bin/drover", "groups", "instances", "g"),
                        "100 to 0", () -> resize(server, path, 0));
                for (Map.Entry<String, Bench.Work> step : steps.entrySet()) {
                    times.computeIfAbsent(step.getKey(), _ -> new ArrayList<>()).add(Bench.seconds(step.getValue()));
                }
            }
            times.forEach((step, seconds) -> System.out.printf("%s: %.2f s%n", step, Bench.median(seconds)));
        }
    }

    private static void resize(Connection server, String path, int size) throws InterruptedException {
        var _ = server.instances()
                .resize(ResizeRequest.newBuilder().setPath(path).setSize(size).build());
        while (true) {
            List<ManagedInstance> instances = server.instancesOf(path);
            if (instances.size() == size
                    && instances.stream()
                            .allMatch(instance -> instance.getInstanceStatus() == InstanceStatus.Value.RUNNING)) {
                return;
            }
            Thread.sleep(20);
        }
    }
}
