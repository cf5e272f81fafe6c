package dev.drover.resources;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.Recommendation;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Vote;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An autoscaler's reasons, and a group's state, in words. */
public final class Explanations {
    private static final int LONGEST_REASON = 160;

    private Explanations() {}

    public static String words(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', ' ');
    }

    /** A group's state in a word or two, with the worst first. */
    public static String state(GroupStatus status) {
        if (status.getDeleting()) {
            return "deleting";
        }
        if (status.getConditionsCount() > 0) {
            return status.getConditionsList().stream()
                    .map(condition -> words(condition).replace("crash ", "crash-"))
                    .collect(joining(", "));
        }
        return status.getIsStable() ? "stable" : "changing";
    }

    /** The first of a group's problems, short enough for a list. */
    public static String reason(GroupStatus status) {
        return Ascii.truncate(Iterables.getFirst(status.getProblemsList(), ""), LONGEST_REASON, "...");
    }

    public static String signal(Vote vote) {
        return (words(vote.getSignal()) + " " + vote.getName()).strip();
    }

    /** A policy's signals, such as {@code CPU at 0.6, 2 schedules}. */
    public static String signals(AutoscalingPolicy policy) {
        List<String> signals = new ArrayList<>();
        if (policy.hasCpuUtilization()) {
            signals.add((AutoscalerRules.predicts(policy) ? "predictive " : "") + "CPU at "
                    + policy.getCpuUtilization().getUtilizationTarget());
        }
        if (policy.hasLoadBalancingUtilization()) {
            signals.add(
                    "load balancing at " + policy.getLoadBalancingUtilization().getUtilizationTarget());
        }
        policy.getCustomMetricUtilizationsList().forEach(metric -> signals.add(Paths.name(metric.getMetric())));
        int schedules = policy.getScalingSchedulesCount();
        if (schedules > 0) {
            signals.add(schedules + (schedules == 1 ? " schedule" : " schedules"));
        }
        return String.join(", ", signals);
    }

    public static String note(Vote vote, boolean wins) {
        return Stream.of(
                        wins ? "wins" : "",
                        vote.getMissingData() ? "no data, so it holds the size" : "",
                        vote.getHeldByInitialization() ? "waits for initializing instances" : "",
                        vote.getOutOfService() > 0 ? "includes " + vote.getOutOfService() + " out of service" : "")
                .filter(note -> !note.isEmpty())
                .collect(joining("; "));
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
