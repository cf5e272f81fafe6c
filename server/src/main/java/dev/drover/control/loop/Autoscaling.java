package dev.drover.control.loop;

import static java.util.Objects.requireNonNullElse;

import dev.drover.control.ports.Faults;
import dev.drover.control.state.Fleet;
import dev.drover.engine.Wake;
import dev.drover.engine.forecast.Forecaster;
import dev.drover.engine.forecast.LoadHistory;
import dev.drover.engine.group.Serving;
import dev.drover.engine.sizing.GroupLoad;
import dev.drover.engine.sizing.Prediction;
import dev.drover.engine.sizing.Samples;
import dev.drover.engine.sizing.Signals;
import dev.drover.engine.sizing.SizeChanges;
import dev.drover.engine.sizing.Sizer;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.AutoscalerState;
import dev.drover.state.EmulatedLoad;
import dev.drover.state.ForecastState;
import dev.drover.state.GroupState;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Vote;
import java.util.List;
import java.util.Optional;

/** Gives a group's autoscaler its inputs, and writes down what it decides. */
record Autoscaling(Fleet fleet, Faults faults) {
    private static final long RETRY_WHEN_FULL_MILLIS = 60_000;

    void resize(InstanceGroupManager group, Wake wake) {
        Optional<Autoscaler> autoscaler = fleet.autoscalerOf(group.getPath());
        AutoscalingPolicy policy =
                autoscaler.orElse(Autoscaler.getDefaultInstance()).getAutoscalingPolicy();
        fleet.samples.removeIf(
                group.getPath(),
                series -> Samples.canForget(series, policy, wake)
                        || Samples.isOrphan(series, fleet.instancesOf(group.getPath())));
        if (autoscaler.isPresent()) {
            autoscale(group, autoscaler.get(), wake);
        }
    }

    private void autoscale(InstanceGroupManager group, Autoscaler autoscaler, Wake wake) {
        String path = group.getPath();
        GroupState state = fleet.groupStates.get(path);
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        Optional<EmulatedLoad> emulated = fleet.server().getEmulated()
                ? Optional.of(requireNonNullElse(fleet.loads.find(path), EmulatedLoad.getDefaultInstance()))
                : Optional.empty();
        AutoscalerState before = requireNonNullElse(
                fleet.autoscalerStates.find(autoscaler.getPath()), AutoscalerState.getDefaultInstance());
        GroupLoad load = new GroupLoad(
                state.getTargetSize(),
                before.getShrunkAt(),
                fleet.instancesOf(path),
                Serving.of(group, fleet),
                zone -> ZoneRules.contactChangedAt(fleet.zone(zone)),
                fleet.samples.of(path),
                policy.hasLoadBalancingUtilization() ? fleet.backendsOf(path) : List.of(),
                emulated);
        Signals signals = new Signals(policy, load, wake);
        List<Vote> votes = signals.votes();
        ForecastState forecast = null;
        if (AutoscalerRules.predicts(policy)) {
            LoadHistory history = fleet.loadHistories.read(autoscaler.getPath(), wake.now());
            Forecaster forecaster = new Forecaster(
                    before.getGroupId() == group.getId() ? before.getForecast() : ForecastState.getDefaultInstance(),
                    history,
                    wake);
            votes.add(Prediction.vote(policy, load, signals, forecaster));
            fleet.loadHistories.write(autoscaler.getPath(), history);
            forecast = forecaster.state();
        }
        Sizer.Result result = new Sizer(policy, group, state.getTargetSize(), wake).evaluate(before, votes);
        fleet.autoscalerStates.put(
                autoscaler.getPath(),
                forecast == null
                        ? result.state()
                        : result.state().toBuilder().setForecast(forecast).build());
        int room = fleet.footprint.roomForInstances();
        if (result.targetSize() - state.getTargetSize() > room) {
            fleet.groupStates.put(
                    path,
                    state.toBuilder()
                            .setTargetSize(state.getTargetSize() + room)
                            .build());
            faults.record("Growing the group", path, fleet.footprint.shortage());
            wake.reached(wake.now() + RETRY_WHEN_FULL_MILLIS);
            return;
        }
        if (result.targetSize() != state.getTargetSize()) {
            fleet.groupStates.put(
                    path, state.toBuilder().setTargetSize(result.targetSize()).build());
        }
        if (SizeChanges.isChange(before, state.getTargetSize(), result)) {
            fleet.sizes.append(path, List.of(SizeChanges.byAutoscaler(wake.now(), state.getTargetSize(), result)));
        }
    }
}
