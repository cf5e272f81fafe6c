package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Suppliers;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.control.state.StrayBook;
import dev.drover.engine.capacity.Errors;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Observations;
import dev.drover.resources.MetricRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.Ending;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Series;
import dev.drover.state.Stray;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns stored intents into driver calls, and drivers' reports into stored facts. */
public final class Actuator implements DriverContext, AutoCloseable {
    private final Fleet fleet;
    private final ControlLoop loop;
    private final Timeline timeline;
    private final ZoneWatch zones;
    private final Map<Zone.Driver, Driver> drivers;

    public Actuator(Workplace at, Function<DriverContext, Map<Zone.Driver, Driver>> drivers) {
        fleet = at.fleet();
        loop = at.loop();
        timeline = at.timeline();
        zones = new ZoneWatch(at, this);
        this.drivers = drivers.apply(this);
    }

    /** Repeats every stored intent, since the last server may have died before or after acting on it. */
    public void resume() {
        zones.resume();
        fleet.instances.all().forEach(this::act);
        if (!fleet.server().getEmulated()) {
            loop.observe(() -> fleet.instances.all().stream()
                    .filter(Instances::isDraining)
                    .toList()
                    .forEach(instance -> fleet.instances.put(
                            Instances.path(instance), Observations.afterSilence(instance, fleet, timeline.now()))));
        }
    }

    public void committed(List<Change<?>> changes) {
        for (Change<?> change : changes) {
            if (change.after() instanceof Instance after && isNewIntent((Instance) change.before(), after)) {
                act(after);
            } else if (change.after() instanceof Stray stray) {
                act(stray);
            }
        }
        Set<String> regained = zones.committed(changes);
        if (!regained.isEmpty()) {
            fleet.instances.all().stream()
                    .filter(instance -> regained.contains(instance.getZone()))
                    .forEach(this::act);
            regained.forEach(zone -> fleet.strays.inZone(zone).forEach(this::act));
        }
    }

    private void act(Stray stray) {
        Zone zone = fleet.zone(stray.getZone());
        if (stray.hasStop() && zones.isInTouch(zone)) {
            driverOf(zone)
                    .stop(
                            StrayBook.run(stray),
                            Duration.ofSeconds(stray.getStop().getGraceSec()),
                            stray.getStop().getEnding());
        }
    }

    private static boolean isNewIntent(@Nullable Instance before, Instance after) {
        if (before == null || before.getIncarnation() != after.getIncarnation()) {
            return true;
        }
        if (after.getPhase() == Instance.Phase.DRAINING) {
            return false;
        }
        boolean newMetadata = before.getRevision() != after.getRevision()
                || !before.getPreserved().equals(after.getPreserved());
        return newMetadata
                || (!Instances.isRunning(after)
                        && (before.getPhase() != after.getPhase()
                                || before.getEnding() != after.getEnding()
                                || (before.getKillAt() == 0 && after.getKillAt() != 0)));
    }

    private void act(Instance instance) {
        Zone zone = fleet.zone(instance.getZone());
        if (!zones.isInTouch(zone)) {
            return;
        }
        Driver driver = driverOf(zone);
        Driver.Run run = run(instance);
        switch (instance.getPhase()) {
            case STARTING, RUNNING, DRAINING -> driver.start(launch(run, zone, instance));
            case SUSPENDING, SUSPENDED -> driver.suspend(launch(run, zone, instance));
            case STOPPING -> {
                // One whose zone has only just come back has yet to be given its grace.
                if (instance.getKillAt() != 0) {
                    driver.stop(
                            run,
                            Duration.ofMillis(Math.max(0, instance.getKillAt() - timeline.now())),
                            instance.getEnding());
                }
            }
            default -> {}
        }
    }

    Driver driverOf(Zone zone) {
        return requireNonNull(drivers.get(zone.getDriver()));
    }

    public static Driver.Run run(Instance instance) {
        return new Driver.Run(
                instance.getGroup(), Instances.path(instance), instance.getId(), instance.getIncarnation());
    }

