package dev.drover.trace;

import dev.drover.resources.BadInput;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One series of Prometheus's {@code /api/v1/query_range}, or of {@code promtool query range -o json}. */
record PrometheusSeries(
        @Nullable Map<String, String> metric, @Nullable List<List<String>> values) {
    void addTo(JsonTrace trace) {
        String name = JsonTrace.name("", metric);
        if (metric != null && metric.getOrDefault("__name__", "").endsWith("_total")) {
            trace.recording.remark(
                    "its metric is named as a counter is, whose values are running totals. If it is one, query rate(...) instead.");
        }
        for (List<String> sample : JsonTrace.orEmpty(values)) {
            if (sample == null || sample.size() != 2 || sample.contains(null)) {
                throw new BadInput("it has the sample " + sample
                        + " where a time and a value should be. Save the answer of a range query.");
            }
            trace.add(name, sample.getFirst(), Double.valueOf(sample.getLast().replace("Inf", "Infinity")));
        }
    }
}
