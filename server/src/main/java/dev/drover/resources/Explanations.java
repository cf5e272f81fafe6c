package dev.drover.resources;

import com.google.common.base.Ascii;
import dev.drover.v1.Recommendation;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Vote;

/** An autoscaler's reasons in words. */
public final class Explanations {
    private Explanations() {}

    public static String words(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', ' ');
    }

    public static String signal(Vote vote) {
        return (words(vote.getSignal()) + " " + vote.getName()).strip();
    }

    public static String why(SizeChange change) {
        return change.hasRecommendation() ? why(change.getRecommendation()) : "a request";
    }

    public static String why(Recommendation recommendation) {
        String winner = recommendation.getVotesCount() == 0
                ? "no signal asks for any"
                : signal(recommendation.getVotes(0)) + " asks for "
                        + recommendation.getVotes(0).getSize();
        return winner
                + switch (recommendation.getLimit()) {
                    case STABILIZATION -> ", held up by stabilization";
                    case SCALE_IN_CONTROL -> ", held up by the scale-in control";
                    case MINIMUM -> ", raised to the minimum";
                    case MAXIMUM -> ", capped at the maximum";
                    case NO_LIMIT, UNRECOGNIZED -> "";
                };
    }
}
