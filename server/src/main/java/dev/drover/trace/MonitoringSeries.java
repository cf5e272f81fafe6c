package dev.drover.trace;

import static java.util.stream.Collectors.joining;

import com.google.gson.annotations.SerializedName;
import dev.drover.resources.BadInput;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code TimeSeries} of Cloud Monitoring's API, with its fields' names as REST or as a client library writes them. */
record MonitoringSeries(
        @Nullable Labelled metric,
        @Nullable Labelled resource,

        @SerializedName(value = "metricKind", alternate = "metric_kind") @Nullable
        String metricKind,

        @Nullable List<Point> points) {
    record Labelled(@Nullable String type, @Nullable Map<String, String> labels) {}

    record Point(@Nullable Interval interval, @Nullable TypedValue value) {}

    record Interval(
            @SerializedName(value = "endTime", alternate = "end_time") @Nullable
            String endTime) {}

    record TypedValue(
            @SerializedName(
                    value = "doubleValue",
                    alternate = {"double_value", "int64Value", "int64_value"})
            @Nullable
            Double number) {}

    void addTo(JsonTrace trace) {
        String name = Stream.of(metric, resource)
                .filter(Objects::nonNull)
                .map(part -> JsonTrace.name(part.type(), part.labels()))
                .collect(joining(" "));
        // Client libraries write the kind as its number.
        if ("CUMULATIVE".equals(metricKind) || "3".equals(metricKind)) {
            throw new BadInput(
                    "its metricKind is CUMULATIVE, so its values are running totals. Download it with aggregation.perSeriesAligner=ALIGN_RATE.");
        }
        if ("DELTA".equals(metricKind) || "2".equals(metricKind)) {
            trace.recording.remark(
                    "its metricKind is DELTA, so each value counts a whole interval. Give --instance-capacity for as long an interval, or download it with ALIGN_RATE.");
        }
        for (Point point : JsonTrace.items(points)) {
            if (point.value() == null || point.value().number() == null) {
                throw new BadInput(
                        "it has a point with no doubleValue or int64Value, such as a distribution. Download a metric whose values are numbers.");
            }
            trace.add(
                    name,
                    point.interval() == null ? null : point.interval().endTime(),
                    point.value().number());
        }
    }
}
