package dev.drover.trace;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonStreamParser;
import dev.drover.resources.BadInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the monitoring systems' JSON apart, and takes the points that their readers find. A file may hold several pages. */
final class JsonTrace {
    private static final Gson GSON = new Gson();
    private static final long LATEST = Instant.parse("3000-01-01T00:00:00Z").toEpochMilli();
    private static final Pattern OPENING = Pattern.compile("\\s*(\\{|\\[\\s*(\\{|]|$)).*");
    private static final DateTimeFormatter TIME = new java.time.format.DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT);
    private static final String UNKNOWN =
            "it is not an export that Drover knows. Give the JSON of Cloud Monitoring's timeSeries.list, of CloudWatch's get-metric-data or get-metric-statistics, of Grafana's data frames, or of a Prometheus range query.";

    final Recording recording = new Recording("sample");
    final TraceFormat format;
    private long points;
    private boolean hasMorePages;

    private JsonTrace(TraceFormat format) {
        this.format = format;
    }

    static boolean isOne(Path file) throws IOException {
        try (BufferedReader text = Trace.open(file)) {
            return OPENING.matcher(text.lines()
                            .filter(line -> !line.isBlank())
                            .findFirst()
                            .orElse(""))
                    .lookingAt();
        }
    }

    static Recording read(Path file, TraceFormat format) throws IOException {
        JsonTrace trace = new JsonTrace(format);
        try (BufferedReader text = Trace.open(file)) {
            new JsonStreamParser(text).forEachRemaining(trace::take);
        } catch (JsonParseException | NumberFormatException | DateTimeException e) {
            throw new BadInput("it is cut off or damaged ("
                    + Ascii.truncate(
                            String.valueOf(Throwables.getRootCause(e).getMessage())
                                    .replaceFirst("(?s)\n.*", ""),
                            120,
                            "...")
                    + "). Download it again.");
        }
        if (trace.hasMorePages) {
            throw new BadInput(
                    "it names a next page, so it is only a part of the answer. Append the other pages to the file, or ask for fewer points.");
        }
        trace.recording.choose(format);
        return trace.recording;
    }

    private void take(JsonElement element) {
        if (element instanceof JsonArray items) {
            items.forEach(this::take);
            return;
        }
        JsonObject object = element instanceof JsonObject is ? is : new JsonObject();
        Optional<JsonElement> inner =
                member(object, "timeSeries", "time_series", "MetricDataResults", "frames", "result", "response");
        if (inner.isPresent()) {
            inner.ifPresent(this::take);
        } else if (object.has("points")) {
            GSON.fromJson(object, MonitoringSeries.class).addTo(this);
        } else if (object.has("Datapoints")) {
            GSON.fromJson(object, CloudWatch.Statistics.class).addTo(this);
        } else if (object.has("Timestamps")) {
            GSON.fromJson(object, CloudWatch.Result.class).addTo(this);
        } else if (object.has("schema")) {
            GSON.fromJson(object, GrafanaFrame.class).addTo(this);
        } else if (object.has("values")) {
            GSON.fromJson(object, PrometheusSeries.class).addTo(this);
        } else if (object.has("error")) {
            throw new BadInput("it holds an error in place of data: "
                    + Ascii.truncate(object.get("error").toString(), 300, "..."));
        } else if (object.get("results") instanceof JsonObject byQuery) {
            byQuery.asMap().values().forEach(this::take);
        } else if (object.has("data")) {
            take(object.get("data"));
        } else {
            throw new BadInput(UNKNOWN);
        }
        if (member(object, "timeSeries", "time_series", "MetricDataResults").isPresent()) {
            hasMorePages = member(object, "nextPageToken", "next_page_token", "NextToken")
                    .filter(token -> !token.equals(new JsonPrimitive("")))
                    .isPresent();
        }
    }

    private static Optional<JsonElement> member(JsonObject object, String... names) {
        return Stream.of(names)
                .filter(object::has)
                .map(object::get)
                .filter(found -> !found.isJsonNull())
                .findFirst();
    }

    /**
     * @param time in ISO 8601, or seconds since 1970
     * @param value null if the point has none
     */
    void add(String series, @Nullable String time, @Nullable Double value) {
        if (time == null) {
            throw new BadInput("sample " + (points + 1) + " has no time. Download the file again.");
        }
        add(
                series,
                time.contains(":")
                        ? OffsetDateTime.parse(time.replace(' ', 'T'), TIME)
                                .toInstant()
                                .toEpochMilli()
                        : millis(time, 1000),
                value);
    }

    void add(String series, long millis, @Nullable Double value) {
        recording.series(series).add(++points, millis, value == null ? Double.NaN : value);
    }

    /** @param unit how many milliseconds the number counts in */
    static long millis(@Nullable String number, int unit) {
        double millis = Double.parseDouble(String.valueOf(number)) * unit;
        if (!(millis >= 0 && millis <= LATEST)) {
            throw new BadInput("it has " + Ascii.truncate(String.valueOf(number), 60, "...")
                    + " where a time should be. Download it again.");
        }
        return Math.round(millis);
    }

    /** Without the nulls that a stray comma leaves. */
    static <T> List<T> items(@Nullable List<T> list) {
        return orEmpty(list).stream().filter(Objects::nonNull).toList();
    }

    static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : list;
    }

    /** A series' name, as in {@code requests{zone=a}}. */
    static String name(@Nullable String metric, @Nullable Map<String, String> labels) {
        return Strings.nullToEmpty(metric) + (labels == null || labels.isEmpty() ? "" : new TreeMap<>(labels));
    }
}
