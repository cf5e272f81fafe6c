package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.util.Timestamps;
import dev.drover.client.Connection;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.MoveClockRequest;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import dev.drover.v1.WriteMetricRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * From a pushed sample or a schedule's edge to the driver call, with 10,000 groups loaded. The call is seen through
 * {@code Watch}, which is told of a commit after the drivers are, so each figure is a little too high.
 */
final class ReactionBench {
    private static final int WARM_UPS = 200;
    private static final int SAMPLES = 1000;

    /** Each moves the clock a minute, and every forecast with it. */
    private static final int EDGES = 200;

    private static final int SHARING_AN_EDGE = 100;

    private final Connection server;
    private final List<String> groups;
    private final BlockingQueue<Instant> starts = new LinkedBlockingQueue<>();

    private ReactionBench(Connection server, List<String> groups) {
        this.groups = groups;
        this.server = server;
    }

    static void run(Connection server, List<String> groups) throws InterruptedException {
        ReactionBench reactions = new ReactionBench(server, groups);
        try (io.grpc.Context.CancellableContext watch = io.grpc.Context.ROOT.withCancellation()) {
            watch.run(reactions::watch);
            report("Pushed sample", reactions.samples());
            report(SHARING_AN_EDGE + " groups sharing one edge of the real clock", reactions.sharedEdge());
            report("Edges one at a time, from the request that moves the clock", reactions.separateEdges());
        }
    }

    private static void report(String what, List<Double> millis) {
        var percentiles =
                com.google.common.math.Quantiles.percentiles().indexes(50, 99).compute(millis);
        System.out.printf(
                "%s: median %.1f ms, p99 %.1f ms (%d measured)%n",
                what, percentiles.get(50), percentiles.get(99), millis.size());
    }

    private void schedule(int index, Instant edge) {

        Autoscaler.Builder autoscaler = LargeFleet.autoscaler(index);
        autoscaler.getAutoscalingPolicyBuilder().putScalingSchedules("s0", LargeFleet.schedule(edge));
        server.resources(Autoscaler.getDefaultInstance()).update(autoscaler.build());
    }

    private void watch() {
        Iterator<WatchEvent> events =
                ChangesGrpc.newBlockingStub(server.channel()).watch(WatchRequest.getDefaultInstance());
        long instances = Stream.generate(events::next)
                .takeWhile(event -> event.getType() != WatchEvent.Type.SYNCED)
                .filter(WatchEvent::hasManagedInstance)
                .count();
        checkState(instances == LargeFleet.GROUPS * LargeFleet.SIZE, "%s instances", instances);
        Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, _) -> {})
                .start(() -> events.forEachRemaining(event -> {
                    if (event.getManagedInstance().getInstanceStatus() == InstanceStatus.Value.STAGING) {
                        starts.add(Instant.now());
                    }
                }));
    }

    private double millisToNextStart(Instant since) throws InterruptedException {
        return Duration.between(since, requireNonNull(starts.poll(3, TimeUnit.MINUTES), "No instance started"))
                        .toNanos()
                / 1e6;
    }

    private List<Double> samples() throws InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (String group : groups.subList(0, WARM_UPS + SAMPLES)) {
            Instant sent = Instant.now();
            var _ = server.scaling()
                    .writeMetric(WriteMetricRequest.newBuilder()
                            .setPath(group)
                            .setMetric("jobs")
                            .setValue(LargeFleet.SIZE + 1)
                            .build());
            millis.add(millisToNextStart(sent));
        }
        return millis.subList(WARM_UPS, millis.size());
    }

    private List<Double> sharedEdge() throws InterruptedException {
        Instant edge = Instant.now().plusSeconds(63).truncatedTo(ChronoUnit.MINUTES);
        IntStream.range(0, SHARING_AN_EDGE).forEach(i -> schedule(LargeFleet.GROUPS - 1 - i, edge));
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < SHARING_AN_EDGE; i++) {
            millis.add(millisToNextStart(edge));
        }
        return millis;
    }

    private List<Double> separateEdges() throws InterruptedException {
        Instant first = Instant.now().plus(Duration.ofMinutes(5)).truncatedTo(ChronoUnit.MINUTES);
        IntStream.range(0, EDGES).forEach(i -> schedule(LargeFleet.GROUPS / 2 + i, first.plusSeconds(60L * i)));

        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < EDGES; i++) {
            moveTo(server, first.plusSeconds(60L * i - 1));
            Instant sent = Instant.now();
            moveTo(server, first.plusSeconds(60L * i));
            millis.add(millisToNextStart(sent));
        }
        return millis;
    }

    static void moveTo(Connection server, Instant time) {
        var _ = server.emulator()
                .moveClock(MoveClockRequest.newBuilder()
                        .setTo(Timestamps.fromMillis(time.toEpochMilli()))
                        .build());
    }
}
