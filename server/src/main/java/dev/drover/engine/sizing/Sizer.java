package dev.drover.engine.sizing;

import static java.util.Comparator.comparingInt;

import dev.drover.engine.Wake;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.GroupRules;
import dev.drover.state.AutoscalerState;
import dev.drover.state.PeakWindow;
import dev.drover.state.ScheduleState;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Recommendation;
import dev.drover.v1.Vote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One evaluation of an autoscaler: the largest vote, then stabilization, then the bounds. */
public final class Sizer {
    /** The autoscaler's new state, and the size that its mode gives the group. */
    public record Result(AutoscalerState state, int targetSize) {}

    private final AutoscalingPolicy policy;
    private final InstanceGroupManager group;
    private final int currentSize;
    private final Wake wake;

    public Sizer(AutoscalingPolicy policy, InstanceGroupManager group, int currentSize, Wake wake) {
        this.policy = policy;
        this.group = group;
        this.currentSize = currentSize;
        this.wake = wake;
    }

    /** The state after the clock stepped: waits keep the time that they had left, and schedules are searched again. */
    public static AutoscalerState afterClockStep(AutoscalerState state, long millis) {
        AutoscalerState.Builder shifted = state.toBuilder().setDemand(PeakWindows.shift(state.getDemand(), millis));
        state.getSchedulesMap()
                .forEach((name, schedule) -> shifted.putSchedules(
                        name, schedule.toBuilder().clearFingerprint().build()));
        return shifted.build();
    }

    public Result evaluate(AutoscalerState before) {
        AutoscalerState.Builder state = AutoscalerState.newBuilder().setGroupId(group.getId());
        List<Vote> votes = new ArrayList<>();
        policy.getScalingSchedulesMap().forEach((name, schedule) -> {
            ScheduleState last = before.getSchedulesOrDefault(name, ScheduleState.getDefaultInstance());
            ScheduleState next = Schedules.advance(schedule, last, wake);
            state.putSchedules(name, next);
            if (Schedules.isActive(next)) {
                votes.add(Vote.newBuilder()
                        .setSignal(Vote.Signal.SCHEDULE)
                        .setName(name)
                        .setSize(schedule.getMinRequiredReplicas())
                        .build());
            }
        });
        if (policy.hasCpuUtilization()) {
            votes.add(Vote.newBuilder()
                    .setSignal(Vote.Signal.CPU)
                    .setSize(Math.max(1, currentSize))
                    .setMissingData(true)
                    .build());
        }
        votes.sort(comparingInt(Vote::getSize).reversed().thenComparing(Vote::getName));
        int wanted = votes.isEmpty() ? 0 : votes.getFirst().getSize();

        // A new autoscaler starts from the group's size, and so waits one period before it shrinks it.
        PeakWindow demand = before.getGroupId() == group.getId()
                ? before.getDemand()
                : PeakWindow.newBuilder().setCurrent(currentSize).build();
        Duration period = AutoscalerRules.stabilization(policy);
        int maximum = Math.min(policy.getMaxNumReplicas(), GroupRules.sizeLimit(group));
        demand = PeakWindows.record(demand, Math.min(wanted, maximum), period, wake);
        int stable = Math.max(wanted, PeakWindows.peak(demand));
        int size = Math.min(Math.max(stable, policy.getMinNumReplicas()), maximum);

        int targetSize = applyMode(size);
        if (targetSize > currentSize) {
            // New instances live for at least one period, even if only the minimum called for them.
            demand = PeakWindows.touch(demand, targetSize, period, wake);
        }
        state.setDemand(demand)
                .setRecommendation(Recommendation.newBuilder()
                        .setSize(size)
                        .addAllVotes(votes)
                        .setLimit(limit(wanted, stable, size)));
        return new Result(state.build(), targetSize);
    }

    private Recommendation.Limit limit(int wanted, int stable, int size) {
        if (size == wanted) {
            return Recommendation.Limit.NO_LIMIT;
        }
        if (size < wanted) {
            return Recommendation.Limit.MAXIMUM;
        }
        return stable > policy.getMinNumReplicas() ? Recommendation.Limit.STABILIZATION : Recommendation.Limit.MINIMUM;
    }

    private int applyMode(int recommended) {
        return switch (policy.getMode()) {
            case OFF -> currentSize;
            case ONLY_SCALE_OUT, ONLY_UP -> Math.max(currentSize, recommended);
            default -> recommended;
        };
    }
}
