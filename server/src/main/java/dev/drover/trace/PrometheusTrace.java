package dev.drover.trace;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.drover.resources.BadInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer of Prometheus's {@code /api/v1/query_range}. */
final class PrometheusTrace {
    private record Answer(@Nullable Data data) {}

    private record Data(@Nullable List<Series> result) {}

    private record Series(@Nullable List<List<String>> values) {}

    private static final String REMEDY =
            " Save the answer of /api/v1/query_range for a query with one series, such as sum(rate(...)).";

    private PrometheusTrace() {}

    static boolean isOne(Path file) throws IOException {
        try (BufferedReader text = Trace.open(file)) {
            return text.lines()
                    .filter(line -> !line.isBlank())
                    .findFirst()
                    .orElse("")
                    .stripLeading()
                    .startsWith("{");
        }
    }

    static Trace read(Path file) throws IOException {
        Trace.Builder trace = new Trace.Builder("sample");
        try (BufferedReader text = Trace.open(file)) {
            Data data = new Gson().fromJson(text, Answer.class).data();
            List<Series> series = data == null ? List.of() : requireNonNullElse(data.result(), List.of());
            if (series.size() != 1) {
                throw new BadInput("it has " + series.size() + " series." + REMEDY);
            }
            int number = 0;
            for (List<String> sample : requireNonNullElse(series.getFirst().values(), List.<List<String>>of())) {
                trace.add(
                        ++number,
                        new BigDecimal(sample.get(0)).movePointRight(3).longValue(),
                        Double.parseDouble(sample.get(1).replace("Inf", "Infinity")));
            }
        } catch (JsonParseException | NumberFormatException | IndexOutOfBoundsException _) {
            throw new BadInput("it is not the result of a range query." + REMEDY);
        }
        return trace.build();
    }
}
