package dev.drover.engine.sizing;

import dev.drover.engine.forecast.Forecaster;
import dev.drover.engine.group.Instances;
import dev.drover.state.Instance;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.ExpectedSize;
import dev.drover.v1.Vote;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleToIntFunction;

/** The vote of predictive mode. It stands beside the live CPU's, so it can only add instances. */
public final class Prediction {
    private static final long LONGEST_BOOT = Duration.ofHours(1).toMillis();

    /** The history has the precision of a float. */
    private static final double NOISE = 1e-6;

    private Prediction() {}

    /** The sizes that the next hours' load would need. */
    public static List<ExpectedSize> outlook(
            AutoscalingPolicy policy, Collection<Instance> instances, Forecaster forecaster) {
        double cpus = Instances.newestOnDuty(instances).map(Instances::cores).orElse(0.0);
        double each = policy.getCpuUtilization().getUtilizationTarget() * cpus;
        return each == 0
                ? List.of()
                : forecaster.outlook().entrySet().stream()
                        .map(load -> ExpectedSize.newBuilder()
                                .setTimestamp(
                                        Instant.ofEpochMilli(load.getKey()).toString())
                                .setSize(Ballots.needed(load.getValue() * (1 - NOISE), each))
                                .build())
                        .toList();
    }

    public static Vote vote(AutoscalingPolicy policy, GroupLoad load, Signals signals, Forecaster forecaster) {
        Optional<Signals.Cores> cores = signals.cores();
        forecaster.record(
                cores.isEmpty()
                        ? OptionalDouble.empty()
                        : OptionalDouble.of(cores.get().estimate()),
                load.emulated().isPresent());
        double target = policy.getCpuUtilization().getUtilizationTarget();
        Vote.Builder vote = Vote.newBuilder()
                .setSignal(Vote.Signal.PREDICTED_CPU)
                .setSize(0)
                .setTarget(target);
        Instance newest = Instances.newestOnDuty(signals.serving()).orElse(null);
        if (newest == null) {
            return vote.setName("(no instance runs)").build();
        }
        // An instance is of no use until it runs, so a start that takes longer than initialization sets the lead.
        long boot = Math.min(newest.getRunningSince() - newest.getLaunchedAt(), LONGEST_BOOT);
        Duration lead = Duration.ofMillis(Math.max(boot, policy.getCoolDownPeriodSec() * 1000L));
        double cpus = Instances.cores(newest);
        double trusted = cores.filter(each -> each.estimate() > 0)
                .map(each -> each.settled() / each.estimate())
                .orElse(1.0);
        DoubleToIntFunction size = expected -> Ballots.needed(expected * trusted * (1 - NOISE), target * cpus);
        forecaster
                .expect(lead, size, target * cpus)
                .ifPresent(expected -> vote.setValue(expected / cpus / Math.max(1, load.targetSize()))
                        .setSize(size.applyAsInt(expected)));
        return vote.setName(
                        switch (forecaster.state().getMethod()) {
                            case WEEKLY_STEP, WEEKLY_LEVEL -> "(weekly cycle)";
                            case DAILY_STEP, DAILY_LEVEL -> "(daily cycle)";
                            default -> "(no cycle found yet)";
                        })
                .build();
    }
}
