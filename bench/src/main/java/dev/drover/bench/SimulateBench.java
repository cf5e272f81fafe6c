package dev.drover.bench;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.drover.trace.Trace;
import dev.drover.trace.TraceFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The whole of {@code drover simulate}, on the trace that {@code TRACE} names or else a made-up one of 215 days. */
final class SimulateBench {
    private static final String STATE = """
        {"format_version": "1.0", "values": {"root_module": {"resources": [
          {"address": "drover_compute_region_instance_group_manager.g", "mode": "managed",
           "values": {"name": "g", "version": [{"instance_template": "t"}]}},
          {"address": "drover_compute_region_autoscaler.a", "mode": "managed",
           "values": {"name": "a", "target": "g", "autoscaling_policy": [{"min_replicas": 1, "max_replicas": 999,
             "cooldown_period": 600, "cpu_utilization": [{"target": 0.8, "predictive_method": "%s"}]}]}}]}}}""";

    private SimulateBench() {}

    static void run(Workbench bench) throws Exception {
        Map<String, String> settings = System.getenv();
        Path file = settings.containsKey("TRACE")
                ? Path.of(settings.get("TRACE"))
                : Files.writeString(
                        bench.home.resolve("load.csv"), bench.run("examples/simulation/make-load.sh", "215"));
        List<String> options = List.of(
                "--instance-capacity=" + settings.getOrDefault("CAPACITY", "100"),
                "--warm-up=" + settings.getOrDefault("WARM_UP", "21d"),
                "--boot=10m",
                "--format=json");
        for (String method : List.of("NONE", "OPTIMIZE_AVAILABILITY")) {
            System.out.println(method + ": " + time(bench, method, file, options, 3));
        }
        // A heap that the longer run's steps would not fit in.
        bench.environment.put("DROVER_JAVA_OPTIONS", "-Xmx96m");
        System.out.println("NONE, ten times as long, in a 96 MiB heap: "
                + time(bench, "NONE", repeated(file, bench.home.resolve("long.csv")), options, 1));
    }

    private static Path repeated(Path file, Path to) throws IOException {
        Trace trace = Trace.read(file, TraceFormat.PLAIN);
        int rows = trace.size() - 1;
        long length = trace.time(rows) - trace.time(0);
        return Files.write(
                to,
                IntStream.range(0, 10 * rows)
                        .mapToObj(i -> Instant.ofEpochMilli(trace.time(i % rows) + i / rows * length) + ","
                                + trace.value(i % rows))
                        .toList());
    }

    private static String time(Workbench bench, String method, Path trace, List<String> options, int runs)
            throws Exception {
        Path state = Files.writeString(bench.home.resolve("state.json"), STATE.formatted(method));
        String[] command = Stream.concat(
                        Stream.of("bin/drover", "simulate", state.toString(), "--trace=" + trace), options.stream())
                .toArray(String[]::new);
        List<String> outputs = new ArrayList<>();
        List<Double> times = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            times.add(Bench.seconds(() -> outputs.add(bench.run(command))));
        }
        JsonObject score = JsonParser.parseString(
                        outputs.getLast().substring(outputs.getLast().indexOf("[\n")))
                .getAsJsonArray()
                .get(0)
                .getAsJsonObject();
        return "%.2f s; %s instance-hours, shortfall %s"
                .formatted(Bench.median(times), score.get("instanceHours"), score.get("shortfallInstanceMinutes"));
    }
}
