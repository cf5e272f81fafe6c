package dev.drover.cli;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.protocol.TrialLaunch;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A short run through a server, the commands and the plugin host. The build records it in the JVM's ahead-of-time
 * cache, which shortens their start-up.
 */
public final class Training {
    private Training() {}

    private static void simulate(Path folder) throws IOException {
        Path plan = Files.writeString(folder.resolve("state.json"), """
        {"format_version": "1.0", "values": {"root_module": {"resources": [
          {"address": "drover_compute_region_instance_group_manager.g", "mode": "managed",
           "values": {"name": "g", "version": [{"instance_template": "t"}]}},
          {"address": "drover_compute_region_autoscaler.a", "mode": "managed",
           "values": {"name": "a", "target": "g", "autoscaling_policy": [{"max_replicas": 99,
             "cpu_utilization": [{"predictive_method": "OPTIMIZE_AVAILABILITY"}]}]}}]}}}""");
        RandomGenerator noise = new SplittableRandom(0);
        Path trace = Files.write(
                folder.resolve("load.csv"),
                IntStream.range(0, 6000)
                        .mapToObj(row -> Instant.EPOCH.plusSeconds(row * 1800L) + ","
                                + (40 + row % 48 + row / 48 % 7 * 4 + noise.nextInt(4)))
                        .toList());
        checkState(Drover.execute("lint", plan.toString()) == 0);
        checkState(
                Drover.execute("simulate", plan.toString(), "--trace=" + trace, "--instance-capacity=2", "--boot=10m")
                        == 0);
    }

    /** Takes a scratch folder. */
    public static void main(String[] args) throws GeneralSecurityException, IOException {
        DataDir dir = new DataDir(Path.of(args[0]));
        try (RunningServer _ = new RunningServer(dir, true, ServerSettings.onFreePorts());
                Connection server = new Connection(Target.local(List.of(dir)))) {
            Autoscaler.Builder autoscaler = Autoscaler.newBuilder()
                    .setName("g")
                    .setRegion("us-central1")
                    .setTarget("g");
            autoscaler
                    .getAutoscalingPolicyBuilder()
                    .setMaxNumReplicas(3)
                    .putScalingSchedules(
                            "s",
                            ScalingSchedule.newBuilder()
                                    .setSchedule("0 7 * * Mon-Fri")
                                    .setTimeZone("Europe/Oslo")
                                    .setDurationSec(3600)
                                    .setMinRequiredReplicas(3)
                                    .build());
            List<Message> resources = List.of(
                    InstanceTemplate.newBuilder().setName("t").build(),
                    InstanceGroupManager.newBuilder()
                            .setName("g")
                            .setRegion("us-central1")
                            .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                            .build(),
                    autoscaler.build());
            resources.forEach(resource -> server.resources(resource).create(resource));
            for (String command : List.of(
                    "env",
                    "groups list",
                    "groups describe g",
                    "schedules list g",
                    "groups instances g --format=json",
                    "explain g",
                    "metrics write g m 1",
                    "clock advance 1d")) {
                String[] words = Stream.concat(
                                Splitter.on(' ').splitToStream(command), Stream.of("--data-dir", args[0]))
                        .toArray(String[]::new);
                checkState(Drover.execute(words) == 0, command);
            }
        }
        simulate(Path.of(args[0]));
        TrialLaunch.run(new DroverPlugin(Map.of("DROVER_ZONE", "us-central1-a")));
        System.exit(0);
    }
}
