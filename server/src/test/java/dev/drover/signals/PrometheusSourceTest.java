package dev.drover.signals;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.drover.control.ports.MetricSource;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrometheusSourceTest {
    private static MetricSource.Answer vector(String... values) {
        String series = IntStream.range(0, values.length)
                .mapToObj(i -> "{'metric': {'n': '%d'}, 'value': [1.5, '%s']}".formatted(i, values[i]))
                .collect(joining(","));
        return parse("{'status': 'success', 'data': {'resultType': 'vector', 'result': [" + series + "]}}");
    }

    private static MetricSource.Answer parse(String json) {
        return PrometheusSource.parse(JsonParser.parseString(json).getAsJsonObject());
    }

    @Test
    void vectorsAndScalarsGiveValuesByLabels() {
        assertThat(vector("1", "2e3"))
                .isEqualTo(new MetricSource.Values(Map.of(Map.of("n", "0"), 1.0, Map.of("n", "1"), 2000.0), ""));
        assertThat(parse("{'status': 'success', 'data': {'resultType': 'scalar', 'result': [1.5, '4']}}"))
                .isEqualTo(new MetricSource.Values(Map.of(Map.of(), 4.0), ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "+Inf", "-Inf", "-1"})
    void oneUnusableValueSpoilsTheAnswerRatherThanLoweringItsSum(String bad) {
        assertThat(vector("1", bad))
                .isEqualTo(new MetricSource.Failure(
                        "the query gives " + bad + ", which is not a finite number of 0 or more", false));
    }

    @Test
    void anEmptyAnswerIsMissingDataAndABadQueryIsTheUsersToMend() {
        assertThat(((MetricSource.Failure) vector()).badQuery()).isFalse();
        assertThat(parse("{'status': 'error', 'errorType': 'bad_data', 'error': 'parse error'}"))
                .isEqualTo(new MetricSource.Failure("Prometheus says: parse error", true));
    }
}
