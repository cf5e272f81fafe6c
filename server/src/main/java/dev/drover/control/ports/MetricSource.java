package dev.drover.control.ports;

import dev.drover.v1.PrometheusQuery;
import java.util.Map;
import java.util.function.Consumer;

/** Reads metrics from Prometheus. Calls return at once. */
public interface MetricSource extends AutoCloseable {
    sealed interface Answer {}

    /**
     * @param series each one's value, by its labels. There is at least one, and all are usable
     * @param partial why some of the load may be left out; empty if the answer is whole
     */
    record Values(Map<Map<String, String>, Double> series, String partial) implements Answer {}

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
