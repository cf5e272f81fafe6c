package dev.drover.faults;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.protobuf.FieldMask;
import dev.drover.control.ControlPlane;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.Prober;
import dev.drover.control.state.History;
import dev.drover.engine.group.Instances;
import dev.drover.state.Instance;
import dev.drover.state.Stray;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.Health;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Quota;
import dev.drover.v1.TcpProbe;
import dev.drover.v1.UpdatePolicy;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** One seed's run of the real control plane through random requests and faults. */
final class World {
    private static final int STEPS = 60;
    private static final int FINAL_LOAD = 2;

    private final RandomGenerator random;
    private final FaultyStore store = new FaultyStore();
    private final FaultyDriver driver;
    private final Operator operator;
    private final Map<Long, Consumer<Health.State>> probes = new TreeMap<>();
    private final Map<String, Integer> capacities = new HashMap<>();
    private final Map<String, Runnable> events = new LinkedHashMap<>();
    private final List<String> weighted = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private int quota;
    private ControlPlane plane;
    private Instant wallClock = Instant.parse("2027-01-04T00:00:00Z");
    private long elapsedNanos;

    World(long seed) {
        random = new SplittableRandom(seed);
        driver = new FaultyDriver(random, store::isHeld);
        operator = new Operator(random, store);
        event(8, "write a group", () -> operator.writeGroup(plane));
        event(2, "write an autoscaler", () -> operator.writeAutoscaler(plane));
        event(1, "delete", () -> operator.delete(plane));
        event(3, "push load", () -> operator.pushLoad(plane));
        event(3, "act on an instance", () -> operator.actOnAnInstance(plane));
        event(8, "the driver does some work", () -> driver.work(random.nextInt(8), random.nextInt(8)));
        event(6, "the driver catches up", this::settle);
        event(6, "time passes", () -> pass(Duration.ofSeconds(1L << random.nextInt(11))));
        event(1, "the clock jumps", () -> wallClock = wallClock.plusSeconds(random.nextInt(-7200, 7200)));
        event(2, "an instance ends", driver::endOne);
        event(2, "the driver lies", driver::lie);
        event(1, "starts fail, or work", () -> driver.failsStarts = random.nextInt(3) == 0);
        event(2, "a zone fails, or is back", () -> driver.setDown(anyZone(), random.nextInt(3) == 0));
        event(2, "a zone is cut off, or is back", () -> driver.setReachable(anyZone(), random.nextInt(3) > 0));
        event(
                1,
                "a check fails",
                () -> probes.values().stream()
                        .skip(random.nextInt(probes.size() + 1))
                        .findFirst()
                        .ifPresent(probe -> probe.accept(Health.State.UNHEALTHY)));
        event(2, "a driver call will be the last", () -> driver.callsUntilCrash = random.nextInt(4));
        event(4, "the store will fail, or is mended", () -> {
            store.fault = store.fault == FaultyStore.Fault.NONE
                    ? Iterables.get(
                            EnumSet.allOf(FaultyStore.Fault.class), random.nextInt(FaultyStore.Fault.values().length))
                    : FaultyStore.Fault.NONE;
            store.patience = random.nextInt(3);
        });
    }

    private void event(int weight, String name, Runnable event) {
        events.put(name, event);
        weighted.addAll(Collections.nCopies(weight, name));
    }

    private String anyZone() {
        return Operator.ZONES.get(random.nextInt(Operator.ZONES.size()));
    }

    List<String> story() {
        return story;
    }

    void run() {
        restart();
        for (String name : List.of("one", "two")) {
            var _ = plane.catalogs.templates.create(
                    InstanceTemplate.newBuilder()
                            .setName(name)
                            .setProperties(InstanceProperties.newBuilder().addCommand(name))
                            .build(),
                    "");
        }
        var _ = plane.catalogs.healthChecks.create(
                HealthCheck.newBuilder()
                        .setName("check")
                        .setTcpHealthCheck(TcpProbe.getDefaultInstance())
                        .build(),
                "");
        setLimits(() -> random.nextInt(2, 8), random.nextInt(6, 20));
        for (int step = 0; step < STEPS; step++) {
            story.add(weighted.get(random.nextInt(weighted.size())));
            events.get(story.getLast()).run();
            // Sometimes several events meet in one commit.
            if (random.nextInt(4) > 0) {
                turn();
            }
        }
        story.add("the faults stop");
        recover();
        checkConverged();
    }

    private void setLimits(java.util.function.IntSupplier capacity, int instances) {
        for (String zone : Operator.ZONES) {
            capacities.put(zone, capacity.getAsInt());
            var _ = plane.catalogs.zones.update(
                    Zone.newBuilder()
                            .setName(zone)
                            .setRegion("local")
                            .setCapacity(capacities.get(zone))
                            .build(),
                    FieldMask.getDefaultInstance());
        }
        Quota limit = Quota.newBuilder()
                .setName("q")
                .setRegion("local")
                .setMetric(Quota.Metric.INSTANCES)
                .setLimit(instances)
                .build();
        CompletableFuture<Quota> written = quota == 0
                ? plane.catalogs.quotas.create(limit, "")
                : plane.catalogs.quotas.update(limit, FieldMask.getDefaultInstance());
        quota = instances;
        turn();
        assertThat(written).isCompleted();
    }

