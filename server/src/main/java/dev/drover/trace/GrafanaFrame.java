package dev.drover.trace;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.drover.resources.BadInput;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One of Grafana's data frames, as its panel inspector and {@code /api/ds/query} give them. */
record GrafanaFrame(@Nullable Schema schema, @Nullable Data data) {
    record Schema(
            @Nullable String refId,
            @Nullable String name,
            @Nullable List<Field> fields) {}

    record Field(
            @Nullable String name,
            @Nullable String type,
            @Nullable Map<String, String> labels) {}

    /** @param values a list for each field */
    record Data(@Nullable List<List<String>> values) {}

    void addTo(JsonTrace trace) {
        if (schema == null || data == null) {
            return;
        }
        List<Field> fields = JsonTrace.items(schema.fields());
        List<List<String>> columns = JsonTrace.items(data.values());
        int time = Iterables.indexOf(fields, field -> "time".equals(field.type()));
        if (columns.isEmpty()) {
            return;
        }
        if (time < 0
                || columns.size() != fields.size()
                || columns.stream().map(List::size).distinct().count() > 1) {
            throw new BadInput("it has a data frame that is not a time series. Export a time series panel.");
        }
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if ("number".equals(field.type())) {
                String name = Joiner.on(' ')
                        .skipNulls()
                        .join(schema.refId(), schema.name(), JsonTrace.name(field.name(), field.labels()));
                Streams.forEachPair(
                        columns.get(time).stream(),
                        columns.get(i).stream(),
                        (millis, value) -> trace.add(
                                name, JsonTrace.millis(millis, 1), value == null ? null : Double.valueOf(value)));
            }
        }
    }
}
