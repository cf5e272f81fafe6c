package dev.drover.simulate;

import java.util.List;
import java.util.Locale;

/**
 * How the cost of all a plan's groups compares with another plan's. Without prices it goes by vCPU-hours.
 *
 * @param percent infinite if the other plan costs nothing
 */
public record CostChange(String plan, String baseline, double percent) {
    public static CostChange of(List<Replay> baseline, List<Replay> plan) {
        double before = baseline.stream().mapToDouble(Replay::expense).sum();
        double after = plan.stream().mapToDouble(Replay::expense).sum();
        return new CostChange(
                plan.getFirst().plan, baseline.getFirst().plan, after == before ? 0 : 100 * (after / before - 1));
    }

    public String describe() {
        return String.format(Locale.ROOT, "%s: the cost is %+.1f%% against %s", plan, percent, baseline);
    }
}
