package dev.drover.cli;

import com.google.common.base.Ascii;
import dev.drover.resources.ScheduleEdits;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "autoscalers",
        aliases = "autoscaler",
        description = "A group's autoscaler.",
        footer = "%nExample: drover autoscalers mode web only-scale-out")
final class AutoscalersCommand {
    private static final Map<String, AutoscalingPolicy.Mode> MODES = Map.of(
            "on",
            AutoscalingPolicy.Mode.ON,
            "off",
            AutoscalingPolicy.Mode.OFF,
            "only-scale-out",
            AutoscalingPolicy.Mode.ONLY_SCALE_OUT);

    @Command(name = "mode", description = "Shows its mode, or sets it.")
    void mode(
            @Mixin GroupArgument group,
            @Parameters(index = "1", arity = "0..1", paramLabel = "MODE", description = "on, off or only-scale-out.")
                    @Nullable
                    String word,
            @Mixin Output output) {
        Consumer<Autoscaler> show = autoscaler -> output.result(
                autoscaler,
                "The mode is " + autoscaler.getAutoscalingPolicy().getMode() + ", and the recommended size "
                        + autoscaler.getRecommendedSize() + ".");
        if (word == null) {
            group.explain((_, explanation) -> show.accept(GroupArgument.autoscaler(explanation)));
            return;
        }
        AutoscalingPolicy.Mode mode = MODES.get(Ascii.toLowerCase(word).replace('_', '-'));
        if (mode == null) {
            throw new CommandFailure(
                    CommandLine.ExitCode.USAGE, "There is no mode '" + word + "'. Write on, off or only-scale-out.");
        }
        group.editAutoscaler(autoscaler -> ScheduleEdits.edited(autoscaler, policy -> policy.setMode(mode)), show);
    }
}
