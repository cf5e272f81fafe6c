package dev.drover.signals;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.drover.control.ports.MetricSource;
import dev.drover.resources.MetricRules;
import dev.drover.v1.PrometheusQuery;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs instant queries against Prometheus's HTTP API. */
public final class PrometheusSource implements MetricSource {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int LARGEST_ANSWER = 8 << 20;
    private static final int MOST_SERIES = 4000;
    private static final int QUOTED_ERROR = 300;

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Supplier<HttpClient> http = Suppliers.memoize(
            () -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());

    @Override
    public Runnable poll(PrometheusQuery query, Consumer<Answer> onAnswer) {
        Future<?> polling = threads.submit(() -> pollForever(query, onAnswer));
        return () -> polling.cancel(true);
    }

    private Void pollForever(PrometheusQuery query, Consumer<Answer> onAnswer) throws InterruptedException {
        while (true) {
            try {
                Callable<Answer> ask = () -> ask(query);
                onAnswer.accept(threads.invokeAny(List.of(ask), TIMEOUT.toSeconds(), TimeUnit.SECONDS));
            } catch (TimeoutException _) {
                onAnswer.accept(new Failure(
                        "Prometheus at " + query.getUrl() + " did not answer within " + TIMEOUT.toSeconds() + " s",
                        false));
            } catch (ExecutionException e) {
                String why = e.getCause() instanceof IOException
                        ? " cannot be reached"
                        : " did not answer as Prometheus does";
                onAnswer.accept(new Failure("Prometheus at " + query.getUrl() + why, false));
            }
            Thread.sleep(Duration.ofSeconds(query.getIntervalSec()));
        }
    }

    private Answer ask(PrometheusQuery query) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(query.getUrl().replaceFirst("/$", "") + "/api/v1/query"))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("query=" + URLEncoder.encode(query.getQuery(), UTF_8)))
                .build();
        HttpResponse<String> response = http.get()
                .send(
                        request,
                        HttpResponse.BodyHandlers.limiting(HttpResponse.BodyHandlers.ofString(), LARGEST_ANSWER));
        return parse(JsonParser.parseString(response.body()).getAsJsonObject());
    }

    static Answer parse(JsonObject reply) {
        if (!reply.get("status").getAsString().equals("success")) {
            String error = Ascii.truncate(reply.get("error").getAsString(), QUOTED_ERROR, "...");
            return new Failure(
                    "Prometheus says: " + error,
                    reply.get("errorType").getAsString().equals("bad_data"));
        }
        JsonObject data = reply.getAsJsonObject("data");
        Map<Map<String, String>, String> texts = new HashMap<>();
        switch (data.get("resultType").getAsString()) {
            case "scalar" ->
                texts.put(Map.of(), data.getAsJsonArray("result").get(1).getAsString());
            case "vector" ->
                data.getAsJsonArray("result")
                        .forEach(series -> texts.put(
                                Map.copyOf(Maps.transformValues(
                                        series.getAsJsonObject()
                                                .getAsJsonObject("metric")
                                                .asMap(),
                                        JsonElement::getAsString)),
                                series.getAsJsonObject()
                                        .getAsJsonArray("value")
                                        .get(1)
                                        .getAsString()));
            default -> {
                return new Failure("the query must give an instant vector or a scalar", true);
            }
        }
        return values(texts, partial(reply));
    }

    /** Prometheus and Thanos succeed with warnings when a remote store does not answer. VictoriaMetrics has a flag for it. */
    private static String partial(JsonObject reply) {
        if (reply.get("warnings") instanceof JsonArray warnings && !warnings.isEmpty()) {
            return "Prometheus warns: " + Ascii.truncate(warnings.get(0).getAsString(), QUOTED_ERROR, "...");
        }
        return new JsonPrimitive(true).equals(reply.get("isPartial")) ? "the answer is marked as partial" : "";
    }

    private static Answer values(Map<Map<String, String>, String> texts, String partial) {
        if (texts.isEmpty() || texts.size() > MOST_SERIES) {
            return new Failure(
                    "the query gives " + texts.size() + " series, where 1 to " + MOST_SERIES + " are needed"
                            + (partial.isEmpty() ? "" : "; " + partial),
                    !texts.isEmpty());
        }
        Map<Map<String, String>, Double> values = new HashMap<>();
        for (Map.Entry<Map<String, String>, String> series : texts.entrySet()) {
            Double value = Doubles.tryParse(series.getValue());
            if (value == null || !MetricRules.isUsable(value)) {
                return new Failure(
                        "the query gives " + series.getValue() + ", which is not a finite number of 0 or more", false);
            }
            values.put(series.getKey(), value);
        }
        return new Values(values, partial);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
