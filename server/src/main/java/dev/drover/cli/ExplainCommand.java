package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import dev.drover.cli.Output.Column;
import dev.drover.resources.Explanations;
import dev.drover.resources.Numbers;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.Explanation;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.Recommendation;
import dev.drover.v1.SizeChange;
import dev.drover.v1.Vote;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "explain", description = "Shows why a group has its size, and what will happen next and when.")
final class ExplainCommand implements Runnable {
    private static final int SHOWN = 10;

    @Parameters(paramLabel = "GROUP")
    private String group = "";

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public void run() {
        remote.call(server -> {
            Explanation explanation = server.explainGroup(remote.groupPath(server, group));
            output.result(explanation, text(explanation));
        });
    }

    private static String text(Explanation explanation) {
        GroupStatus status = explanation.getGroup().getStatus();

        List<String> parts = new ArrayList<>();
        parts.add("%s at %s: target size %d, %d serving."
                .formatted(
                        explanation.getGroup().getName(),
                        explanation.getNow(),
                        status.getTargetSize(),
                        status.getServing()));
        status.getProblemsList().stream().map(Output::printable).forEach(parts::add);
        if (status.getDeleting()) {
            parts.add("It is being deleted, and goes when its instances have.");
        } else if (explanation.hasAutoscaler()) {
            describe(explanation, parts);
        } else {
            parts.add("It has no autoscaler, so its size changes only when it is told to.");
        }
        if (explanation.getAwaitedCount() > 0) {
            parts.add("Waiting for " + explanation.getAwaitedCount() + ":\n"
                    + Output.table(
                            first(explanation.getAwaitedList()),
                            List.of(
                                    new Column<>("INSTANCE", ManagedInstance::getName),
                                    new Column<>("ZONE", ManagedInstance::getZone),
                                    new Column<>("WHY", ExplainCommand::why))));
        }
        if (explanation.getHistoryCount() > 0) {
            parts.add("Latest changes:\n" + changes(explanation.getHistoryList()));
        }
        return String.join("\n\n", parts);
    }

    private static void describe(Explanation explanation, List<String> parts) {
        Autoscaler autoscaler = explanation.getAutoscaler();
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        Recommendation recommendation = autoscaler.getRecommendation();
        if (recommendation.getVotesCount() > 0) {
            parts.add(Output.table(
                    recommendation.getVotesList(),
                    List.of(
                            new Column<>("SIGNAL", Explanations::signal),
                            new Column<>("VALUE", vote -> vote.hasValue() ? Numbers.show(vote.getValue()) : ""),
                            new Column<>("TARGET", vote -> vote.hasTarget() ? Numbers.show(vote.getTarget()) : ""),
                            new Column<>("VOTE", Vote::getSize),
                            new Column<>(
                                    "", vote -> Explanations.note(vote, vote.equals(recommendation.getVotes(0)))))));
        }
        parts.add("Recommended size %d (bounds %d to %d, mode %s): %s."
                .formatted(
                        recommendation.getSize(),
                        policy.getMinNumReplicas(),
                        policy.getMaxNumReplicas(),
                        policy.getMode(),
                        Explanations.why(recommendation)));
        if (autoscaler.getStatusDetailsCount() > 0) {
            parts.add(autoscaler.getStatusDetailsList().stream()
                    .map(detail -> detail.getType() + ": " + Output.printable(detail.getMessage()))
                    .collect(joining("\n")));
        }
        parts.add(
                explanation.getUpcomingCount() == 0
                        ? "Next: no change is in sight while the signals stay as they are."
                        : "Next, if the signals stay as they are:\n" + changes(explanation.getUpcomingList()));
    }

    private static String changes(List<SizeChange> changes) {
        return Output.table(
                first(changes),
                List.of(
                        new Column<>("TIME", SizeChange::getTimestamp),
                        new Column<>("SIZE", change -> change.getOldSize() + " -> " + change.getNewSize()),
                        new Column<>(
                                "RECOMMENDED",
                                change -> change.hasRecommendation()
                                        ? change.getRecommendation().getSize()
                                        : ""),
                        new Column<>("WHY", Explanations::why)));
    }

    private static String why(ManagedInstance instance) {
        if (instance.getInstanceStatus() == InstanceStatus.Value.UNKNOWN) {
            return instance.getDraining()
                    ? "is to be stopped, but its zone cannot be reached; if it never will be, run `drover zones forget "
                            + instance.getZone() + "`"
                    : "is unknown, since its zone cannot be reached";
        }
        if (instance.getInstanceStatus() == InstanceStatus.Value.STOPPING) {
            return "was sent SIGTERM, and is killed at " + instance.getDeadline();
        }
        if (instance.getDraining()) {
            return (instance.getBusy() ? "is finishing its work" : "is leaving its load balancer") + ", until "
                    + instance.getDeadline() + " at the latest";
        }
        return instance.getLastAttempt().getErrorsList().stream()
                .map(ErrorDetail::getMessage)
                .findFirst()
                .orElse("starts when the instance that it replaces has gone");
    }

    private static <T> List<T> first(List<T> items) {
        return items.subList(0, Math.min(SHOWN, items.size()));
    }
}
