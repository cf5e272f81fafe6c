package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.ZoneReport;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Observations;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Knows which zones' drivers are in touch, and squares what they find there with what is stored. */
public final class ZoneWatch {
    private static final long RESURVEY_MILLIS = 10_000;

    private record Resurvey(String zone) {}

    private record Loss(String zone) {}

    private final Fleet fleet;
    private final ControlLoop loop;
    private final Timeline timeline;
    private final Reconciler reconciler;
    private final Actuator actuator;
    private final Faults faults;
    private final Set<String> inTouch = new HashSet<>();

    /** In touch as soon as their surveys are committed. */
    private final Set<String> surveyed = new HashSet<>();

    ZoneWatch(Workplace at, Actuator actuator) {
        fleet = at.fleet();
        loop = at.loop();
        timeline = at.timeline();
        reconciler = at.reconciler();
        faults = at.faults();
        this.actuator = actuator;
    }

    void resume() {
        fleet.zones.observe((_, _, after) -> Optional.ofNullable(after).ifPresent(this::watchForLoss));
        // A zone's time toward being lost counts from when this leader first tried it.
        loop.observe(() -> fleet.zones.replaceAll(zone -> zone.getUnreachable()
                ? zone.toBuilder().setContactChangedAt(now()).build()
                : zone));
        fleet.zones.all().forEach(this::watchForLoss);
        fleet.zones.all().forEach(this::attach);
    }

    private String now() {
        return Instant.ofEpochMilli(timeline.now()).toString();
    }

    private void watchForLoss(Zone zone) {
        if (isLosing(zone)) {
            timeline.at(new Loss(zone.getName()), lostAt(zone), () -> loop.observe(() -> markLost(zone.getPath())));
        } else {
            timeline.cancel(new Loss(zone.getName()));
        }
    }

    private static boolean isLosing(Zone zone) {
        return zone.getUnreachable() && !zone.getLost();
    }

    private static long lostAt(Zone zone) {
        return ZoneRules.contactChangedAt(zone) + ZoneRules.lostAfterMillis(zone);
    }

    private void markLost(String path) {
        Zone zone = fleet.zones.find(path);
        if (zone != null && isLosing(zone) && lostAt(zone) <= timeline.now()) {
            fleet.zones.put(path, zone.toBuilder().setLost(true).build());
        }
    }

    boolean isInTouch(Zone zone) {
        return !fleet.runsAnything(zone) || inTouch.contains(zone.getName());
    }

    private void attach(Zone zone) {
        if (!fleet.runsAnything(zone)) {
            return;
        }
        inTouch.remove(zone.getName());
        // One that is known to be unreachable may take long to say so again, and gets no new instance meanwhile.
        if (!zone.getUnreachable()) {
            reconciler.awaitNews(zone.getName());
        }
        actuator.driverOf(zone).attach(zone);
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
            } else if (before != null && fleet.runsAnything(before)) {
                actuator.driverOf(before).release(before);
            }
        }
        return regained;
    }

    private static List<Object> connection(Zone zone) {
        return List.of(zone.getId(), zone.getHost(), zone.getNomad(), zone.getRemote());
    }

    void report(String name, ZoneReport report) {
        // The zone may just have been deleted.
        if (report instanceof ZoneReport.Fault(String task, String message)) {
            faults.record(task, Paths.zone(name), message);
            return;
        }
        loop.observe(() -> {
            Zone stored = fleet.zones.find(Paths.zone(name));
            if (stored == null) {
                return;
            }
            Zone.Builder zone = stored.toBuilder();
            switch (report) {
                case ZoneReport.Nodes(InstanceResources supply, String whyDown) ->
                    zone.setSupply(supply)
                            .setDown(!whyDown.isEmpty())
                            .setProblem(zone.getUnreachable() && whyDown.isEmpty() ? zone.getProblem() : whyDown);
                case ZoneReport.Fault _ -> {}
                case ZoneReport.Unreachable(String why) -> {
                    inTouch.remove(name);
                    surveyed.remove(name);
                    reconciler.noteNews(name);
                    setUnreachable(zone, true);
                    zone.setProblem("The zone '" + name + "' cannot be reached. " + why + ".");
                }
                case ZoneReport.Surveyed survey -> {
                    square(name, survey);
                    zone.setRestrictions(survey.restrictions());
                    setUnreachable(zone, false);
                    surveyed.add(name);
                    reconciler.noteNews(name);
                    zone.setProblem(zone.getDown() ? zone.getProblem() : "");
                }
            }
            fleet.zones.put(stored.getPath(), ZoneRules.settled(zone));
        });
    }

    private void setUnreachable(Zone.Builder zone, boolean unreachable) {
        if (zone.getUnreachable() != unreachable) {
            zone.setUnreachable(unreachable).clearLost().setContactChangedAt(now());
        }
    }

    /** While the driver is being called, a survey may list a run that has since been stopped. It then only clears strays. */
    private void square(String zone, ZoneReport.Surveyed survey) {
        List<Driver.Run> alive = survey.runs();
        fleet.strays.surveyed(zone, alive);
        if (!inTouch.contains(zone)) {
            Set<Long> ids = alive.stream().map(Driver.Run::id).collect(toSet());
            alive.stream().filter(run -> !fleet.strays.has(run)).forEach(run -> recognize(run, ids));
            fleet.instancesIn(zone).stream()
                    .filter(instance -> !ids.contains(instance.getId()))
                    .forEach(
                            instance -> fleet.instances.put(Instances.path(instance), Observations.unlisted(instance)));
            survey.keptData().ifPresent(names -> fleet.keptData.surveyed(zone, names));
        }
        if (!fleet.strays.unknownIn(zone).isEmpty()) {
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
            fleet.strays.addUnknown(run);
        }
    }
}
