package dev.drover.engine.sizing;

import com.google.common.collect.Iterables;
import dev.drover.engine.Wake;
import dev.drover.state.AutoscalerState;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Recommendation;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Vote;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Changes of a group's size, past and to come. */
public final class SizeChanges {
    private static final int MOST_UPCOMING = 5;
    /** Bounds the work for schedules that start every minute. */
    private static final int MOST_STEPS = 200;

    private SizeChanges() {}

    public static SizeChange byUser(long time, int from, int to) {
        return SizeChange.newBuilder()
                .setTimestamp(Instant.ofEpochMilli(time).toString())
                .setOldSize(from)
                .setNewSize(to)
                .build();
    }

    public static SizeChange byAutoscaler(long time, int from, Sizer.Result result) {
        Recommendation why = result.state().getRecommendation();
        return byUser(time, from, result.targetSize()).toBuilder()
                .setRecommendation(why.toBuilder().clearVotes().addAllVotes(Iterables.limit(why.getVotesList(), 1)))
                .build();
    }

    /** Runs the autoscaler forward, with the measured signals asking for what they ask for now. */
    public static List<SizeChange> upcoming(
            AutoscalingPolicy policy, InstanceGroupManager group, int size, AutoscalerState state, long now) {
        List<Vote> measured = state.getRecommendation().getVotesList().stream()
                .filter(vote -> vote.getSignal() != Vote.Signal.SCHEDULE)
                .toList();
        List<SizeChange> changes = new ArrayList<>();
        Sizer.Result last = new Sizer.Result(state, size);
        OptionalLong time = OptionalLong.of(now);
        for (int step = 0; step < MOST_STEPS && time.isPresent() && changes.size() < MOST_UPCOMING; step++) {
            Wake wake = new Wake(time.getAsLong());
            int current = last.targetSize();
            List<Vote> votes = measured.stream()
                    .map(vote -> vote.getMissingData()
                            ? vote.toBuilder().setSize(current).build()
                            : vote)
                    .toList();
            Sizer.Result next = new Sizer(policy, group, current, wake).evaluate(last.state(), votes);
            if (isChange(last.state(), current, next)) {
                changes.add(byAutoscaler(wake.now(), current, next));
            }
            last = next;
            time = wake.next();
        }
        return changes;
    }

    public static boolean isChange(AutoscalerState before, int size, Sizer.Result result) {
        return result.targetSize() != size
                || result.state().getRecommendation().getSize()
                        != before.getRecommendation().getSize();
    }
}