    /** What reads an instance's output, which is to be done off the loop. */
    public Supplier<String> outputOf(Instance instance) {
        Zone zone = fleet.zone(instance.getZone());
        Driver.Launch launch = launch(run(instance), zone, instance);
        if (!zones.isInTouch(zone)) {
            throw Refusal.unreachable(zone.getName());
        }
        return () -> driverOf(zone).output(launch);
    }

    void measure(List<Instance> instances) {
        instances.stream()
                .filter(instance -> zones.isInTouch(fleet.zone(instance.getZone())))
                .collect(groupingBy(instance -> fleet.zone(instance.getZone()).getDriver()))
                .forEach((driver, own) -> requireNonNull(drivers.get(driver))
                        .measure(own.stream().map(Actuator::run).toList()));
    }

    private Driver.Launch launch(Driver.Run run, Zone zone, Instance instance) {
        GroupState state = fleet.groupStates.get(instance.getGroup());
        Supplier<InstanceProperties> properties = Suppliers.memoize(() -> Instances.properties(instance, state));
        Driver.Data data = instance.getHasData()
                ? Driver.Data.REQUIRE
                : instance.getKeepsData() ? Driver.Data.KEEP : Driver.Data.DISCARD;
        return new Driver.Launch(run, zone, properties, Instant.ofEpochMilli(instance.getLaunchedAt()), data);
    }

    @Override
    public void report(Driver.Report report) {
        if (report instanceof Driver.Measured) {
            loop.sample(() -> record(report));
        } else {
            loop.observe(() -> record(report));
        }
    }

    @Override
    public void report(String zone, ZoneReport report) {
        zones.report(zone, report);
    }

    @Override
    public void reportAt(Instant time, Driver.Report report) {
        if (time.toEpochMilli() <= timeline.now()) {
            report(report);
        } else {
            timeline.at(report.run(), time.toEpochMilli(), () -> report(report));
        }
    }

    private void record(Driver.Report report) {
        Driver.Run run = report.run();
        Optional<Ending> ofStray =
                report instanceof Driver.Stopped stop ? fleet.strays.stopped(run, stop.ending()) : Optional.empty();
        if (ofStray.isPresent()) {
            if (leavesData(run, ofStray.get())) {
                fleet.keptData.add(run.group(), Paths.name(run.path()), run.zone());
            }
            return;
        }
        fleet.editRun(run.path(), run.id(), run.incarnation(), instance -> switch (report) {
            case Driver.Started started ->
                Observations.started(instance, started.endpoint(), started.probation(), timeline.now());
            case Driver.Exited exited -> Observations.exited(instance, exited.why(), exited.withSuccess());
            case Driver.Measured measured -> {
                fleet.addSample(
                        Series.newBuilder()
                                .setGroup(run.group())
                                .setMetric(MetricRules.CPU)
                                .setInstance(instance.getName())
                                .build(),
                        measured.cores(),
                        timeline.now());
                yield instance;
            }
            case Driver.Stopped stopped -> {
                if (stopped.ending() == Ending.ABANDON
                        && instance.getEnding() == Ending.ABANDON
                        && fleet.runsAnything(fleet.zone(instance.getZone()))) {
                    fleet.strays.addAbandoned(run);
                }
                if (stopped.ending() == instance.getEnding()
                        && leavesData(run, stopped.ending())
                        && !instance.getLastError().getCode().equals(Errors.DATA_MISSING)) {
                    fleet.keptData.putNewest(run.group(), instance.getName(), run.zone());
                }
                yield Observations.stopped(instance, stopped.ending());
            }
            case Driver.Suspended _ -> Observations.suspended(instance);
        });
    }

    private boolean leavesData(Driver.Run run, Ending ending) {
        Zone zone = fleet.zone(run.zone());
        return ending == Ending.DELETE_BUT_KEEP_DATA
                && fleet.runsAnything(zone)
                && zone.getDriver() != Zone.Driver.NOMAD;
    }

    @Override
    public void close() {
        drivers.values().forEach(Driver::close);
    }
}
