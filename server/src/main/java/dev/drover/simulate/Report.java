package dev.drover.simulate;

import static j2html.TagCreator.body;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.style;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.table;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.title;
import static j2html.TagCreator.tr;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.resources.Explanations;
import dev.drover.resources.Numbers;
import j2html.tags.DomContent;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** Replays as one HTML page that needs no other file, and no script. */
public final class Report {
    /** @param key its name in JSON */
    public record Measure(String key, String title, ToDoubleFunction<Replay.Score> of) {}

    public static final List<Measure> MEASURES = List.of(
            new Measure("instanceHours", "Instance-hours", Replay.Score::instanceHours),
            new Measure(
                    "shortfallInstanceMinutes", "Shortfall, instance-minutes", Replay.Score::shortfallInstanceMinutes),
            new Measure("overloadedMinutes", "Overloaded minutes", Replay.Score::overloadedMinutes),
            new Measure("resizes", "Resizes", Replay.Score::resizes),
            new Measure("cost", "Cost", Replay.Score::cost));

    private static final long DAY = Duration.ofDays(1).toMillis();

    private Report() {}

    public static String of(List<Replay> replays, Scenario scenario) throws IOException {
        String css = com.google.common.io.Resources.toString(
                requireNonNull(Report.class.getResource("/dev/drover/charts/charts.css")), UTF_8);
        String scored = scenario.warmUp().isZero() ? "" : ", scored from " + scenario.scoredFrom();
        // The same for all, so that they can be compared.
        long worst = worstDay(replays.getFirst(), scenario);
        return document(html(
                        head(
                                meta().withCharset("utf-8"),
                                meta().withName("viewport").withContent("width=device-width"),
                                title("Drover simulation"),
                                style(rawHtml(css))),
                        body(
                                h1("Drover simulation"),
                                p(scenario.from() + " to " + scenario.to() + scored
                                                + ". Times are in UTC. Shortfall is the instances that the first plan's target calls for, less those that serve.")
                                        .withClass("muted"),
                                scores(replays),
                                each(replays, replay -> part(replay, scenario, worst))))
                .withLang("en"));
    }

    /** How a figure differs from the same group's in the first plan, such as {@code +2.5%}; empty if there is none. */
    public static String comparison(Replay.Score score, List<Replay.Score> all, Measure measure) {
        List<Replay.Score> first = all.stream()
                .filter(other -> other.plan().equals(all.getFirst().plan()))
                .toList();
        boolean alone = first.size() == 1
                && all.stream()
                                .filter(other -> other.plan().equals(score.plan()))
                                .map(Replay.Score::address)
                                .distinct()
                                .count()
                        == 1;
        double base = first.stream()
                .filter(other -> alone || other.address().equals(score.address()))
                .mapToDouble(measure.of())
                .findFirst()
                .orElse(0);
        return first.contains(score) || base == 0
                ? ""
                : String.format(Locale.ROOT, "%+.1f%%", 100 * (measure.of().applyAsDouble(score) / base - 1));
    }

    private static DomContent scores(List<Replay> replays) {
        List<Replay.Score> scores = replays.stream().map(Replay::score).toList();
        return div(table(
                        tr(
                                th("Plan"),
                                th("Group"),
                                each(MEASURES, measure -> th(measure.title()).withClass("number"))),
                        each(
                                scores,
                                score -> tr(
                                        td(score.plan()),
                                        td(score.group()),
                                        each(
                                                MEASURES,
                                                measure -> td(
                                                                small(comparison(score, scores, measure)),
                                                                text(" "
                                                                        + Numbers.show(measure.of()
                                                                                .applyAsDouble(score))))
                                                        .withClass("number"))))))
                .withClass("scroll");
    }

    private static DomContent part(Replay replay, Scenario scenario, long worstDay) {
        long from = scenario.from().toEpochMilli();
        long to = scenario.to().toEpochMilli();
        return section(
                h2(text(replay.name + " "), small(replay.plan)),
                new ReplayCharts(replay, scenario, from, to).draw(),
                to - from <= 4 * DAY || scenario.trace().isEmpty()
                        ? null
                        : div(
                                h3("The day on which the first group fell shortest"),
                                new ReplayCharts(
                                                replay,
                                                scenario,
                                                Math.max(from, worstDay),
                                                Math.min(to, worstDay + DAY))
                                        .draw()),
                replay.resizes.isEmpty()
                        ? null
                        : details(
                                summary("All " + Numbers.show(replay.resizes.size()) + " resizes, with their reasons"),
                                table(
                                        tr(th("Time"), th("Size"), th("Why")),
                                        each(
                                                replay.resizes,
                                                change -> tr(
                                                        td(change.getTimestamp()),
                                                        td(change.getOldSize() + " → " + change.getNewSize()),
                                                        td(replay.redact(Explanations.why(change))))))));
    }

    private static long worstDay(Replay replay, Scenario scenario) {
        long scoredFrom = scenario.scoredFrom().toEpochMilli();
        Map<Long, Double> shortfalls = new TreeMap<>(Map.of(Math.floorDiv(scoredFrom, DAY), 0.0));
        for (int i = 0; i + 1 < replay.steps.size(); i++) {
            Replay.Step step = replay.steps.get(i);
            if (step.time() >= scoredFrom) {
                shortfalls.merge(
                        Math.floorDiv(step.time(), DAY),
                        replay.shortfall(step.load(), step.serving())
                                * (replay.steps.get(i + 1).time() - step.time()),
                        Double::sum);
            }
        }
        return Collections.max(shortfalls.entrySet(), Map.Entry.comparingByValue())
                        .getKey()
                * DAY;
    }
}
