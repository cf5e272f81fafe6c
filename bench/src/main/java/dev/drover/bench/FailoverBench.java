package dev.drover.bench;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.v1.ScalingGrpc;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.WriteMetricRequest;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two servers on PostgreSQL with 100 groups: the longest gap between acknowledged writes across each failure. */
final class FailoverBench {
    private static final int RUNS = 3;

    private final Workbench bench;
    private final String database;
    private final Map<Integer, Process> servers = new HashMap<>();
    private Process postgres;
    private int serial;

    private FailoverBench(Workbench bench) throws IOException {
        this.bench = bench;
        database = bench.postgres();
        postgres = bench.latest();
    }

    static void run(Workbench bench) throws Exception {
        FailoverBench cluster = new FailoverBench(bench);
        cluster.start(0);
        cluster.start(1);
        try (Connection both = new Connection(
                new Target("127.0.0.1:9000,127.0.0.1:9001", cluster.dir(0).token(), ""))) {
            var _ = LargeFleet.load(both, 100);
            for (String failure : List.of("KILL", "STOP", "PostgreSQL")) {
                List<Double> gaps = new ArrayList<>();
                for (int run = 0; run < RUNS; run++) {
                    gaps.add(cluster.gap(both, failure));
                }
                System.out.printf(
                        "%s: median %.1f s, longest %.1f s%n",
                        failure.equals("PostgreSQL")
                                ? "PostgreSQL crashes and restarts"
                                : "SIG" + failure + " to the leader",
                        Bench.median(gaps),
                        Collections.max(gaps));
            }
        }
    }

    private DataDir dir(int index) {
        return new DataDir(bench.home.resolve("server-" + index));
    }

    private void start(int index) throws IOException {
        servers.put(
                index,
                bench.startUntil(
                        "is ready",
                        List.of(
                                "bin/drover",
                                "server",
                                "--emulate",
                                database,
                                "--data-dir=" + dir(index).root(),
                                "--grpc-port=" + (9000 + index),
                                "--http-port=" + (9010 + index))));
    }

    private boolean write(Connection server) {
        try {
            var _ = ScalingGrpc.newBlockingStub(server.channel())
                    .withDeadlineAfter(Duration.ofMillis(250))
                    .writeMetric(WriteMetricRequest.newBuilder()
                            .setPath("projects/default/regions/us-central1/instanceGroupManagers/g0")
                            .setMetric("jobs")
                            .setValue(serial++ % 40)
                            .build());
            return true;
        } catch (StatusRuntimeException _) {
            return false;
        }
    }

    private double gap(Connection both, String failure) throws Exception {
        Thread.sleep(Duration.ofSeconds(2));
        Bench.await(() -> write(both));
        int leader = ServersGrpc.newBlockingStub(both.channel())
                        .describe(Empty.getDefaultInstance())
                        .getUrl()
                        .endsWith("9010")
                ? 0
                : 1;
        long pid = requireNonNull(servers.get(leader)).pid();
        double seconds = Bench.seconds(() -> {
            if (failure.equals("PostgreSQL")) {
                bench.run("sh", "-c", "kill -QUIT " + postgres.pid());
                postgres.waitFor();
                var _ = bench.postgres();
                postgres = bench.latest();
            } else {
                bench.run("sh", "-c", "kill -" + failure + " " + pid);
            }
            Bench.await(() -> write(both));
        });
        if (failure.equals("STOP")) {
            bench.run("sh", "-c", "kill -CONT " + pid);
        } else if (failure.equals("KILL")) {
            start(leader);
        }
        return seconds;
    }
}
