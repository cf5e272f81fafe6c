package dev.drover.bench;

import dev.drover.client.Connection;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.Version;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** As many groups as one server is meant to hold. */
final class LargeFleet {
    static final int GROUPS = 10_000;
    static final int SCHEDULES = 16;
    static final int SIZE = 20;
    static final String FIRST = "projects/default/regions/us-central1/instanceGroupManagers/g0";

    private LargeFleet() {}

    /** Returns the groups' paths. */
    static List<String> load(Connection server, int count) throws InterruptedException, ExecutionException {
        List<String> groups = new ArrayList<>();
        server.resources(InstanceTemplate.getDefaultInstance())
                .create(InstanceTemplate.newBuilder().setName("t").build());
        try (ExecutorService threads = Executors.newFixedThreadPool(32)) {
            for (Future<String> group : threads.invokeAll(IntStream.range(0, count)
                    .<Callable<String>>mapToObj(i -> () -> create(server, i))
                    .toList())) {
                groups.add(group.get());
            }
        }

        return groups;
    }

    static String create(Connection server, int index) {
        InstanceGroupManager group = InstanceGroupManager.newBuilder()
                .setName("g" + index)
                .setRegion("us-central1")
                .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                .build();
        String path = server.resources(group).create(group).getPath();
        Autoscaler autoscaler = autoscaler(index).build();
        server.resources(autoscaler).create(autoscaler);
        return path;
    }

    /** One with no autoscaler. Returns its path once its instances run. */
    static String plainGroup(Connection server, String name, String zone) {
        InstanceGroupManager group = InstanceGroupManager.newBuilder()
                .setName(name)
                .setZone(zone)
                .setTargetSize(SIZE)
                .addVersions(Version.newBuilder().setInstanceTemplate("t"))
                .build();
        return server.instances()
                .waitUntilStable(GetRequest.newBuilder()
                        .setPath(server.resources(group).create(group).getPath())
                        .build())
                .getPath();
    }

    /** Its schedules are years away. */
    static Autoscaler.Builder autoscaler(int index) {
        Autoscaler.Builder autoscaler = Autoscaler.newBuilder()
                .setName("g" + index)
                .setRegion("us-central1")
                .setTarget("g" + index);
        AutoscalingPolicy.Builder policy = autoscaler
                .getAutoscalingPolicyBuilder()
                .setMinNumReplicas(SIZE)
                .setMaxNumReplicas(100)
                .addCustomMetricUtilizations(
                        CustomMetric.newBuilder().setMetric("jobs").setSingleInstanceAssignment(1));
        for (int i = 0; i < SCHEDULES; i++) {
            policy.putScalingSchedules("s" + i, schedule("%d %d * * Mon-Fri 2036".formatted(index % 60, i)));
        }
        return autoscaler;
    }

    /** One that starts once a year. */
    static ScalingSchedule schedule(Instant start) {
        ZonedDateTime at = start.atZone(ZoneOffset.UTC);
        return schedule(
                "%d %d %d %d *".formatted(at.getMinute(), at.getHour(), at.getDayOfMonth(), at.getMonthValue()));
    }

    private static ScalingSchedule schedule(String cron) {
        return ScalingSchedule.newBuilder()
                .setSchedule(cron)
                .setDurationSec(3600)
                .setMinRequiredReplicas(SIZE + 1)
                .build();
    }
}
