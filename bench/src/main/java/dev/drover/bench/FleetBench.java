package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.Empty;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.control.ports.Store;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.Footprint;
import dev.drover.control.state.History;
import dev.drover.engine.Wake;
import dev.drover.engine.forecast.Forecaster;
import dev.drover.engine.forecast.LoadHistory;
import dev.drover.state.ForecastState;
import dev.drover.store.SqliteStore;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.CpuUtilization;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ScalingGrpc;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import dev.drover.v1.WriteMetricRequest;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** One server with 10,000 groups, each with a sample a minute, and 1,000 of them with three weeks of history to forecast from. */
final class FleetBench {
    private static final int FORECAST = 1000;

    /** The groups from here on are the predictive ones, which no other part of the benchmark edits. */
    private static final int FIRST_FORECAST = 2000;

    private final Workbench bench;
    private List<String> groups = List.of();

    private FleetBench(Workbench bench) {
        this.bench = bench;
    }

    static void run(Workbench bench) throws Exception {
        new FleetBench(bench).run();
    }

    private void run() throws Exception {
        try (Connection server = bench.server("--emulate")) {
            groups = LargeFleet.load(server, LargeFleet.GROUPS);
        }
        System.out.printf(
                "%,d groups, %,d schedules, %,d instances%n",
                groups.size(), groups.size() * LargeFleet.SCHEDULES, groups.size() * LargeFleet.SIZE);
        bench.latest().destroyForcibly().waitFor();
        writeHistory();
        long began = System.nanoTime();
        try (Connection server = bench.server("--emulate")) {
            var _ = server.instances()
                    .waitUntilStable(
                            GetRequest.newBuilder().setPath(groups.getLast()).build());
            System.out.printf(
                    "From a start after kill -9 until every group has had a pass: %.1f s%n",
                    (System.nanoTime() - began) / 1e9);
            forEach(FIRST_FORECAST, FIRST_FORECAST + FORECAST, i -> predict(server, i));
            String vote = server.scaling()
                    .explain(GetRequest.newBuilder()
                            .setPath(groups.get(FIRST_FORECAST))
                            .build())
                    .getAutoscaler()
                    .getRecommendation()
                    .toString();
            checkState(vote.contains("ly cycle"), vote);
            pages(new Web(server));
            System.out.printf("Live heap: %d MiB%n", bench.liveHeap(bench.latest()));
            System.out.printf("Idle: %.1f%% of a core%n", cpuPercent());
            Thread sampler = Thread.startVirtualThread(() -> sampleEachMinute(server));
            Thread.sleep(Duration.ofSeconds(30));
            System.out.printf("With a sample a minute for each group: %.1f%% of a core%n", cpuPercent());
            ReactionBench.run(server, groups);
            sampler.interrupt();
            sampler.join();
            oneEdgeForAll(server);
        }
    }

    private static void forEach(int from, int to, IntConsumer work) throws InterruptedException, ExecutionException {
        try (ExecutorService threads = Executors.newFixedThreadPool(32)) {
            for (Future<Object> done : threads.invokeAll(IntStream.range(from, to)
                    .mapToObj(i -> Executors.callable(() -> work.accept(i)))
                    .toList())) {
                done.get();
            }
        }
    }

    /** Straight into the store, since an emulator's clock cannot be moved and then follow real time again. */
    private void writeHistory() {
        try (Store store =
                new SqliteStore(DataDir.standard(bench.environment, true).sqliteFile())) {
            Fleet fleet = new Fleet(History.LIMIT, Footprint.NO_LIMIT);
            long now = System.currentTimeMillis();
            for (String group : groups.subList(FIRST_FORECAST, FIRST_FORECAST + FORECAST)) {
                String autoscaler = group.replace("instanceGroupManagers", "autoscalers");
                LoadHistory history = fleet.loadHistories.read(autoscaler, now);
                ForecastState state = ForecastState.getDefaultInstance();
                for (int hoursAgo = 21 * 24; hoursAgo >= 0; hoursAgo--) {
                    Forecaster forecaster = new Forecaster(
                            state,
                            history,
                            new Wake(now - Duration.ofHours(hoursAgo).toMillis()));
                    forecaster.record(OptionalDouble.of(5 + 3 * Math.sin(hoursAgo * Math.PI / 12)), true);
                    state = forecaster.state();
                }
                fleet.loadHistories.write(autoscaler, history);
            }
            var _ = fleet.journal.commit(store);
        }
    }

