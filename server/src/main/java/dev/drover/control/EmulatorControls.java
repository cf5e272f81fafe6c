package dev.drover.control;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Empty;
import com.google.protobuf.util.Timestamps;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Fleet;
import dev.drover.engine.sizing.Samples;
import dev.drover.resources.FieldPath;
import dev.drover.resources.MetricRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneRules;
import dev.drover.state.EmulatedLoad;
import dev.drover.v1.ClockReading;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What only an emulator allows. Each call replies once its effects are reconciled. */
public final class EmulatorControls {
    private static final FieldPath CPU = FieldPath.of("cpu");
    private static final Instant LATEST = Instant.parse("9000-01-01T00:00:00Z");

    private final Workplace at;

    private final Catalog<Zone> zones;

    EmulatorControls(Workplace at, Catalog<Zone> zones) {
        this.zones = zones;
        this.at = at;
    }

    public CompletableFuture<ClockReading> clock() {
        return control(() -> {}, this::reading);
    }

    /** Moves the clock to the time that {@code move} gives for the present one. */
    public CompletableFuture<ClockReading> moveClock(UnaryOperator<Instant> move) {
        return control(
                () -> {
                    Instant now = Instant.ofEpochMilli(at.timeline().now());
                    Instant to = move.apply(now);
                    if (to.isBefore(now)) {
                        throw Refusal.invalid(
                                "to",
                                to,
                                "The clock is at " + now + " and cannot move back. Give a later time, or"
                                        + " start an emulator with --now in a new data directory.");
                    }
                    if (to.isAfter(LATEST)) {
                        throw Refusal.invalid("to", to, "Give a time before " + LATEST + ".");
                    }
                    at.timeline().travelTo(to.toEpochMilli());
                },
                this::reading);
    }

    public CompletableFuture<Zone> setZone(SetZoneRequest request) {
        String path = Paths.zone(request.getZone());
        return control(
                () -> {
                    Zone.Builder zone = zones.table().get(path).toBuilder();
                    if (request.getUnlimited()) {
                        zone.clearCapacity();
                    }
                    if (request.hasCapacity()) {
                        zone.setCapacity(request.getCapacity());
                    }
                    if (request.hasSpotCapacity()) {
                        zone.setSpotCapacity(request.getSpotCapacity());
                    }
                    zones.replace(zones.table().get(path), zone.build());
                    if (request.hasDown()) {
                        zones.table()
                                .put(
                                        path,
                                        ZoneRules.settled(zones.table().get(path).toBuilder()
                                                .setDown(request.getDown())));
                    }
                },
                () -> zones.view(path));
    }

    public CompletableFuture<Empty> setLoad(SetLoadRequest request) {
        request.getMetricsMap().forEach((metric, value) -> MetricRules.checkSample(metric, value, Map.of()));
        Problems problems = new Problems();
        MetricRules.checkValue(request.getCpu(), CPU, problems);
        problems.throwIfAny();
        Fleet fleet = at.fleet();
        return control(
                () -> {
                    String path = fleet.groups.get(request.getPath()).getPath();
                    EmulatedLoad.Builder load =
                            requireNonNullElse(fleet.loads.find(path), EmulatedLoad.getDefaultInstance()).toBuilder();
                    if (request.hasCpu()) {
                        load.setCpu(request.getCpu());
                    }
                    if (request.hasOutage()) {
                        load.setOutage(request.getOutage());
                    }
                    // No later sample will come, so this one counts instances that are still initializing too.
                    request.getMetricsMap()
                            .forEach((metric, value) -> load.putMetrics(
                                    metric,
                                    Samples.ofGroup(
                                            value,
                                            fleet.servingInstances(path),
                                            0,
                                            at.timeline().now())));
                    fleet.loads.put(path, load.build());
                },
                Empty::getDefaultInstance);
    }

    private ClockReading reading() {
        return ClockReading.newBuilder()
                .setNow(Timestamps.fromMillis(at.timeline().now()))
                .setStopped(at.timeline().isStopped())
                .build();
    }

    private <T> CompletableFuture<T> control(Runnable change, Supplier<T> answer) {
        return at.loop()
                .changeAndWait(
                        () -> {
                            if (!at.fleet().server().getEmulated()) {
                                throw new Refusal(
                                        Refusal.Code.CONDITION_NOT_MET,
                                        "This server runs real instances, so it has no emulator"
                                                + " controls. Start an emulator with `drover server --emulate`.");
                            }
                            change.run();
                        },
                        () -> at.loop().isSettled() && !at.timeline().isTravelling()
                                ? Optional.of(answer.get())
                                : Optional.empty());
    }
}
