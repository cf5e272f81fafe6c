package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.drover.client.Connection;
import dev.drover.v1.DistributionPolicy;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Listing;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Resizes through gRPC on the sim driver, timed until every instance is stored as running. */
final class PlacementBench {
    private static final int WARM_UPS = 3;
    private static final int RUNS = 7;

    private final Connection server;

    private PlacementBench(Connection server) {
        this.server = server;
    }

    static void run(Workbench bench) throws Exception {
        try (Connection server = bench.server("--emulate")) {
            server.resources(InstanceTemplate.getDefaultInstance())
                    .create(InstanceTemplate.newBuilder().setName("t").build());
            PlacementBench placements = new PlacementBench(server);
            for (DistributionPolicy.Shape shape : List.of(
                    DistributionPolicy.Shape.EVEN, DistributionPolicy.Shape.BALANCED, DistributionPolicy.Shape.ANY)) {
                List<String> one = placements.groups(shape, "one", 1);
                double large = placements.grow(one, 4000);
                double small = placements.grow(one, 400);
                System.out.printf(
                        "%-8s 0 to 400: %.3f s; 0 to 4,000: %.3f s, %.1f times as long, %,.0f placements a second%n",
                        shape, small, large, large / small, 4000 / large);
            }
            double many = placements.grow(placements.groups(DistributionPolicy.Shape.BALANCED, "many", 200), 100);
            System.out.printf(
                    "200 groups at once, 0 to 100 each: %.3f s, %,.0f placements a second%n", many, 20_000 / many);
        }
    }

    private List<String> groups(DistributionPolicy.Shape shape, String prefix, int count) {
        InstanceGroupManager.Builder group = InstanceGroupManager.newBuilder()
                .setRegion("us-central1")
                .setListManagedInstancesResults(Listing.Mode.PAGINATED)
                .setDistributionPolicy(DistributionPolicy.newBuilder().setTargetShape(shape))
                .addVersions(Version.newBuilder().setInstanceTemplate("t"));
        return IntStream.range(0, count)
                .mapToObj(
                        i -> group.setName(prefix + shape.getNumber() + "-" + i).build())
                .map(each -> server.resources(each).create(each).getPath())
                .toList();
    }

    private double grow(List<String> groups, int size) throws Exception {
        List<Double> times = new ArrayList<>();
        for (int run = 0; run < WARM_UPS + RUNS; run++) {
            times.add(Bench.seconds(() -> resize(groups, size)));
            resize(groups, 0);
        }
        return Bench.median(times.subList(WARM_UPS, times.size()));
    }

    private void resize(List<String> groups, int size) throws InterruptedException, ExecutionException {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Callable<Integer>> calls = groups.stream()
                    .<Callable<Integer>>map(path -> () -> resize(path, size))
                    .toList();
            for (Future<Integer> running : threads.invokeAll(calls)) {
                checkState(running.get() == size);
            }
        }
    }

    private int resize(String path, int size) {
        var _ = server.instances()
                .resize(ResizeRequest.newBuilder().setPath(path).setSize(size).build());
        GroupStatus status = server.instances()
                .waitUntilStable(GetRequest.newBuilder().setPath(path).build())
                .getStatus();
        return status.getZonesMap().values().stream()
                .mapToInt(GroupStatus.ZoneCount::getRunning)
                .sum();
    }
}
