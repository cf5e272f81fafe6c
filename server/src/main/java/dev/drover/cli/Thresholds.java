package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import dev.drover.resources.BadInput;
import dev.drover.simulate.CostChange;
import dev.drover.simulate.Replay;
import dev.drover.simulate.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that turn a simulation into a gate. */
final class Thresholds {
    private static final String HELP = "Exits 1 if a group has more. Of several plans, the first is not judged.";

    @Option(names = "--max-instance-hours", paramLabel = "N", description = HELP)
    private double hours = Double.MAX_VALUE;

    @Option(names = "--max-shortfall", paramLabel = "N", description = HELP)
    private double shortfall = Double.MAX_VALUE;

    @Option(names = "--max-overloaded-minutes", paramLabel = "N", description = HELP)
    private double overloaded = Double.MAX_VALUE;

    @Option(names = "--max-resizes", paramLabel = "N", description = HELP)
    private double resizes = Double.MAX_VALUE;

    @Option(names = "--max-cost", paramLabel = "N", description = HELP)
    private double cost = Double.MAX_VALUE;

    @Option(
            names = "--max-cost-increase",
            paramLabel = "PERCENT",
            description = "Exits 1 if a plan costs that much more than the first, or than what was recorded.")
    private @Nullable String costIncrease;

    /** @param hasBaseline whether there is a second plan, or a recording */
    void check(boolean hasBaseline) {
        if (costIncrease != null && !costIncrease.matches("-?\\d{1,9}(\\.\\d{1,9})?%|0|[1-9]\\d{0,8}(\\.\\d{1,9})?")) {
            throw new BadInput("Invalid --max-cost-increase '" + costIncrease + "'. Give a percentage, such as 5%.");
        }
        if (costIncrease != null && !hasBaseline) {
            throw new BadInput(
                    "--max-cost-increase needs something to compare with. Give the present plan first, and then the new one.");
        }
    }

    boolean limitsCost() {
        return cost != Double.MAX_VALUE;
    }

    List<String> exceededBy(List<Replay.Score> scores, List<CostChange> changes) {
        Map<String, Double> limits = Map.of(
                "instanceHours",
                hours,
                "shortfallInstanceMinutes",
                shortfall,
                "overloadedMinutes",
                overloaded,
                "resizes",
                resizes,
                "cost",
                cost);
        List<String> exceeded = new ArrayList<>();
        for (Replay.Score score : scores) {
            for (Report.Measure measure : Report.MEASURES) {
                double value = measure.of().applyAsDouble(score);
                double limit = requireNonNull(limits.get(measure.key()));
                if (!(value <= limit)) {
                    exceeded.add("%s: %s: %s is %s, above the limit of %s."
                            .formatted(score.plan(), score.address(), measure.key(), value, limit));
                }
            }
        }
        if (costIncrease != null) {
            String limit = costIncrease.replace("%", "");
            changes.stream()
                    .filter(change -> change.percent() > Double.parseDouble(limit) + 1e-6)
                    .forEach(change -> exceeded.add(change.describe() + ", above the limit of " + limit + "%."));
        }
        return exceeded;
    }
}
