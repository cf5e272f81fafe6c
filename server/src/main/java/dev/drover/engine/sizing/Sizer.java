package dev.drover.engine.sizing;

import static java.util.Comparator.comparingInt;

import dev.drover.engine.Wake;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.GroupRules;
import dev.drover.state.AutoscalerState;
import dev.drover.state.PeakWindow;
import dev.drover.state.ScheduleState;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Recommendation;
import dev.drover.v1.Vote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One evaluation of an autoscaler: the largest vote, then stabilization, then scale-in control, then the bounds. */
public final class Sizer {
    /** The autoscaler's new state, and the size that its mode gives the group. */
    public record Result(AutoscalerState state, int targetSize) {}

    private static final Comparator<Vote> LARGEST_FIRST = comparingInt(Vote::getSize)
            .reversed()
            .thenComparing(Vote::getMissingData)
            .thenComparing(Vote::getName);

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

    /** The instances that a load needs, at so much each. */
    public static int needed(double load, double each) {
        return Ballots.needed(load, each);
    }

    /** The state after the clock stepped: waits keep the time that they had left, and schedules are searched again. */
    public static AutoscalerState afterClockStep(AutoscalerState state, long millis) {
        AutoscalerState.Builder shifted = state.toBuilder()
                .setDemand(PeakWindows.shift(state.getDemand(), millis))
                .setRecommended(PeakWindows.shift(state.getRecommended(), millis));
        state.getSchedulesMap()
                .forEach((name, schedule) -> shifted.putSchedules(
                        name, schedule.toBuilder().clearFingerprint().build()));
        return shifted.build();
    }

    /** @param measured the votes of the signals other than schedules */
    public Result evaluate(AutoscalerState before, List<Vote> measured) {
        AutoscalerState.Builder state = AutoscalerState.newBuilder().setGroupId(group.getId());
        List<Vote> votes = new ArrayList<>(measured);
        votes.addAll(scheduleVotes(before, state));
        votes.sort(LARGEST_FIRST);
        int wanted = votes.isEmpty() ? 0 : votes.getFirst().getSize();

        // A new autoscaler starts from the group's size, and so waits one period before it shrinks it.
        boolean isNew = before.getGroupId() != group.getId();
        PeakWindow seed = PeakWindow.newBuilder().setCurrent(currentSize).build();
        Duration period = AutoscalerRules.stabilization(policy);
        int maximum = Math.min(
                policy.getMaxNumReplicas(),
                GroupRules.sizeLimit(group) - group.getTargetStoppedSize() - group.getTargetSuspendedSize());
        PeakWindow demand = PeakWindows.capped(isNew ? seed : before.getDemand(), maximum);
        demand = PeakWindows.record(demand, Math.min(knownDemand(votes, demand), maximum), period, wake);
        int stable = Math.max(wanted, PeakWindows.peak(demand));

        Duration window = AutoscalerRules.scaleInWindow(policy);
        PeakWindow recommended = PeakWindows.capped(isNew ? seed : before.getRecommended(), maximum);
        recommended = PeakWindows.record(recommended, recommended.getCurrent(), window, wake);
        int controlled = Math.max(stable, floor(PeakWindows.peak(recommended)));
        int size = Math.min(Math.max(controlled, policy.getMinNumReplicas()), maximum);

        int targetSize = applyMode(size);
        if (targetSize > Math.max(currentSize, PeakWindows.peak(demand))) {
            // New instances live for at least one period, even if only the minimum called for them.
            demand = PeakWindows.touch(demand, targetSize, period, wake);
        }
        state.setShrunkAt(targetSize < currentSize ? wake.now() : Math.min(before.getShrunkAt(), wake.now()))
                .setDemand(demand)
                .setRecommended(PeakWindows.record(recommended, size, window, wake))
                .setRecommendation(Recommendation.newBuilder()
                        .setSize(size)
                        .addAllVotes(votes)
                        .setLimit(limit(wanted, stable, controlled, size)));
        return new Result(state.build(), targetSize);
    }

    private List<Vote> scheduleVotes(AutoscalerState before, AutoscalerState.Builder state) {
        List<Vote> votes = new ArrayList<>();
        policy.getScalingSchedulesMap().forEach((name, schedule) -> {
            ScheduleState next = Schedules.advance(
                    schedule, before.getSchedulesOrDefault(name, ScheduleState.getDefaultInstance()), wake);
            state.putSchedules(name, next);
            if (Schedules.isActive(next)) {
                votes.add(Vote.newBuilder()
                        .setSignal(Vote.Signal.SCHEDULE)
                        .setName(name)
                        .setSize(schedule.getMinRequiredReplicas())
                        .build());
            }
        });
        return votes;
    }

    /** A gap in the data neither ends the last known demand nor counts as a new peak, so it does not restart a wait. */
    private static int knownDemand(List<Vote> votes, PeakWindow demand) {
        int largest = 0;
        for (Vote vote : votes) {
            largest = Math.max(
                    largest, vote.getMissingData() ? Math.min(demand.getCurrent(), vote.getSize()) : vote.getSize());
        }
        return largest;
    }

    private int floor(int peak) {
        if (!policy.hasScaleInControl()) {
            return 0;
        }
        FixedOrPercent allowed = policy.getScaleInControl().getMaxScaledInReplicas();
        return peak - (allowed.getPercent() > 0 ? Math.max(1, peak * allowed.getPercent() / 100) : allowed.getFixed());
    }

    private static Recommendation.Limit limit(int wanted, int stable, int controlled, int size) {
        if (size == wanted) {
            return Recommendation.Limit.NO_LIMIT;
        }
        if (size < wanted) {
            return Recommendation.Limit.MAXIMUM;
        }
        if (size > controlled) {
            return Recommendation.Limit.MINIMUM;
        }
        return size > stable ? Recommendation.Limit.SCALE_IN_CONTROL : Recommendation.Limit.STABILIZATION;
    }

    private int applyMode(int recommended) {
        return switch (policy.getMode()) {
            case OFF -> currentSize;
            case ONLY_SCALE_OUT, ONLY_UP -> Math.max(currentSize, recommended);
            default -> recommended;
        };
    }
}
