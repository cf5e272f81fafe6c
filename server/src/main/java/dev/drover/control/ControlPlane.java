package dev.drover.control;

import dev.drover.control.access.Caller;
import dev.drover.control.access.Gate;
import dev.drover.control.access.Owner;
import dev.drover.control.access.Sessions;
import dev.drover.control.catalog.BackendServiceSteward;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.loop.Actuator;
import dev.drover.control.loop.ControlLoop;
import dev.drover.control.loop.HealthWatch;
import dev.drover.control.loop.Reconciler;
import dev.drover.control.loop.SignalWatch;
import dev.drover.control.loop.Timeline;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.ports.Prober;
import dev.drover.control.ports.Revocations;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.control.state.Fleet;
import dev.drover.resources.ZoneRules;
import dev.drover.state.ServerState;
import dev.drover.v1.ServerInfo;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** A whole control plane over one store. Nothing happens until its {@link #loop} is run. */
public final class ControlPlane implements AutoCloseable {
    /**
     * What differs between a server, an emulator and a test.
     *
     * @param decisionsKept for each group
     * @param stopClockAt for an emulator, the time at which its clock stands; a later stored time wins
     * @param host this server's name
     * @param owners of the servers that share the store
     * @param faults which outlive a term
     * @param heapBytes bounds what the store may hold; {@link Footprint#NO_LIMIT} for no bound
     */
    public record Setting(
            boolean emulated,
            int decisionsKept,
            Optional<Instant> stopClockAt,
            InstantSource wallClock,
            LongSupplier elapsedNanos,
            RandomGenerator random,
            String host,
            Supplier<List<Owner>> owners,
            BiFunction<DriverContext, Authority, Map<Zone.Driver, Driver>> drivers,
            Prober prober,
            MetricSource metrics,
            Revocations revocations,
            Faults faults,
            long heapBytes) {}

    public final ControlLoop loop;
    public final Catalogs catalogs;
    public final GroupOperations groups;
    public final ZoneOperations zones;
    public final WriteCheck writeCheck;
    public final Faults faults;
    public final EmulatorControls emulator;
    public final Watchers watchers;
    public final ScalingOperations scaling;
    public final SelfService self;
    public final Publications publications;
    public final OperationLog operations;
    public final Overview overview;
    public final InstanceLogs logs;
    public final InstanceDirectory instances;

    public final Gate gate;
    public final Sessions sessions;
    public final TokenOperations tokens;
    public final AuditLog audit;
    private final Actuator actuator;
    private final ServerInfo info;

    /** @throws StoreException if the store cannot be used, or belongs to the other mode */
    public ControlPlane(Store store, Setting setting) {
        Fleet fleet = new Fleet(setting.decisionsKept(), setting.heapBytes());
        Timeline timeline = new Timeline(fleet, setting.wallClock(), setting.elapsedNanos());
        Reconciler reconciler = new Reconciler(fleet, timeline, setting.random(), setting.faults());
        faults = setting.faults();
        loop = new ControlLoop(fleet.journal, fleet.footprint, store, timeline, reconciler, faults);
        Workplace at = new Workplace(fleet, loop, timeline, reconciler, setting.random(), setting.host(), faults);
        catalogs = new Catalogs(at);
        groups = new GroupOperations(at, catalogs.groups);
        zones = new ZoneOperations(at, catalogs.zones);
        writeCheck = new WriteCheck(at, setting.elapsedNanos());
        emulator = new EmulatorControls(at, catalogs.zones);
        tokens = new TokenOperations(at, setting.wallClock(), setting.revocations());
        audit = new AuditLog(at, catalogs, setting.wallClock());
        loop.auditWith(audit::record);
        scaling = new ScalingOperations(at, catalogs);
        self = new SelfService(at, scaling);
        publications = new Publications(at, catalogs.groups);

        operations = new OperationLog(at);
        instances = new InstanceDirectory(at);
        fleet.load(store);
        Caller.SERVER.run(() -> prepare(at, setting));
        tokens.dropRevoked();
        gate = new Gate(fleet, setting.owners(), setting.revocations(), setting.wallClock());
        sessions = new Sessions(gate);
        watchers = new Watchers(at, catalogs, gate);
        fleet.journal.commit(store);
        info = ServerInfo.newBuilder()
                .setStoreId(fleet.server().getStoreId())
                .setEmulated(setting.emulated())
                .setHost(setting.host())
                .build();
        Authority authority = new Authority(info.getStoreId(), store.epoch(), store::isHeld, gate::tokenFor);
        actuator = new Actuator(at, context -> setting.drivers().apply(context, authority));
        loop.afterCommit(gate::committed);
        overview = new Overview(at, catalogs);
        logs = new InstanceLogs(at, actuator);
        loop.afterCommit(actuator::committed);
        loop.afterCommit(watchers::committed);
        HealthWatch health = new HealthWatch(fleet, loop, timeline, setting.prober());
        loop.afterCommit(health::committed);
        actuator.resume();
        health.resume();
        if (!setting.emulated()) {
            SignalWatch signals = new SignalWatch(fleet, loop, timeline, actuator, setting.metrics());
            loop.afterCommit(signals::committed);
            loop.afterClockStep(signals::resume);
            signals.resume();
        }
    }

    private void prepare(Workplace at, Setting setting) {
        Fleet fleet = at.fleet();
        boolean isNew = fleet.server().getStoreId().isEmpty();
        if (isNew) {
            String id = HexFormat.of().toHexDigits(setting.random().nextLong());
            fleet.setServer(ServerState.newBuilder().setStoreId(id).setEmulated(setting.emulated()));
        } else if (fleet.server().getEmulated() != setting.emulated()) {
            throw new StoreException(
                    setting.emulated()
                            ? "This data directory belongs to a real server. Leave out --emulate, or give another --data-dir."
                            : "This data directory belongs to an emulator. Add --emulate, or give another --data-dir.",
                    null);
        }
        setting.stopClockAt().map(Instant::toEpochMilli).ifPresent(time -> {
            if (at.timeline().isStopped()) {
                at.timeline().travelTo(time);
            } else {
                at.reconciler().afterClockStep(time - at.timeline().now());
                at.timeline().stopAt(time);
            }
        });
        if (isNew) {
            FirstZones.of(setting.emulated()).forEach(catalogs.zones::insert);
        }
        fleet.zones.replaceAll(zone -> ZoneRules.withHost(zone, fleet.runsAnything(zone), setting.host()));
        BackendServiceSteward.nameStored(fleet);
    }

    public ServerInfo info() {
        return info;
    }

    /** Lets go of the instances, which keep running. End the loop first. */
    @Override
    public void close() {
        watchers.endAll();
        actuator.close();
    }
}
