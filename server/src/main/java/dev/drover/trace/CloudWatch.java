package dev.drover.trace;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Joiner;
import com.google.common.collect.Streams;
import com.google.gson.annotations.SerializedName;
import dev.drover.resources.BadInput;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The two answers of Amazon CloudWatch. */
final class CloudWatch {
    private CloudWatch() {}

    /** One of the results of {@code get-metric-data}. */
    record Result(
            @SerializedName("Id") @Nullable String id,
            @SerializedName("Label") @Nullable String label,
            @SerializedName("StatusCode") @Nullable String status,
            @SerializedName("Timestamps") @Nullable List<String> times,
            @SerializedName("Values") @Nullable List<Double> values) {
        void addTo(JsonTrace trace) {
            List<String> when = JsonTrace.orEmpty(times);
            List<Double> what = JsonTrace.orEmpty(values);
            if (when.size() != what.size() || "InternalError".equals(status) || "Forbidden".equals(status)) {
                throw new BadInput(
                        "the result '%s' is not whole: it has %d times, %d values and the status %s. Download it again."
                                .formatted(id, when.size(), what.size(), status));
            }
            String name = Joiner.on(' ').skipNulls().join(id, label);
            Streams.forEachPair(when.stream(), what.stream(), (time, value) -> trace.add(name, time, value));
        }
    }

    /** The answer of {@code get-metric-statistics}. */
    record Statistics(
            @SerializedName("Label") @Nullable String label,
            @SerializedName("Datapoints") @Nullable List<Datapoint> points) {
        void addTo(JsonTrace trace) {
            for (Datapoint point : JsonTrace.items(points)) {
                Map<String, Double> statistics = point.statistics();
                if (statistics.size() > 1 && trace.format.column().isEmpty()) {
                    throw new BadInput("it has several statistics of one metric. Add --column with one of "
                            + Recording.list(List.copyOf(statistics.keySet())) + ".");
                }
                statistics.forEach((statistic, value) -> trace.add(
                        Joiner.on(' ').skipNulls().join(label, statistic),
                        point.time(),
                        "Percent".equals(point.unit()) ? Amounts.fromPercent(value) : value));
            }
        }
    }

    record Datapoint(
            @SerializedName("Timestamp") @Nullable String time,
            @SerializedName("Unit") @Nullable String unit,
            @SerializedName("Sum") @Nullable Double sum,
            @SerializedName("Average") @Nullable Double average,
            @SerializedName("Maximum") @Nullable Double maximum,
            @SerializedName("Minimum") @Nullable Double minimum,
            @SerializedName("SampleCount") @Nullable Double sampleCount,
            @SerializedName("ExtendedStatistics") @Nullable Map<String, Double> percentiles) {
        Map<String, Double> statistics() {
            Map<String, Double> all = new TreeMap<>(requireNonNullElse(percentiles, Map.<String, Double>of()));
            all.compute("Sum", (_, _) -> sum);
            all.compute("Average", (_, _) -> average);
            all.compute("Maximum", (_, _) -> maximum);
            all.compute("Minimum", (_, _) -> minimum);
            all.compute("SampleCount", (_, _) -> sampleCount);
            return all;
        }
    }
}
