package dev.drover.cli;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import dev.drover.cli.Output.Column;
import dev.drover.resources.Numbers;
import dev.drover.simulate.CostChange;
import dev.drover.simulate.Replay;
import dev.drover.simulate.Report;
import dev.drover.simulate.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Prints the result of a simulation. */
final class ScoreReport {
    private ScoreReport() {}

    /** @param remarks what was said on standard error, which a comment would otherwise lack */
    static void print(
            ReportFormat format,
            List<Replay.Score> scores,
            Scenario scenario,
            List<CostChange> changes,
            List<String> exceeded,
            List<String> remarks) {
        if (!format.isMarkdown()) {
            format.output().records(scores, columns(scores, Ascii::toUpperCase));
            return;
        }
        List<String> parts = new ArrayList<>(List.of(
                "### Drover replay",
                "Scored from " + scenario.scoredFrom() + " to " + scenario.to()
                        + ". Shortfall is measured against the first plan's target, and percentages compare with the first row.",
                Markdown.table(scores, columns(scores, title -> title))));
        if (!changes.isEmpty()) {
            parts.add(Markdown.list(Lists.transform(changes, change -> change.describe() + ".")));
        }
        if (!exceeded.isEmpty()) {
            parts.add("**Limits exceeded**\n\n" + Markdown.list(exceeded));
        }
        if (!remarks.isEmpty()) {
            parts.add(Markdown.details("Remarks", Markdown.list(remarks)));
        }
        ReportFormat.printMarkdown(parts);
    }

    private static List<Column<Replay.Score>> columns(List<Replay.Score> scores, UnaryOperator<String> title) {
        List<Column<Replay.Score>> columns = new ArrayList<>(List.of(
                new Column<>(title.apply("Plan"), Replay.Score::plan),
                new Column<>(title.apply("Group"), Replay.Score::group)));
        if (scores.stream().map(Replay.Score::machineType).distinct().count() > 1) {
            columns.add(new Column<>(title.apply("Machine type"), Replay.Score::machineType));
        }
        Report.MEASURES.forEach(measure -> columns.add(new Column<>(
                title.apply(measure.title()),
                score -> (Numbers.show(measure.of().applyAsDouble(score)) + " "
                                + Report.comparison(score, scores, measure))
                        .strip())));
        return columns;
    }
}
