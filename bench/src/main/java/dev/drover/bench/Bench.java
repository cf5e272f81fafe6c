package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/** Runs the benchmarks named in the arguments, or all but {@code churn}, which times nothing. */
public final class Bench {
    interface Benchmark {
        void run(Workbench bench) throws Exception;
    }

    private static final Map<String, Benchmark> ALL = ImmutableMap.of(
            "describe",
            DescribeBench::run,
            "placement",
            PlacementBench::run,
            "processes",
            ProcessBench::run,
            "failover",
            FailoverBench::run,
            "fleet",
            FleetBench::run,
            "operations",
            _ -> OperationsBench.run(),
            "simulate",
            SimulateBench::run,
            "provider",
            ProviderBench::run,
            "churn",
            ChurnBench::run);

    private Bench() {}

    public static void main(String[] args) throws Exception {
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        for (String name : args.length == 0 ? Sets.difference(ALL.keySet(), Set.of("churn")) : List.of(args)) {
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

    static double medianSeconds(int runs, Work work) throws Exception {
        List<Double> times = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            times.add(seconds(work));
        }
        return median(times);
    }

    static void await(Callable<Boolean> condition) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            checkState(System.nanoTime() - began < Duration.ofMinutes(3).toNanos(), "The wait timed out");
            Thread.sleep(20);
        }
    }

    static double median(List<Double> values) {
        return com.google.common.math.Quantiles.median().compute(values);
    }
}
