package dev.drover.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.drover.charts.Chart;
import dev.drover.control.state.History;
import dev.drover.state.ServingCounts;
import dev.drover.v1.Explanation;
import dev.drover.v1.SizeChange;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A group's serving instances by zone, against what was and will be recommended. */
final class SizeChart {
    private static final long SHORTEST = Duration.ofMinutes(30).toMillis();
    private static final long LONGEST = Duration.ofDays(2).toMillis();

    private final NavigableMap<Long, Multiset<String>> zones = new TreeMap<>();
    private final NavigableMap<Long, Integer> recommended = new TreeMap<>();
    private final NavigableMap<Long, Integer> forecast = new TreeMap<>();
    private final Explanation explanation;
    private final long now;
    private final long from;
    private final long to;

    /** @param history oldest first */
    SizeChart(Explanation explanation, List<ServingCounts> history) {
        this.explanation = explanation;
        // Rounded up, so that a page changes every ten seconds and not at each look.
        now = Math.ceilDiv(millis(explanation.getNow()), 10_000) * 10_000;
        for (ServingCounts counts : history) {
            Multiset<String> serving = HashMultiset.create();
            counts.getZonesMap().forEach(serving::add);
            zones.put(counts.getTime(), serving);
        }
        explanation.getHistoryList().reversed().stream()
                .filter(SizeChange::hasRecommendation)
                .forEach(this::addRecommendation);
        explanation.getUpcomingList().forEach(this::addRecommendation);
        explanation
                .getForecastList()
                .forEach(expected -> forecast.put(millis(expected.getTimestamp()), expected.getSize()));
        long known = history.size() < History.LIMIT
                ? millis(explanation.getGroup().getCreationTimestamp())
                : history.getFirst().getTime();
        long past = Math.clamp((now - known) * 21 / 20, SHORTEST, LONGEST);
        from = now - past;
        to = now + (explanation.hasAutoscaler() ? past / 4 : past / 20);
    }

    private static long millis(String timestamp) {
        return Instant.parse(timestamp).toEpochMilli();
    }

    private void addRecommendation(SizeChange change) {
        recommended.put(
                millis(change.getTimestamp()), change.getRecommendation().getSize());
    }

    private <T> double[] series(NavigableMap<Long, T> steps, ToIntFunction<T> value, long until) {
        return IntStream.range(0, Chart.COLUMNS)
                .mapToLong(column -> from + (to - from) * (column + 1) / Chart.COLUMNS)
                .mapToDouble(time -> time > until || steps.floorKey(time) == null
                        ? Double.NaN
                        : value.applyAsInt(steps.floorEntry(time).getValue()))
                .toArray();
    }

    DomContent draw() {
        // A little past the present, so that what has just happened can be seen.
        long until = now + (to - from) / 150;
        List<String> names = zones.values().stream()
                .flatMap(counts -> counts.elementSet().stream())
                .distinct()
                .sorted()
                .toList();
        double[] advised = series(recommended, size -> size, to);
        double[] expected = series(forecast, size -> size, forecast.isEmpty() ? to : forecast.lastKey());
        Chart chart = new Chart(
                from,
                to,
                Stream.of(advised, expected, series(zones, Multiset::size, until))
                        .flatMapToDouble(Arrays::stream)
                        .filter(Double::isFinite)
                        .max()
                        .orElse(0),
                170);
        for (int count = names.size(); count > 0; count--) {
            List<String> below = names.subList(0, count);
            chart.plot(
                    series(
                            zones,
                            counts -> below.stream().mapToInt(counts::count).sum(),
                            until),
                    Chart.color(count - 1),
                    true);
        }
        chart.band(until, to, "warm-up", "from now on", true);
        chart.plot(advised, "target", false);
        chart.plot(expected, "forecast", false);
        return div(
                p(
                                each(names, zone -> Chart.key(Chart.color(names.indexOf(zone)), zone)),
                                explanation.hasAutoscaler() ? Chart.key("target", "Recommended") : null,
                                forecast.isEmpty() ? null : Chart.key("forecast", "Forecast"))
                        .withClass("legend"),
                div(chart.draw("Serving instances by zone over time")).withClass("table"));
    }
}
