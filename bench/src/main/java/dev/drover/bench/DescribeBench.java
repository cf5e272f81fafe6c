package dev.drover.bench;

import dev.drover.client.Connection;

/** {@code groups describe} beside gcloud's, with one group. */
final class DescribeBench {
    private static final int ROUNDS = 7;

    private DescribeBench() {}

    static void run(Workbench bench) throws Exception {
        try (Connection server = bench.server("--emulate")) {
            var _ = LargeFleet.load(server, 1);
        }
        bench.loadEnv();
        Bench.Work describe = () -> bench.run("bin/drover", "groups", "describe", "g0");
        double first = Bench.seconds(describe);
        double drover = Bench.medianSeconds(ROUNDS, describe);
        double gcloud = Bench.medianSeconds(
                ROUNDS,
                () -> bench.run(
                        Workbench.TOOLS.resolve("bin/gcloud").toString(),
                        "compute",
                        "instance-groups",
                        "managed",
                        "describe",
                        "g0",
                        "--region=us-central1",
                        "--project=default"));
        System.out.printf(
                "Drover %.2f s, gcloud %.2f s, ratio %.2f; Drover's first, with no host running, %.2f s%n",
                drover, gcloud, drover / gcloud, first);
    }
}
