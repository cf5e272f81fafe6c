package dev.drover.simulate;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.protobuf.Message;
import dev.drover.control.state.Change;
import dev.drover.control.state.History;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.group.InstanceRequests;
import dev.drover.engine.group.Instances;
import dev.drover.plan.PlanFile;
import dev.drover.plan.PlannedResource;
import dev.drover.resources.BadInput;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.resources.MachineTypes;
import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.state.ServerState;
import dev.drover.trace.Trace;
import dev.drover.v1.ActRequest;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.BackendService;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Drives one plan through a scenario, by the emulator's own controls. */
public final class Simulation {
    private final Scenario scenario;
    private final Yardstick yardstick;
    private final Stage stage;
    private final Map<String, Replay> replays = new LinkedHashMap<>();
    private final Map<String, Zone> zones = new TreeMap<>();
    private final List<String> remarks = new ArrayList<>();
    private final Set<String> chosen = new HashSet<>();
    private long now;

    /** @param name the plan's, for the results */
    public Simulation(String name, PlanFile plan, Scenario scenario, Yardstick yardstick) {
        this.yardstick = yardstick;
        this.scenario = scenario;
        now = scenario.from().toEpochMilli();
        stage = new Stage(scenario.from());
        Loader loader = new Loader(plan, stage);
        refuseSkips(name, plan, loader);
        loader.standIns.forEach(
                path -> remarks.add(name + ": " + path + " is not in the file, so a plain one stands in."));
        loader.loaded.forEach((address, resource) -> {
            if (resource instanceof InstanceGroupManager group
                    && (scenario.groups().isEmpty()
                            || scenario.groups().contains(address)
                            || scenario.groups().contains(group.getName()))) {
                add(name, address, Kinds.GROUP.path(group), plan, loader.loaded.values());
                chosen.addAll(List.of(address, group.getName()));
            }
        });
        if (replays.isEmpty()) {
            throw new BadInput(
                    name + " has no group" + (scenario.groups().isEmpty() ? "" : " among " + scenario.groups())
                            + ". Give a plan or a state that has one.");
        }
        for (Fault fault : scenario.faults()) {
            if (zones.keySet().stream().noneMatch(fault::covers)) {
                throw new BadInput(plan.redact("Invalid --fault: no group of " + name + " uses the zone '"
                        + fault.zone() + "'. Give one of " + zones.keySet() + "."));
            }
        }
        yardstick.set();
        stage.plane.loop.afterCommit(this::committed);
    }

    /** A result without an autoscaler that the plan has would be wrong, and look right. */
    private static void refuseSkips(String name, PlanFile plan, Loader loader) {
        Set<String> needed = plan.resources().stream()
                .filter(resource -> !resource.kind().equals(Kinds.HEALTH_CHECK)
                        && !resource.kind().equals(Kinds.RESOURCE_POLICY)
                        && !resource.kind().equals(Kinds.BACKEND_SERVICE))
                .map(PlannedResource::address)
                .collect(toSet());
        String reasons = loader.skipped.stream()
                .filter(skip -> needed.contains(skip.address()))
                .map(skip -> "\n" + skip.address() + ": " + skip.reason())
                .collect(joining());
        if (!reasons.isEmpty()) {
            throw new BadInput(name + " cannot be simulated." + reasons);
        }
    }

    private void add(String name, String address, String path, PlanFile plan, Collection<Message> all) {
        InstanceGroupManager group = stage.run(() -> stage.plane.catalogs.groups.get(path));
        String autoscaler = group.getStatus().getAutoscaler();
        AutoscalingPolicy policy = autoscaler.isEmpty()
                ? AutoscalingPolicy.getDefaultInstance()
                : stage.plane.catalogs.autoscalers.table().get(autoscaler).getAutoscalingPolicy();
        Backend backend = all.stream()
                .filter(BackendService.class::isInstance)
                .flatMap(service -> ((BackendService) service).getBackendsList().stream())
                .filter(each -> each.getGroup().equals(path))
                .findFirst()
                .orElse(Backend.getDefaultInstance());
        String machineType = machineType(group);
        String typeName = plan.redact(machineType);
        Workload workload;
        try {
            workload = Workload.of(
                    path, policy, backend, MachineTypes.cores(machineType), yardstick.capacity(typeName), scenario);
        } catch (BadInput e) {
            throw new BadInput(name + ": " + address + ": " + plan.redact(String.valueOf(e.getMessage())));
        }
        Replay replay = new Replay(
                name,
                address,
                group,
                policy,
                workload,
                yardstick.terms(address, typeName, workload),
                scenario,
                plan::redact);
        stage.plane.groups.stored(path).forEach(instance -> replay.count(instance, 1));
        replays.put(path, replay);
        for (String zone : GroupRules.zones(group)) {
            Zone.Builder booting = stage.plane.catalogs.zones.table().get(Paths.zone(zone)).toBuilder()
                    .clearEtag();
            scenario.boot().ifPresent(boot -> booting.setBootTimeSec((int) boot.toSeconds()));
            zones.put(zone, booting.build());
        }
    }