    private void predict(Connection server, int index) {
        var _ = server.emulator()
                .setLoad(SetLoadRequest.newBuilder()
                        .setPath(groups.get(index))
                        .setCpu(5)
                        .build());
        server.resources(Autoscaler.getDefaultInstance())
                .update(autoscaler(index).build());
    }

    private static Autoscaler.Builder autoscaler(int index) {
        Autoscaler.Builder autoscaler = LargeFleet.autoscaler(index);
        if (index >= FIRST_FORECAST && index < FIRST_FORECAST + FORECAST) {
            autoscaler
                    .getAutoscalingPolicyBuilder()
                    .getCpuUtilizationBuilder()
                    .setUtilizationTarget(0.8)
                    .setPredictiveMethod(CpuUtilization.Method.OPTIMIZE_AVAILABILITY);
        }
        return autoscaler;
    }

    private void pages(Web web) throws Exception {
        for (String page : WebOperations.pages(groups.getFirst())) {
            System.out.printf(
                    "Console /%s: first %.0f ms, median %.0f ms%n",
                    page.replace(groups.getFirst(), "GROUP"),
                    1000 * Bench.seconds(() -> web.page(page)),
                    1000 * Bench.medianSeconds(7, () -> web.page(page)));
        }
    }

    /** Over a whole minute, since forecasts wake together at a minute's start. */
    private double cpuPercent() throws InterruptedException {
        Duration span = Duration.ofMinutes(1);
        Duration before = bench.latest().info().totalCpuDuration().orElseThrow();
        Thread.sleep(span);
        return 100.0
                * bench.latest()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .minus(before)
                        .toMillis()
                / span.toMillis();
    }

    private void sampleEachMinute(Connection server) {
        long began = System.nanoTime();
        try {
            for (long sent = 0; ; sent++) {
                Thread.sleep(Duration.ofNanos(
                        began + sent * Duration.ofMinutes(1).toNanos() / groups.size() - System.nanoTime()));
                var _ = ScalingGrpc.newFutureStub(server.channel())
                        .writeMetric(WriteMetricRequest.newBuilder()
                                .setPath(groups.get((int) (sent % groups.size())))
                                .setMetric("jobs")
                                .setValue(1)
                                .build());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** With a watcher that has stopped reading. */
    private void oneEdgeForAll(Connection server) throws Exception {
        Instant edge = Instant.ofEpochSecond(server.emulator()
                        .getClock(Empty.getDefaultInstance())
                        .getNow()
                        .getSeconds())
                .plusSeconds(120)
                .truncatedTo(ChronoUnit.MINUTES);
        int size = LargeFleet.SIZE + 2;
        forEach(0, groups.size(), i -> {
            Autoscaler.Builder autoscaler = autoscaler(i);
            autoscaler
                    .getAutoscalingPolicyBuilder()
                    .putScalingSchedules(
                            "s0",
                            LargeFleet.schedule(edge).toBuilder()
                                    .setMinRequiredReplicas(size)
                                    .build());
            server.resources(Autoscaler.getDefaultInstance()).update(autoscaler.build());
        });
        ReactionBench.moveTo(server, edge.minusSeconds(1));
        try (Connection stalled = new Connection(server.target())) {
            Iterator<WatchEvent> events =
                    ChangesGrpc.newBlockingStub(stalled.channel()).watch(WatchRequest.getDefaultInstance());
            events.next();
            double seconds = Bench.seconds(() -> ReactionBench.moveTo(server, edge));
            checkState(server.resources(InstanceGroupManager.getDefaultInstance()).list("", "").stream()
                    .allMatch(group ->
                            group.getStatus().getIsStable() && group.getStatus().getTargetSize() == size));
            System.out.printf("One edge that all groups share, until all have grown: %.1f s%n", seconds);
            events.forEachRemaining(
                    event -> checkState(event.getType() != WatchEvent.Type.SYNCED, "The stalled watcher was kept"));
        } catch (StatusRuntimeException e) {
            System.out.println("The stalled watcher was told: " + e.getMessage());
        }
    }
}
