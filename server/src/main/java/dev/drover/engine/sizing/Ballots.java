package dev.drover.engine.sizing;

import dev.drover.v1.StatusDetail;
import dev.drover.v1.Vote;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** The arithmetic of a measured signal's vote. */
final class Ballots {
    /**
     * One running instance's share of a signal.
     *
     * @param value empty if it has reported nothing
     * @param sinceShrink the same since the last scale-in, whose instances' load it has had to take on
     * @param settled the same since its initialization ended; empty until then
     */
    record Share(OptionalDouble value, OptionalDouble sinceShrink, OptionalDouble settled, boolean unmeasurable) {
        /** Of an instance that cannot report. It keeps its place, so that the others' load decides whether the group grows. */
        static final Share UNMEASURABLE =
                new Share(OptionalDouble.empty(), OptionalDouble.empty(), OptionalDouble.empty(), true);

        Share(OptionalDouble value, OptionalDouble sinceShrink, OptionalDouble settled) {
            this(value, sinceShrink, settled, false);
        }
    }

    /** 3 * 0.8 / 0.6 is a little over 4 in doubles. */
    private static final double EPSILON = 1e-9;

    private final int currentSize;

    Ballots(int currentSize) {
        this.currentSize = currentSize;
    }

    /** Rounding favours capacity. */
    static int needed(double load, double target) {
        return (int) Math.ceil(load / target - EPSILON);
    }

    /** Scale-out counts only initialized instances. Scale-in counts all, and a silent one as fully loaded. */
    Optional<Vote.Builder> perInstance(List<Share> shares, double target) {
        DoubleSummaryStatistics reported = new DoubleSummaryStatistics();
        double settled = 0;
        double all = 0;
        for (Share share : shares) {
            share.value().ifPresent(reported);
            settled += share.settled().orElse(share.unmeasurable() ? target : 0);
            all += share.sinceShrink().orElse(target);
        }
        if (reported.getCount() == 0) {
            return Optional.empty();
        }
        Vote.Builder vote = twoSided(settled, all, target).setValue(reported.getAverage());
        return Optional.of(keepingOne(holdingIfLoaded(vote)));
    }

    /** @param settled the load on the initialized instances, and {@code all} on every one */
    Vote.Builder twoSided(double settled, double all, double target) {
        int out = needed(settled, target);
        int in = needed(all, target);
        return Vote.newBuilder()
                .setSize(out > currentSize ? out : Math.min(currentSize, in))
                .setHeldByInitialization(out <= currentSize && in > currentSize)
                .setTarget(target);
    }

    /** While the instances that run are at their target, those that do not run yet are not spare. */
    Vote.Builder holdingIfLoaded(Vote.Builder vote) {
        return vote.getValue() >= vote.getTarget() ? vote.setSize(Math.max(vote.getSize(), currentSize)) : vote;
    }

    /** Part of a sum is a lower bound: enough to grow on, but not to shrink on. */
    Vote.Builder atLeast(Optional<Vote.Builder> partial, Vote.Builder missing) {
        return partial.filter(vote -> vote.getSize() > currentSize)
                .map(vote -> vote.setProblem(missing.getProblem()))
                .orElse(missing);
    }

    /** A signal that needs an instance in order to measure anything never takes the last one. */
    Vote.Builder keepingOne(Vote.Builder vote) {
        return vote.setSize(Math.max(vote.getSize(), Math.min(1, currentSize)));
    }

    /** Blocks scale-in, and leaves other signals free to scale out. */
    Vote.Builder missing() {
        return Vote.newBuilder().setSize(currentSize).setMissingData(true);
    }

    Vote.Builder missing(StatusDetail.Type type, String why) {
        return missing()
                .setProblem(StatusDetail.newBuilder()
                        .setType(type)
                        .setMessage(why + " The group will not shrink meanwhile."));
    }
}
