package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;

import dev.drover.resources.AutoscalerRules;
import dev.drover.v1.Explanation;
import dev.drover.v1.SetLoadRequest;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "load", description = "An emulator's load.")
final class LoadCommand {
    @Command(
            name = "set",
            description = "Sets a group's load, which then holds, and returns once the effects are reconciled.")
    void set(
            @Parameters(paramLabel = "GROUP") String group,
            @Option(names = "--cpu", paramLabel = "CORES", description = "Spread over the serving instances.") @Nullable
                    Double cpu,
            @Option(
                            names = "--metric",
                            paramLabel = "NAME=VALUE",
                            description = "A per-instance metric's total, or a per-group metric's value.")
                    @Nullable
                    Map<String, Double> metrics,
            @Option(
                            names = "--outage",
                            negatable = true,
                            description = "Makes every measured signal lose its data, or ends that.")
                    @Nullable
                    Boolean outage,
            @Mixin Remote remote,
            @Mixin Output output) {
        if (cpu == null && metrics == null && outage == null) {
            throw new CommandFailure("Give --cpu CORES, --metric NAME=VALUE or --outage.");
        }
        remote.callEmulator(server -> {
            SetLoadRequest.Builder request = SetLoadRequest.newBuilder()
                    .setPath(remote.groupPath(server, group))
                    .putAllMetrics(requireNonNullElse(metrics, Map.of()));
            Optional.ofNullable(cpu).ifPresent(request::setCpu);
            Optional.ofNullable(outage).ifPresent(request::setOutage);
            var _ = server.emulator().setLoad(request.build());
            Explanation after = server.explainGroup(request.getPath());
            output.result(
                    after.getGroup(),
                    "The target size is " + after.getGroup().getStatus().getTargetSize() + ".");
            request.getMetricsMap().keySet().stream()
                    .filter(metric ->
                            !AutoscalerRules.reads(after.getAutoscaler().getAutoscalingPolicy(), metric))
                    .forEach(metric -> output.remark("No signal of this group reads the metric " + metric + "."));
        });
    }
}
