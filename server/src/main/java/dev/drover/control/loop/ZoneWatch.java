package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.ZoneReport;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Observations;
import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Zone;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Knows which zones' drivers are in touch, and squares what they find there with what is stored. */
public final class ZoneWatch {
    private static final long RESURVEY_MILLIS = 10_000;

    private record Resurvey(String zone) {}

    private final Fleet fleet;
    private final ControlLoop loop;
    private final Timeline timeline;
    private final Reconciler reconciler;
    private final Actuator actuator;
    private final String host;
    private final Set<String> inTouch = new HashSet<>();

    /** In touch as soon as their surveys are committed. */
    private final Set<String> surveyed = new HashSet<>();

    ZoneWatch(Workplace at, Actuator actuator) {
        fleet = at.fleet();
        loop = at.loop();
        timeline = at.timeline();
        reconciler = at.reconciler();
        host = at.host();
        this.actuator = actuator;
    }

    void resume() {
        fleet.zones.all().forEach(this::attach);
    }

    boolean isInTouch(Zone zone) {
        return !fleet.runsAnything(zone) || inTouch.contains(zone.getName());
    }

    private void attach(Zone zone) {
        if (!fleet.runsAnything(zone)) {
            return;
        }
        inTouch.remove(zone.getName());
        reconciler.awaitNews(zone.getName());
        if (zone.getDriver() == Zone.Driver.PROCESS && !zone.getHost().equals(host)) {
            report(
                    zone.getName(),
                    new ZoneReport.Unreachable(
                            "Its processes belong to the server '" + zone.getHost() + "', and '" + host + "' leads"));
        } else {
            actuator.driverOf(zone).attach(zone);
        }
    }

    /** Returns the zones that have just come in touch. */
    Set<String> committed(List<Change<?>> changes) {
        Set<String> regained = surveyed.isEmpty()
                ? Set.of()
                : Sets.difference(surveyed, inTouch).immutableCopy();
        inTouch.addAll(regained);
        surveyed.clear();
        for (Change<?> change : changes) {
            if (!change.table().equals(fleet.zones)) {
                continue;
            }
            Zone before = (Zone) change.before();
            Zone after = (Zone) change.after();
            if (before != null && after != null && connection(before).equals(connection(after))) {
                continue;
            }
            if (before != null) {
                actuator.driverOf(before).detach(before.getName());
                reconciler.noteNews(before.getName());
            }
            if (after != null) {
                attach(after);
            }
        }
        return regained;
    }

    private static List<Object> connection(Zone zone) {
        return List.of(zone.getId(), zone.getHost(), zone.getNomad(), zone.getRemote());
    }

    void report(String name, ZoneReport report) {
        loop.observe(() -> {
            Zone stored = fleet.zones.find(Paths.zone(name));
            if (stored == null) {
                return;
            }
            Zone.Builder zone = stored.toBuilder();
            switch (report) {
                case ZoneReport.Nodes(InstanceResources supply, String whyDown) ->
                    zone.setSupply(supply).setDown(!whyDown.isEmpty()).setProblem(whyDown);
                case ZoneReport.Unreachable(String why) -> {
                    inTouch.remove(name);
                    surveyed.remove(name);
                    reconciler.noteNews(name);
                    zone.setProblem("The zone '" + name + "' cannot be reached, so its instances are left as they are. "
                            + why + ".");
                }
                case ZoneReport.Surveyed(List<Driver.Run> runs) -> {
                    square(name, runs);
                    surveyed.add(name);
                    reconciler.noteNews(name);
                    zone.setProblem(zone.getDown() ? zone.getProblem() : "");
                }
            }
            fleet.zones.put(stored.getPath(), zone.build());
        });
    }

    /** While the driver is being called, a survey may list a run that has since been stopped. It then only clears strays. */
    private void square(String zone, List<Driver.Run> alive) {
        fleet.strays.keepOnly(zone, alive);
        if (!inTouch.contains(zone)) {
            Set<Long> ids = alive.stream().map(Driver.Run::id).collect(toSet());
            alive.stream().filter(run -> !fleet.strays.has(run)).forEach(run -> recognize(run, ids));
        }
        if (!fleet.strays.inZone(zone).isEmpty()) {
            timeline.at(
                    new Resurvey(zone),
                    timeline.now() + RESURVEY_MILLIS,
                    () -> Optional.ofNullable(fleet.zones.find(Paths.zone(zone)))
                            .filter(this::isInTouch)
                            .ifPresent(present -> actuator.driverOf(present).attach(present)));
        }
    }

    /** A restored store may know an instance only as an earlier run of its name, which must not be started beside it. */
    private void recognize(Driver.Run run, Set<Long> alive) {
        Instance stored = fleet.instances.find(run.path());
        if (stored != null && stored.getId() == run.id() && stored.getIncarnation() >= run.incarnation()) {
            return;
        }
        boolean successor = stored != null
                && stored.getGroup().equals(run.group())
                && stored.hasClaim()
                && (stored.getId() == run.id() || (Instances.isMember(stored) && !alive.contains(stored.getId())));
        if (successor) {
            fleet.instances.put(
                    run.path(),
                    Observations.found(requireNonNull(stored), run.id(), run.incarnation(), timeline.now()));
        } else {
            fleet.strays.add(run, false);
        }
    }
}
