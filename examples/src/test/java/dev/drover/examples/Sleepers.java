package dev.drover.examples;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.Version;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** A group of processes that only sleep, and the truth about them from the machine's own process table. */
final class Sleepers {
    final String path;

    /** Each group sleeps for another time, which tells its processes from all others. */
    private final String seconds = "600." + ThreadLocalRandom.current().nextInt(1_000_000_000);

    Sleepers(Connection server, String zone, int size) {
        server.resources(InstanceTemplate.getDefaultInstance())
                .create(InstanceTemplate.newBuilder()
                        .setName("sleepers")
                        .setProperties(InstanceProperties.newBuilder()
                                .addCommand("sleep")
                                .addCommand(seconds))
                        .build());
        path = server.resources(InstanceGroupManager.getDefaultInstance())
                .create(InstanceGroupManager.newBuilder()
                        .setName("sleepers")
                        .setZone(zone)
                        .setTargetSize(size)
                        .addVersions(Version.newBuilder().setInstanceTemplate("sleepers"))
                        .build())
                .getPath();
    }

    Set<Long> pids() {
        return ProcessHandle.allProcesses()
                .filter(process -> Arrays.equals(process.info().arguments().orElse(null), new String[] {seconds}))
                .map(ProcessHandle::pid)
                .collect(toSet());
    }

    void resize(Connection server, int size) {
        var _ = server.instances()
                .withDeadlineAfter(Duration.ofSeconds(5))
                .resize(ResizeRequest.newBuilder().setPath(path).setSize(size).build());
    }

    /** Waits until the group has this many, and they are the only processes. */
    @CanIgnoreReturnValue
    Set<Long> settled(Connection server, int size) {
        await().atMost(Duration.ofSeconds(60)).ignoreExceptions().untilAsserted(() -> {
            List<ManagedInstance> instances = server.instancesOf(path);
            assertThat(instances)
                    .hasSize(size)
                    .allMatch(instance -> instance.getCurrentAction() == InstanceAction.Value.NONE);
            assertThat(pids())
                    .isEqualTo(instances.stream()
                            .map(instance -> instance.getEndpoint().getPid())
                            .collect(toSet()));
        });
        return pids();
    }

    String problems(Connection server) {
        return String.join(
                " ",
                server.resources(InstanceGroupManager.getDefaultInstance())
                        .get(path)
                        .getStatus()
                        .getProblemsList());
    }
}