    /** The one that the group's instances get while there is room. */
    private String machineType(InstanceGroupManager group) {
        InstanceTemplate template =
                stage.plane.catalogs.templates.table().get(group.getVersions(0).getInstanceTemplate());
        return Demand.of(group, template.getProperties()).choices().getFirst().machineType();
    }

    /** @param group an address or a name */
    public boolean covers(String group) {
        return chosen.contains(group);
    }

    public List<String> remarks() {
        return remarks;
    }

    /** What really ran, on the terms of this plan's group. */
    public Replay recorded(Trace load, Trace size) {
        if (replays.size() > 1) {
            throw new BadInput("--utilization is one group's. Add --group with one of "
                    + replays.values().stream()
                            .map(replay -> replay.score().address())
                            .collect(joining(", ")) + ".");
        }
        return Iterables.getOnlyElement(replays.values()).recorded(load, size);
    }

    /** @param progress told the share that is done */
    public List<Replay> run(DoubleConsumer progress) {
        // The first instances have started by now, as those of a group in service would have.
        zones.values().forEach(zone -> stage.put(Kinds.ZONE, zone));
        NavigableSet<Long> faultEdges = new TreeSet<>();
        scenario.faults()
                .forEach(fault -> faultEdges.addAll(
                        List.of(fault.start().toEpochMilli(), fault.end().toEpochMilli())));
        long start = now;
        long end = scenario.to().toEpochMilli();
        Trace trace = scenario.trace().orElse(Trace.idle(start));
        for (int row = trace.rowAt(start); now < end; ) {
            if (faultEdges.remove(now)) {
                applyFaults(Instant.ofEpochMilli(now));
            }
            if (row < trace.size() && trace.time(row) <= now) {
                double load = trace.value(row++);
                replays.values().forEach(replay -> stage.run(() -> stage.plane.emulator.setLoad(replay.setLoad(load))));
            }
            // At least once a day, so that a run without a trace shows progress too.
            long next = Math.min(
                    Math.min(end, now + Duration.ofDays(1).toMillis()),
                    Math.min(
                            row < trace.size() ? trace.time(row) : end,
                            faultEdges.isEmpty() ? end : faultEdges.first()));
            stage.run(() -> stage.plane.emulator.moveClock(_ -> Instant.ofEpochMilli(next)));
            progress.accept((double) (now - start) / (end - start));
        }
        return List.copyOf(replays.values());
    }

    private void applyFaults(Instant time) {
        BiPredicate<Fault.Type, String> active = (type, zone) -> scenario.faults().stream()
                .anyMatch(fault -> fault.type() == type && fault.covers(zone) && fault.isActive(time));
        replays.keySet()
                .forEach(path -> stage.run(() -> stage.plane.emulator.setLoad(SetLoadRequest.newBuilder()
                        .setPath(path)
                        .setOutage(active.test(Fault.Type.METRIC_OUTAGE, ""))
                        .build())));
        zones.forEach((name, zone) -> {
            // Of the instances that run, a capacity of 0 removes only spot ones.
            stage.put(
                    Kinds.ZONE,
                    active.test(Fault.Type.STOCKOUT, name)
                            ? zone.toBuilder().setCapacity(0).build()
                            : zone);
            stage.run(() -> stage.plane.emulator.setZone(SetZoneRequest.newBuilder()
                    .setZone(name)
                    .setDown(active.test(Fault.Type.ZONE_DOWN, name))
                    .build()));
        });
        scenario.faults().stream()
                .filter(fault ->
                        fault.type() == Fault.Type.PREEMPTION && fault.start().equals(time))
                .forEach(this::preempt);
    }

    private void preempt(Fault fault) {
        for (String path : replays.keySet()) {
            List<String> victims = stage.plane.groups.stored(path).stream()
                    .filter(instance -> Instances.isRunning(instance) && fault.covers(instance.getZone()))
                    .map(Instance::getName)
                    .toList();
            Lists.partition(victims, InstanceRequests.MOST)
                    .forEach(names -> stage.run(() -> stage.plane.groups.act(ActRequest.newBuilder()
                            .setPath(path)
                            .setVerb(ActRequest.Verb.KILL)
                            .addAllInstances(names)
                            .setSkipInstancesOnValidationError(true)
                            .build())));
        }
    }

    private void committed(List<Change<?>> changes) {
        for (Change<?> change : changes) {
            if (change.after() instanceof ServerState server) {
                now = server.getStoppedAt();
                replays.values().forEach(replay -> replay.advanceTo(now));
            }
        }
        for (Change<?> change : changes) {
            count(change.before(), -1);
            count(change.after(), 1);
            if (change.after() instanceof SizeChange resize) {
                Optional.ofNullable(replays.get(History.owner(change.key())))
                        .ifPresent(replay -> replay.record(resize));
            }
        }
    }

    private void count(@Nullable Message row, int sign) {
        if (row instanceof Instance instance) {
            Replay replay = replays.get(instance.getGroup());
            if (replay != null) {
                replay.count(instance, sign);
            }
        }
    }
}
