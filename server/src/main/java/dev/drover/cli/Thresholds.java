package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import dev.drover.simulate.Replay;
import dev.drover.simulate.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that turn a simulation into a gate. */
final class Thresholds {
    private static final String HELP = "Exits 1 if any group has more.";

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

    boolean limitsCost() {
        return cost != Double.MAX_VALUE;
    }

    List<String> exceededBy(List<Replay.Score> scores) {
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
        return exceeded;
    }
}
