package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.WriteMetricResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "metrics", description = "Custom metrics.")
final class MetricsCommand {
    @Command(name = "write", description = "Pushes one sample. It counts for 2 minutes.")
    void write(
            @Parameters(paramLabel = "GROUP") String group,
            @Parameters(paramLabel = "METRIC") String metric,
            @Parameters(paramLabel = "VALUE") double value,
            @Option(
                            names = "--instance",
                            paramLabel = "NAME",
                            defaultValue = "",
                            description = "For a per-instance metric.")
                    String instance,
            @Option(names = "--label", paramLabel = "NAME=VALUE", description = "For a filter to match.") @Nullable
                    Map<String, String> labels,
            @Mixin Remote remote,
            @Mixin Output output) {
        remote.call(server -> {
            WriteMetricResponse response = server.scaling()
                    .writeMetric(WriteMetricRequest.newBuilder()
                            .setPath(remote.groupPath(server, group))
                            .setMetric(metric)
                            .setValue(value)
                            .setInstance(instance)
                            .putAllLabels(requireNonNullElse(labels, Map.of()))
                            .build());
            output.result(response, ("Written. " + response.getWarning()).strip());
        });
    }
}
