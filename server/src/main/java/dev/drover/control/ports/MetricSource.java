package dev.drover.control.ports;

import dev.drover.v1.PrometheusQuery;
import java.util.Map;
import java.util.function.Consumer;

/** Reads metrics from Prometheus. Calls return at once. */
public interface MetricSource extends AutoCloseable {
    sealed interface Answer {}

    /** Each series' value, by its labels. There is at least one, and all are usable. */
    record Values(Map<Map<String, String>, Double> series) implements Answer {}

    /** @param badQuery whether the user must change something, as opposed to waiting */
    record Failure(String why, boolean badQuery) implements Answer {}

    /**
     * Repeats a query until the returned action is run.
     *
     * @param onAnswer called from any thread
     */
    Runnable poll(PrometheusQuery query, Consumer<Answer> onAnswer);

    @Override
    void close();
}
