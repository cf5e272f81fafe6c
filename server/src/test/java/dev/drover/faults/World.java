package dev.drover.faults;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.protobuf.FieldMask;
import dev.drover.control.ControlPlane;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Revocations;
import dev.drover.control.state.History;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Quota;
import dev.drover.v1.TcpProbe;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** One seed's run of the real control plane through random requests and faults. */
final class World {
    private static final int STEPS = 60;
    private static final int FINAL_LOAD = 2;

    private final RandomGenerator random;
    private final FaultyStore store = new FaultyStore();
    private final FaultyDriver driver;
    private final Operator operator;
    private final Machines machines;
    private final Invariants invariants;
    private final Map<String, Runnable> events = new LinkedHashMap<>();
    private final List<String> weighted = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private Faults faults;

    private ControlPlane plane;
    private Instant wallClock = Instant.parse("2027-01-04T00:00:00Z");
    private long elapsedNanos;

    World(long seed) {
        random = new SplittableRandom(seed);
        driver = new FaultyDriver(random, store::isHeld);
        operator = new Operator(random, store);
        machines = new Machines(random, driver);
        invariants = new Invariants(store, driver, machines);
        store.afterWriting = invariants::checkCommit;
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
        event(
                2,
                "a machine is cut off, or its agent is gone",
                () -> machines.fail(
                        anyZone(), random.nextBoolean() ? Machines.Outage.CUT_OFF : Machines.Outage.AGENT_GONE));
        event(1, "a machine dies for good, unless one has", () -> {
            if (!machines.outages.containsValue(Machines.Outage.DEAD)) {
                machines.fail(anyZone(), Machines.Outage.DEAD);
            }
        });
        event(
                4,
                "a machine is back, unless it is dead",
                () -> Optional.of(anyZone())
                        .filter(zone -> machines.outages.get(zone) != Machines.Outage.DEAD)
                        .ifPresent(machines::restore));
        event(2, "a zone is drained, or undrained", () -> {
            var _ = random.nextBoolean()
                    ? plane.zones.drain(Paths.zone(anyZone()))
                    : plane.zones.undrain(Paths.zone(anyZone()));
        });
        event(1, "a zone is forgotten", () -> {
            var _ = plane.zones.forget(Paths.zone(anyZone()));
        });
        event(1, "a check fails", machines::sickenOne);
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
        story.add("the faults stop, but the machines that are out stay out");
        stopFaults();
        runUntilStable(this::withALiveZone);
        checkFullSize();
        story.add("the machines are back");
        Operator.ZONES.forEach(machines::restore);
        runUntilStable(_ -> true);
        checkConverged();
    }

    private void setLimits(IntSupplier capacity, int instances) {
        for (String zone : Operator.ZONES) {
            invariants.capacities.put(zone, capacity.getAsInt());
            var _ = plane.catalogs.zones.update(
                    Zone.newBuilder()
                            .setName(zone)
                            .setRegion("local")
                            .setCapacity(invariants.capacities.get(zone))
                            .build(),
                    FieldMask.getDefaultInstance());
        }
        Quota limit = Quota.newBuilder()
                .setName("q")
                .setRegion("local")
                .setMetric(Quota.Metric.INSTANCES)
                .setLimit(instances)
                .build();
        CompletableFuture<Quota> written = invariants.quota == 0
                ? plane.catalogs.quotas.create(limit, "")
                : plane.catalogs.quotas.update(limit, FieldMask.getDefaultInstance());
        invariants.quota = instances;
        turn();
        assertThat(written).isCompleted();
    }

    private void restart() {
        store.fault = FaultyStore.Fault.NONE;
        store.held = true;
        machines.close();
        faults = new Faults(() -> wallClock);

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
                        machines,
                        null,
                        Revocations.inMemory(),
                        faults,
                        1L << 30));
    }

    private void pass(Duration time) {
        wallClock = wallClock.plus(time);
        elapsedNanos += time.toNanos();
        machines.pass(time);
    }

    private void turn() {
        machines.probeAll();
        boolean crashed = false;
        try {
            plane.loop.runUntilIdle();
        } catch (Crash _) {
            crashed = true;
        }
        assertThat(faults.newestFirst())
                .as("exceptions in the control loop")
                .allMatch(fault -> fault.getTask().equals("Writing to the store"));
        operator.checkNothingIsLost();
        invariants.checkNothingIsLeakedOrOverALimit();
        if (crashed || !store.held) {
            story.add("a server takes over");
            restart();
        } else {
            groups(_ -> true).forEach(invariants::checkTruthful);
        }
    }

    private void settle() {
        turn();
        for (int rounds = 0; driver.work(Integer.MAX_VALUE, Integer.MAX_VALUE); rounds++) {
            assertThat(rounds)
                    .as(() -> "rounds of calls at one instant, with " + store.rows("instances", Instance.class))
                    .isLessThan(200);
            turn();
        }
    }

    private void stopFaults() {
        store.fault = FaultyStore.Fault.NONE;
        driver.failsStarts = false;
        driver.callsUntilCrash = -1;
        turn();
        for (String zone : Operator.ZONES) {
            driver.setDown(zone, false);
            var _ = plane.zones.undrain(Paths.zone(zone));
            if (machines.outages.containsKey(zone)) {
                machines.fail(zone, Machines.Outage.CUT_OFF);
            }
        }
        machines.cureAll();
        setLimits(() -> 100, 300);
    }

    private void runUntilStable(Predicate<InstanceGroupManager> expected) {
        // The next afternoon has no schedule, and comes after every drain's and backoff's end.
        pass(Duration.between(wallClock, wallClock.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofHours(24 + 14))));
        for (int round = 0; round < 40; round++) {
            store.rows("groups", InstanceGroupManager.class)
                    .keySet()
                    .forEach(group -> Operator.pushLoad(plane, group, FINAL_LOAD));
            settle();
            if (round >= 4
                    && groups(expected).stream()
                            .allMatch(group -> group.getStatus().getIsStable()
                                    && group.getStatus().getTargetSize() == expectedSize(group))) {
                return;
            }
            pass(Duration.ofMinutes(8));
        }
    }

    private List<InstanceGroupManager> groups(Predicate<InstanceGroupManager> test) {
        return store.rows("groups", InstanceGroupManager.class).keySet().stream()
                .map(plane.catalogs.groups::view)
                .filter(test)
                .toList();
    }

    private static int expectedSize(InstanceGroupManager group) {
        return group.getStatus().getAutoscaler().isEmpty() ? group.getStatus().getTargetSize() : FINAL_LOAD;
    }

    private boolean withALiveZone(InstanceGroupManager group) {
        return !group.getStatus().getDeleting() && !machines.outages.keySet().containsAll(GroupRules.zones(group));
    }

    private void checkFullSize() {
        for (InstanceGroupManager group : groups(this::withALiveZone)) {
            assertThat(invariants.answering(group, _ -> true))
                    .as(() -> "instances of " + group + " while " + machines.outages + ", with "
                            + store.rows("instances", Instance.class))
                    .isEqualTo(expectedSize(group));
            assertThat(group.getStatus().getIsStable())
                    .as(() -> group + " is stable while " + machines.outages + ", with "
                            + store.rows("instances", Instance.class))
                    .isTrue();
        }
    }

    private void checkConverged() {
        assertThat(groups(group -> !group.getStatus().getIsStable()))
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
        checkFullSize();
        assertThat(groups(group -> GroupRules.rollsOut(group)
                        && !group.getStatus().getVersionTarget().getIsReached()))
                .as("groups that are not up to date")
                .isEmpty();
    }
}
