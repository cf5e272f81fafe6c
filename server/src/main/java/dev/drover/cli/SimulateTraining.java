package dev.drover.cli;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A replay of made-up load. The build records it in a cache of its own, which has the JVM compile a replay's code early. */
public final class SimulateTraining {
    private SimulateTraining() {}

    static Path writePlan(Path folder) throws IOException {
        return Files.writeString(folder.resolve("state.json"), """
                {"format_version": "1.0", "values": {"root_module": {"resources": [
                  {"address": "drover_compute_region_instance_group_manager.g", "mode": "managed",
                   "values": {"name": "g", "version": [{"instance_template": "t"}]}},
                  {"address": "drover_compute_region_autoscaler.a", "mode": "managed",
                   "values": {"name": "a", "target": "g", "autoscaling_policy": [{"max_replicas": 99,
                     "cpu_utilization": [{"predictive_method": "OPTIMIZE_AVAILABILITY"}]}]}}]}}}""");
    }

    /** Takes a scratch folder. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        RandomGenerator noise = new SplittableRandom(0);
        Path trace = Files.write(
                folder.resolve("load.csv"),
                IntStream.range(0, 6000)
                        .mapToObj(row -> Instant.EPOCH.plusSeconds(row * 1800L) + ","
                                + (40 + row % 48 + row / 48 % 7 * 4 + noise.nextInt(4)))
                        .toList());
        String plan = writePlan(folder).toString();
        checkState(Drover.execute(
                        "simulate", plan, "--trace=" + trace, "--instance-capacity=2", "--boot=10m", "--format=json")
                == 0);
    }
}
