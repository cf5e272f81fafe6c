package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A real Prometheus in a sandbox, which scrapes and evaluates every second. */
final class Prometheus {
    final String url = "http://127.0.0.1:" + Ports.free();

    /** @param config all but its {@code global} section */
    Prometheus(Sandbox sandbox, String config) throws IOException {
        Path folder = Files.createTempDirectory(sandbox.home, "prometheus");
        Path file = Files.writeString(
                folder.resolve("config.yml"), "global: { scrape_interval: 1s, evaluation_interval: 1s }\n" + config);
        sandbox.startUntil(
                "ready to receive web requests",
                List.of(
                        Programs.require("prometheus").toString(),
                        "--config.file=" + file,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + url.replace("http://", "")));
    }

    /** Each alert that has been pending or firing in the last ten minutes, as its name and its group or zone. */
    Set<String> alerts(String states) throws IOException, InterruptedException {
        String query = URLEncoder.encode("max_over_time(ALERTS{alertstate=~\"" + states + "\"}[10m])", UTF_8);
        return JsonParser.parseString(
                        Api.fetch(url + "/api/v1/query?query=" + query).body())
                .getAsJsonObject()
                .getAsJsonObject("data")
                .getAsJsonArray("result")
                .asList()
                .stream()
                .map(series -> series.getAsJsonObject().getAsJsonObject("metric"))
                .map(labels -> Stream.of("alertname", "group", "zone")
                        .filter(labels::has)
                        .map(name -> labels.get(name).getAsString())
                        .collect(joining(" ")))
                .collect(toSet());
    }
}
