package dev.drover.control.catalog;

import dev.drover.control.state.Fleet;
import dev.drover.engine.sizing.Schedules;
import dev.drover.engine.sizing.StatusDetails;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Refusal;
import dev.drover.state.AutoscalerState;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.InstanceGroupManager;
import org.jspecify.annotations.Nullable;

final class AutoscalerSteward implements Steward<Autoscaler> {
    private final Fleet fleet;

    AutoscalerSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    @Override
    public Autoscaler admit(Autoscaler autoscaler, @Nullable Autoscaler stored) {
        String target = autoscaler.getTarget();
        if (stored != null
                && (!stored.getTarget().equals(target)
                        || !AutoscalerRules.predicts(autoscaler.getAutoscalingPolicy()))) {
            fleet.loadHistories.clear(autoscaler.getPath());
        }
        if (stored != null && stored.getTarget().equals(target)) {
            return autoscaler;
        }
        InstanceGroupManager group = fleet.groups.get(target);

        if (!fleet.configsOf(target).isEmpty()) {
            throw Refusal.invalid(
                    "target", target, "A stateful group cannot be autoscaled. Delete its per-instance configs.");
        }
        fleet.autoscalerOf(target).ifPresent(other -> {
            throw Refusal.invalid(
                    "target",
                    target,
                    "The group already has the autoscaler '" + other.getName() + "'. Change or delete that one.");
        });
        GroupRules.barToAutoscaling(group).ifPresent(bar -> {
            throw Refusal.invalid("target", target, bar.remedy() + ".");
        });
        return autoscaler;
    }

    @Override
    public boolean release(Autoscaler autoscaler) {
        fleet.autoscalerStates.remove(autoscaler.getPath());
        fleet.loadHistories.clear(autoscaler.getPath());
        return true;
    }

    @Override
    public Autoscaler present(Autoscaler autoscaler) {
        Autoscaler.Builder view = autoscaler.toBuilder();
        AutoscalerState state = fleet.autoscalerStates.find(autoscaler.getPath());
        if (!fleet.groups.has(autoscaler.getTarget())) {
            view.addAllStatusDetails(StatusDetails.withoutGroup(autoscaler));
        } else if (state == null) {
            return view.setStatus(Autoscaler.Status.PENDING).build();
        } else {
            AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
            view.setRecommendedSize(state.getRecommendation().getSize())
                    .setRecommendation(state.getRecommendation())
                    .addAllStatusDetails(StatusDetails.of(
                            policy, state.getRecommendation(), fleet.snapshot(autoscaler.getTarget())));
            policy.getScalingSchedulesMap().forEach((name, schedule) -> {
                if (state.containsSchedules(name)) {
                    view.putScalingScheduleStatus(name, Schedules.status(schedule, state.getSchedulesOrThrow(name)));
                }
            });
        }
        boolean failing = view.getStatusDetailsList().stream().anyMatch(StatusDetails::isError);
        return view.setStatus(failing ? Autoscaler.Status.ERROR : Autoscaler.Status.ACTIVE)
                .build();
    }
}
