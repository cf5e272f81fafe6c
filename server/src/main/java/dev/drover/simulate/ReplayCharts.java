package dev.drover.simulate;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static java.util.Comparator.comparingDouble;

import com.google.common.collect.Comparators;
import dev.drover.charts.Chart;
import dev.drover.plan.PlannedResource;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.Explanations;
import dev.drover.schedule.Starts;
import dev.drover.simulate.Replay.Step;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.SizeChange;
import j2html.tags.DomContent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** One replay over one stretch of time: its load against its capacity, and its instances by zone. */
final class ReplayCharts {
    private static final int MOST_MARKS = 500;

    private final Replay replay;
    private final Scenario scenario;
    private final long from;
    private final long to;

    /** For each column, the step with the highest load, so that no peak is lost. */
    private final Step[] columns = new Step[Chart.COLUMNS];

    ReplayCharts(Replay replay, Scenario scenario, long from, long to) {
        this.replay = replay;
        this.scenario = scenario;
        this.from = from;
        this.to = to;
        List<Step> steps = replay.steps;
        int next = 1;
        for (int column = 0; column < Chart.COLUMNS; column++) {
            while (next < steps.size() && steps.get(next).time() <= edge(column)) {
                next++;
            }
            Step peak = steps.get(next - 1);
            for (; next < steps.size() && steps.get(next).time() < edge(column + 1); next++) {
                peak = Comparators.max(
                        peak, steps.get(next), comparingDouble(Step::load).thenComparingInt(Step::serving));
            }
            columns[column] = peak;
        }
    }

    private long edge(int column) {
        return from + (to - from) * column / Chart.COLUMNS;
    }

    private double[] series(ToDoubleFunction<Step> value) {
        return Stream.of(columns).mapToDouble(value).toArray();
    }

    DomContent draw() {
        return div(scenario.trace().isPresent() ? load() : null, zones());
    }

    private DomContent load() {
        double[] load = series(Step::load);
        double[] atTarget = series(step -> step.serving() * replay.terms.atTarget());
        double[] capacity = series(step -> step.serving() * replay.terms.capacity());
        Chart chart = new Chart(
                from,
                to,
                Math.max(
                        com.google.common.primitives.Doubles.max(load),
                        com.google.common.primitives.Doubles.max(capacity)),
                210);
        chart.plot(load, "short", true);
        chart.plot(series(step -> Math.min(step.load(), step.serving() * replay.terms.atTarget())), "load", true);
        chart.plot(capacity, "capacity", false);
        chart.plot(atTarget, "target", false);
        addBands(chart, true);
        return div(
                p(
                                Chart.key("load", "Load"),
                                Chart.key("short", "Load above the target"),
                                Chart.key("target", "Capacity at the target"),
                                Chart.key("capacity", "Full capacity"))
                        .withClass("legend"),
                chart.draw("Load and capacity"));
    }

    private DomContent zones() {
        List<String> zones = Stream.of(columns)
                .flatMap(step -> step.zones().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        Chart chart = new Chart(from, to, com.google.common.primitives.Doubles.max(series(Step::serving)), 120);
        // Each area includes those that are drawn over it.
        for (int count = zones.size(); count > 0; count--) {
            List<String> below = zones.subList(0, count);
            chart.plot(
                    series(step -> below.stream()
                            .mapToInt(zone -> step.zones().getOrDefault(zone, 0))
                            .sum()),
                    Chart.color(count - 1),
                    true);
        }
        addBands(chart, scenario.trace().isEmpty());
        List<SizeChange> resizes = replay.resizes.stream()
                .filter(change -> time(change) >= from && time(change) <= to)
                .toList();
        if (resizes.size() <= MOST_MARKS) {
            resizes.forEach(change -> chart.mark(
                    time(change),
                    change.getOldSize() + " to " + change.getNewSize() + ": "
                            + replay.redact(Explanations.why(change))));
        }
        return div(
                p(
                                each(zones, zone -> Chart.key(Chart.color(zones.indexOf(zone)), replay.redact(zone))),
                                replay.policy.getScalingSchedulesCount() > 0
                                        ? Chart.key("window", "Schedule window")
                                        : null)
                        .withClass("legend"),
                chart.draw("Serving instances by zone"));
    }

    private static long time(SizeChange change) {
        return Instant.parse(change.getTimestamp()).toEpochMilli();
    }

    private void addBands(Chart chart, boolean labelled) {
        if (!scenario.warmUp().isZero() && scenario.scoredFrom().toEpochMilli() > from) {
            chart.band(from, scenario.scoredFrom().toEpochMilli(), "warm-up", "warm-up", labelled);
        }
        new TreeMap<>(replay.policy.getScalingSchedulesMap()).forEach((name, schedule) -> {
            if (!schedule.getDisabled() && !name.startsWith(PlannedResource.HIDDEN_NAME)) {
                addWindows(chart, name, schedule);
            }
        });
        scenario.faults()
                .forEach(fault -> chart.band(
                        fault.start().toEpochMilli(), fault.end().toEpochMilli(), "fault", fault.label(), labelled));
    }

    /** Windows that overlap are drawn as one. */
    private void addWindows(Chart chart, String name, ScalingSchedule schedule) {
        Starts starts = AutoscalerRules.starts(schedule);
        long length = schedule.getDurationSec() * 1000L;
        com.google.common.collect.RangeSet<Long> open = com.google.common.collect.TreeRangeSet.create();
        Optional<Instant> start = starts.next(Instant.ofEpochMilli(from - length));
        while (start.isPresent() && start.get().toEpochMilli() < to) {
            long time = start.get().toEpochMilli();
            open.add(com.google.common.collect.Range.closedOpen(time, time + length));
            // Starts that are less than a column apart look the same.
            start = starts.next(start.get().plusMillis((to - from) / Chart.COLUMNS));
        }
        open.asRanges()
                .forEach(window -> chart.band(
                        window.lowerEndpoint(),
                        window.upperEndpoint(),
                        "window",
                        name + ": at least " + schedule.getMinRequiredReplicas(),
                        false));
    }
}
