package dev.drover.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.engine.capacity.Errors;
import dev.drover.simulate.Report;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.Endpoint;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The runs that are alive, and a driver for them that is slow, fails, loses touch and lies. It never says that a run has ended while
 * it is alive, since nothing could keep such a run from being doubled.
 */
final class FaultyDriver implements Driver {
    /** Without the abandoned ones. */
    final Map<Run, Launch> alive = new LinkedHashMap<>();

    final Set<String> unreachable = new TreeSet<>();
    final Set<String> down = new TreeSet<>();
    boolean failsStarts;

    /** How many calls it takes before the server dies; negative for never. */
    int callsUntilCrash = -1;

    private record Call(String zone, Runnable effect) {}

    private final Set<Run> abandoned = new LinkedHashSet<>();
    private final Map<Long, String> zones = new HashMap<>();
    private final Set<Run> spent = new HashSet<>();
    private final Deque<Call> calls = new ArrayDeque<>();
    private final Deque<Report> reports = new ArrayDeque<>();
    private final List<Report> past = new ArrayList<>();
    private final RandomGenerator random;
    private final BooleanSupplier mayAct;
    private DriverContext server;

    FaultyDriver(RandomGenerator random, BooleanSupplier mayAct) {
        this.random = random;
        this.mayAct = mayAct;
    }

    /** Of the last server's calls, some have taken effect and the rest never will. */
    void serve(DriverContext next) {
        work(random.nextInt(calls.size() + 1), 0);
        calls.clear();
        reports.clear();
        callsUntilCrash = -1;
        server = next;
    }

    private void call(Run run, Runnable effect) {
        assertThat(mayAct.getAsBoolean()).as("a call after the lease was lost").isTrue();
        if (callsUntilCrash-- == 0) {
            throw new Crash();
        }
        if (!unreachable.contains(run.zone())) {
            calls.add(new Call(run.zone(), effect));
        }
    }

    /** Returns whether there was anything to do. */
    @CanIgnoreReturnValue
    boolean work(int mostCalls, int mostReports) {
        boolean any = !calls.isEmpty() || !reports.isEmpty();
        for (int i = 0; i < mostCalls && !calls.isEmpty(); i++) {
            calls.remove().effect().run();
        }
        for (int i = 0; i < mostReports && !reports.isEmpty(); i++) {
            Report report = reports.remove();
            if (!unreachable.contains(report.run().zone())) {
                past.add(report);
                server.report(report);
            }
        }
        return any;
    }

    private static Started started(Run run) {
        return new Started(run, Endpoint.newBuilder().setPid(run.id()).build(), Duration.ofSeconds(1));
    }

    private void end(Run run, boolean withSuccess) {
        alive.remove(run);
        reports.add(new Exited(run, Errors.of("INSTANCE_EXITED", ""), withSuccess));
    }

    @Override
    public void start(Launch launch) {
        Run run = launch.run();
        zones.put(run.id(), run.zone());
        call(run, () -> {
            if (spent.add(run) && !failsStarts && !down.contains(run.zone())) {
                alive.keySet().stream()
                        .filter(other -> other.id() == run.id() || other.path().equals(run.path()))
                        .findFirst()
                        .ifPresent(other -> {
                            throw new AssertionError(run + " doubles " + other);
                        });
                alive.put(run, launch);
            }
            // A run that failed may first be said to have started.
            if (alive.containsKey(run) || random.nextBoolean()) {
                reports.add(started(run));
            }
            if (!alive.containsKey(run)) {
                end(run, false);
            }
        });
    }

    @Override
    public void suspend(Launch launch) {
        call(
                launch.run(),
                () -> reports.add(
                        alive.containsKey(launch.run())
                                ? new Suspended(launch.run())
                                : new Exited(launch.run(), Errors.of("INSTANCE_EXITED", ""), false)));
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        call(run, () -> {
            spent.add(run);
            if (alive.remove(run) != null && ending == Ending.ABANDON) {
                abandoned.add(run);
            }
            reports.add(new Stopped(run, ending));
        });
    }

    @Override
    public void attach(Zone zone) {
        describe(zone.getName());
    }

    void describe(String zone) {
        if (unreachable.contains(zone)) {
            server.report(zone, new ZoneReport.Unreachable("It is cut off"));
            return;
        }
        server.report(
                zone,
                new ZoneReport.Nodes(
                        InstanceResources.newBuilder()
                                .setCpuMhz(1_000_000)
                                .setMemoryMb(1_000_000)
                                .build(),
                        down.contains(zone) ? "It is down." : ""));
        server.report(
                zone,
                new ZoneReport.Surveyed(Stream.concat(alive.keySet().stream(), abandoned.stream())
                        .filter(run -> run.zone().equals(zone))
                        .toList()));
    }

    /** Calls and reports are lost from now on, which the server is not told yet. */
    void sever(String zone, boolean endsRuns) {
        unreachable.add(zone);
        calls.removeIf(call -> call.zone().equals(zone));
        reports.removeIf(report -> report.run().zone().equals(zone));
        if (endsRuns) {
            alive.keySet().removeIf(run -> run.zone().equals(zone));
            abandoned.removeIf(run -> run.zone().equals(zone));
        }
    }

    /** A new connection begins with the news that the old one broke. */
    void reconnect(String zone) {
        describe(zone);
        unreachable.remove(zone);
        reports.removeIf(report -> report.run().zone().equals(zone));
        describe(zone);
    }

    String zoneOf(long id) {
        return zones.get(id);
    }

    boolean hasWorkIn(String zone) {
        return !unreachable.contains(zone)
                && (calls.stream().anyMatch(call -> call.zone().equals(zone))
                        || reports.stream()
                                .anyMatch(report -> report.run().zone().equals(zone)));
    }

    void setDown(String zone, boolean isDown) {
        if (isDown ? down.add(zone) : down.remove(zone)) {
            alive.keySet().stream()
                    .filter(run -> isDown && run.zone().equals(zone))
                    .toList()
                    .forEach(run -> end(run, false));
            describe(zone);
        }
    }

    void endOne() {
        if (!alive.isEmpty()) {
            end(Iterables.get(alive.keySet(), random.nextInt(alive.size())), random.nextBoolean());
        }
    }

    /** Says again what it once said, or says it of a run that never was. */
    void lie() {
        if (!past.isEmpty()) {
            Report old = past.get(random.nextInt(past.size()));
            Run run = old.run();
            if (unreachable.contains(run.zone())) {
                return;
            }
            server.report(
                    switch (random.nextInt(4)) {
                        case 0 ->
                            new Exited(
                                    new Run(run.group(), run.path(), run.id() + 1, run.incarnation()),
                                    Errors.of("LIE", ""),
                                    false);
                        case 1 -> started(new Run(run.group(), run.path(), run.id(), run.incarnation() + 1000));
                        default -> old;
                    });
        }
    }

    @Override
    public void measure(List<Run> runs) {}

    @Override
    public String output(Launch launch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
