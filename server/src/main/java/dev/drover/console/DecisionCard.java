package dev.drover.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.p;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import dev.drover.resources.Explanations;
import dev.drover.resources.Numbers;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Explanation;
import dev.drover.v1.Vote;
import j2html.tags.DomContent;
import java.util.List;

/** Why a group has its size, and what comes next. */
record DecisionCard(Explanation explanation, Visit visit) {
    private static final int SHOWN = 6;

    DomContent draw() {
        String path = explanation.getGroup().getPath();
        if (!explanation.hasAutoscaler()) {
            return Parts.card(
                    "Autoscaling",
                    Parts.goButton("Set up autoscaling", visit.link(path + "/autoscaling")),
                    p("The group has no autoscaler, so its size changes only when it is told to.")
                            .withClass("empty"));
        }
        Autoscaler autoscaler = explanation.getAutoscaler();
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        List<Vote> votes = autoscaler.getRecommendation().getVotesList();
        return Parts.card(
                "Why this size",
                div(
                                Parts.goButton("Schedules", visit.link(path + "/schedules")),
                                Parts.goButton("Autoscaling", visit.link(path + "/autoscaling")))
                        .withClass("row"),
                p(
                        strong(autoscaler.getRecommendedSize() + " recommended: "),
                        text(Explanations.why(autoscaler.getRecommendation()) + ".")),
                p("Mode " + Explanations.words(policy.getMode()) + ". Signals: " + Explanations.signals(policy) + ".")
                        .withClass("muted"),
                Parts.rows(
                        List.of("Signal", "Value", "Target", "Vote", ""),
                        votes.subList(0, Math.min(votes.size(), 2 * SHOWN)),
                        vote -> List.of(
                                Parts.wrapped(Explanations.signal(vote)),
                                vote.hasValue() ? Numbers.show(vote.getValue()) : "–",
                                vote.hasTarget() ? Numbers.show(vote.getTarget()) : "–",
                                vote.getSize(),
                                Parts.wrapped(Explanations.note(vote, vote.equals(votes.getFirst())))),
                        "No signal is active."),
                each(
                        autoscaler.getStatusDetailsList().stream().limit(SHOWN).toList(),
                        detail -> p(detail.getMessage()).withClasses("alert", "warn")),
                h3("Next, if the signals stay as they are"),
                Parts.rows(
                        List.of("When", "Size", "Why"),
                        explanation.getUpcomingList(),
                        change -> List.of(
                                Parts.time(change.getTimestamp()),
                                change.getOldSize() + " → " + change.getNewSize(),
                                Parts.wrapped(Explanations.why(change))),
                        "No change is in sight."));
    }
}
