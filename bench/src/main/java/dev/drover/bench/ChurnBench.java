package dev.drover.bench;

import com.google.common.io.MoreFiles;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Version;
import dev.drover.v1.WatchRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a real server holds over 20 minutes in which groups of processes come, change and go without pause. */
final class ChurnBench {
    private static final int MINUTES = 20;
    private static final int REPORT_EVERY = 2;

    private ChurnBench() {}

    static void run(Workbench bench) throws Exception {
        try (Connection server = bench.server()) {
            Process process = bench.latest();
            Web web = new Web(server);
            server.resources(InstanceTemplate.getDefaultInstance())
                    .create(InstanceTemplate.newBuilder()
                            .setName("t")
                            .setProperties(InstanceProperties.newBuilder()
                                    .addCommand("sleep")
                                    .addCommand("60"))
                            .build());
            String lasting = create(server, "lasting");
            Path store = DataDir.standard(bench.environment, false).sqliteFile();
            long began = System.nanoTime();
            int rounds = 0;
            for (int minute = REPORT_EVERY; minute <= MINUTES; minute += REPORT_EVERY) {
                while (System.nanoTime() - began < Duration.ofMinutes(minute).toNanos()) {
                    churn(server, web, lasting, rounds++);
                }
                System.out.printf(
                        "Minute %2d, %,6d rounds: live heap %d MiB, %d threads, %d open files, database %.1f MB%n",
                        minute,
                        rounds,
                        bench.liveHeap(process),
                        MoreFiles.listFiles(Path.of("/proc/" + process.pid() + "/task"))
                                .size(),
                        MoreFiles.listFiles(Path.of("/proc/" + process.pid() + "/fd"))
                                .size(),
                        (Files.size(store) + Files.size(Path.of(store + "-wal"))) / 1e6);
            }
            server.resources(InstanceGroupManager.getDefaultInstance()).delete(lasting);
        }
    }

    private static String create(Connection server, String name) {
        return server.resources(InstanceGroupManager.getDefaultInstance())
                .create(InstanceGroupManager.newBuilder()
                        .setName(name)
                        .setRegion("local")
                        .setTargetSize(1)
                        .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                        .build())
                .getPath();
    }

    private static void churn(Connection server, Web web, String lasting, int round)
            throws IOException, InterruptedException {
        String passing = create(server, "g" + round);
        try (io.grpc.Context.CancellableContext watch = io.grpc.Context.ROOT.withCancellation()) {
            watch.run(() -> ChangesGrpc.newBlockingStub(server.channel())
                    .watch(WatchRequest.newBuilder().setPath(passing).build())
                    .next());
        }
        web.call("POST", "/v1/groups/g" + round + "/metrics/jobs", "1");
        web.call("POST", "/compute/v1/" + lasting + "/resize?size=" + (1 + round % 2), "");
        for (int edit = 0; edit < 3; edit++) {
            web.call("PATCH", "/compute/v1/" + lasting, "{\"description\": \"" + round + "." + edit + "\"}");
        }
        web.page(round % 10 == 0 ? lasting : "");
        server.resources(InstanceGroupManager.getDefaultInstance()).delete(passing);
    }
}