    private void restart() {
        store.fault = FaultyStore.Fault.NONE;
        store.held = true;
        probes.clear();
        Prober prober = new Prober() {
            @Override
            public Runnable watch(Prober.Target target, Consumer<Health.State> onChange) {
                probes.put(target.endpoint().getPid(), onChange);
                onChange.accept(Health.State.HEALTHY);
                return () -> probes.remove(target.endpoint().getPid(), onChange);
            }

            @Override
            public void close() {}
        };
        plane = new ControlPlane(
                store,
                new ControlPlane.Setting(
                        false,
                        History.LIMIT,
                        Optional.empty(),
                        () -> wallClock,
                        () -> elapsedNanos,
                        random,
                        "here",
                        List::of,
                        (context, _) -> {
                            driver.serve(context);
                            return Map.of(Zone.Driver.PROCESS, driver);
                        },
                        prober,
                        null));
    }

    private void pass(Duration time) {
        wallClock = wallClock.plus(time);
        elapsedNanos += time.toNanos();
    }

    private void turn() {
        boolean crashed = false;
        try {
            plane.loop.runUntilIdle();
        } catch (Crash _) {
            crashed = true;
        }
        assertThat(plane.loop.counters().faults())
                .as("exceptions in the control loop")
                .isZero();
        checkSafety();
        if (crashed || !store.held) {
            story.add("a server takes over");
            restart();
        }
    }

    private void settle() {
        turn();
        for (int rounds = 0; driver.work(Integer.MAX_VALUE, Integer.MAX_VALUE); rounds++) {
            assertThat(rounds).as("rounds of calls at one instant").isLessThan(200);
            turn();
        }
    }

    private void checkSafety() {
        operator.checkNothingIsLost();
        Map<String, Instance> stored = store.rows("instances", Instance.class);
        Multiset<String> perZone = HashMultiset.create();
        for (Driver.Run run : driver.alive.keySet()) {
            Instance instance = stored.get(run.path());
            if (instance == null || instance.getId() != run.id() || instance.getIncarnation() != run.incarnation()) {
                throw new AssertionError(run + " is leaked: the store has " + instance);
            }
            perZone.add(run.zone());
        }
        if (perZone.size() > quota
                || capacities.entrySet().stream().anyMatch(zone -> perZone.count(zone.getKey()) > zone.getValue())) {
            throw new AssertionError(perZone + " run, over the quota of " + quota + " or the capacities " + capacities);
        }
        if (store.rows("strays", Stray.class).values().stream().anyMatch(stray -> !stray.getAbandoned())) {
            throw new AssertionError("An instance is taken for unknown, though no backup was restored");
        }
    }

    private void recover() {
        store.fault = FaultyStore.Fault.NONE;
        driver.failsStarts = false;
        driver.callsUntilCrash = -1;
        for (String zone : Operator.ZONES) {
            driver.setDown(zone, false);
            driver.setReachable(zone, true);
        }
        List.copyOf(probes.values()).forEach(probe -> probe.accept(Health.State.HEALTHY));
        setLimits(() -> 100, 300);
        // The next afternoon has no schedule, and comes after every drain's and backoff's end.
        pass(Duration.between(wallClock, wallClock.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofHours(24 + 14))));
        for (int round = 0; round < 4 || (round < 40 && !unstable().isEmpty()); round++) {
            store.rows("groups", InstanceGroupManager.class)
                    .keySet()
                    .forEach(group -> Operator.pushLoad(plane, group, FINAL_LOAD));
            settle();
            pass(Duration.ofMinutes(8));
        }
    }

    private List<InstanceGroupManager> unstable() {
        return store.rows("groups", InstanceGroupManager.class).keySet().stream()
                .map(plane.catalogs.groups::view)
                .filter(group -> !group.getStatus().getIsStable())
                .toList();
    }

    private void checkConverged() {
        assertThat(unstable())
                .as(
                        "unstable groups, with %s",
                        Maps.filterValues(
                                store.rows("instances", Instance.class),
                                instance -> instance.getAction() != InstanceAction.Value.NONE))
                .isEmpty();
        Map<String, Instance> instances = store.rows("instances", Instance.class);
        assertThat(driver.alive.keySet().stream().map(Driver.Run::path).collect(toSet()))
                .as("what runs")
                .isEqualTo(Maps.filterValues(instances, instance -> instance.getRole() != Instance.Role.STOPPED_STANDBY)
                        .keySet());
        store.rows("groups", InstanceGroupManager.class).forEach((path, group) -> {
            boolean autoscaled = store.rows("autoscalers", Autoscaler.class).values().stream()
                    .anyMatch(autoscaler -> autoscaler.getTarget().equals(path));
            GroupStatus status = plane.catalogs.groups.view(path).getStatus();
            assertThat(instances.values().stream()
                            .filter(instance -> instance.getGroup().equals(path) && Instances.isServing(instance))
                            .count())
                    .as("instances of %s", path)
                    .isEqualTo(autoscaled ? FINAL_LOAD : status.getTargetSize());
            assertThat(status.getVersionTarget().getIsReached()
                            || group.getUpdatePolicy().getType() != UpdatePolicy.Type.PROACTIVE)
                    .as("%s is up to date", path)
                    .isTrue();
        });
    }
}
