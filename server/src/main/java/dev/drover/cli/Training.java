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
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A short run through a server, the commands and the plugin host. The build records it in the JVM's ahead-of-time
 * cache, which shortens their start-up.
 */
public final class Training {
    private Training() {}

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
        checkState(Drover.execute("lint", SimulateTraining.writePlan(dir.root()).toString()) == 0);
        TrialLaunch.run(new DroverPlugin(Map.of("DROVER_ZONE", "us-central1-a")));
        System.exit(0);
    }
}
