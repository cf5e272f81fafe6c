package dev.drover.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;

/** Runs the benchmarks named in the arguments, or all. */
public final class Bench {
    interface Benchmark {
        void run(Workbench bench) throws Exception;
    }

    private static final Map<String, Benchmark> ALL = ImmutableMap.of(
            "provider",
            ProviderBench::run,
            "operator-small",
            bench -> OperatorBench.run(bench, 1),
            "operator-large",
            bench -> OperatorBench.run(bench, LargeFleet.GROUPS),
            "placement",
            PlacementBench::run,
            "processes",
            ProcessBench::run,
            "reaction",
            ReactionBench::run,
            "simulate",
            SimulateBench::run);

    private Bench() {}

    public static void main(String[] args) throws Exception {
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        for (String name : args.length == 0 ? ALL.keySet() : List.of(args)) {
            Benchmark benchmark = requireNonNull(ALL.get(name), "Choose from " + ALL.keySet());
            System.out.println("\n== " + name);
            try (Workbench bench = new Workbench()) {
                benchmark.run(bench);
            }
        }
        System.exit(0);
    }

    interface Work {
        void run() throws Exception;
    }

    static double seconds(Work work) throws Exception {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e9;
    }

    static double median(List<Double> values) {
        return com.google.common.math.Quantiles.median().compute(values);
    }
}
