package dev.drover.simulate;

import com.google.common.collect.ImmutableMap;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Serving;
import dev.drover.engine.sizing.Sizer;
import dev.drover.plan.PlannedResource;
import dev.drover.resources.GroupRules;
import dev.drover.state.Instance;
import dev.drover.trace.Trace;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SizeChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** One group's course through a run, and its score. Times are milliseconds since 1970. */
public final class Replay {
    public record Score(
            String plan,
            String group,
            String address,
            String machineType,
            double instanceHours,
            double shortfallInstanceMinutes,
            double overloadedMinutes,
            int resizes,
            double cost) {}

    /** What holds from a time until the next step's. */
    record Step(long time, double load, int serving, Map<String, Integer> zones) {}

    /** The name of the row that shows what really ran. */
    public static final String RECORDED = "recorded";

    private static final double MINUTE = 60_000;
    private static final double ROUNDING = 1e-9;

    final List<Step> steps = new ArrayList<>();
    final List<SizeChange> resizes = new ArrayList<>();
    final String plan;
    final String name;
    final AutoscalingPolicy policy;
    final Yardstick.Terms terms;
    private final Workload workload;
    private final InstanceGroupManager group;

    private final String address;
    private final Serving definition;
    private final Scenario scenario;
    private final long scoredFrom;
    private final UnaryOperator<String> redact;
    private final Map<String, Integer> servingByZone = new TreeMap<>();
    private long time;
    private double load;

    // A recorded size may be a mean, and so no whole number.
    private double serving;
    private double running;
    private int resizeCount;
    private double instanceMillis;
    private double shortfallMillis;
    private double overloadedMillis;

    Replay(
            String plan,
            String address,
            InstanceGroupManager group,
            AutoscalingPolicy policy,
            Workload workload,
            Yardstick.Terms terms,
            Scenario scenario,
            UnaryOperator<String> redact) {
        this.plan = plan;
        this.address = address;
        name = redact.apply(group.getName());
        // A simulated zone always answers.
        definition = new Serving(GroupRules.autohealing(group).isPresent(), Set.of());
        this.policy = policy;
        this.workload = workload;
        this.terms = terms;
        this.group = group;
        this.scenario = scenario;
        this.redact = redact;
        time = scenario.from().toEpochMilli();
        scoredFrom = scenario.scoredFrom().toEpochMilli();
    }

    /** Books the time that has passed. Call it before anything changes. */
    void advanceTo(long now) {
        if (now == time) {
            return;
        }
        if (scenario.keepsDetail()
                && (steps.isEmpty()
                        || steps.getLast().load() != load
                        || !steps.getLast().zones().equals(servingByZone))) {
            steps.add(new Step(time, load, (int) Math.round(serving), ImmutableMap.copyOf(servingByZone)));
        }
        double scored = Math.max(0, now - Math.max(time, scoredFrom));
        instanceMillis += scored * running;
        shortfallMillis += scored * shortfall(load, serving);
        overloadedMillis += load > serving * terms.capacity() * scenario.overloadAt() * (1 + ROUNDING) ? scored : 0;
        time = now;
    }

    double shortfall(double atLoad, double withServing) {
        return Math.max(0, Sizer.needed(atLoad, terms.atTarget()) - withServing);
    }

    /** Scores the sizes that the group really had, on the same terms. */
    Replay recorded(Trace loads, Trace sizes) {
        Replay recorded = new Replay(
                RECORDED, address, group, AutoscalingPolicy.getDefaultInstance(), workload, terms, scenario, redact);
        long end = scenario.to().toEpochMilli();
        for (long now = recorded.time; now < end; ) {
            double size = sizes.value(sizes.rowAt(now));
            boolean changed = recorded.servingByZone.put(RECORDED, (int) Math.round(size)) != null
                    && Math.round(size) != Math.round(recorded.serving);
            recorded.resizeCount += changed && now >= scoredFrom ? 1 : 0;
            recorded.load = loads.value(loads.rowAt(now));
            recorded.serving = size;
            recorded.running = size;
            now = Math.min(end, Math.min(loads.nextTime(now), sizes.nextTime(now)));
            recorded.advanceTo(now);
        }
        return recorded;
    }

    SetLoadRequest setLoad(double newLoad) {
        load = newLoad;
        return workload.request().apply(newLoad, (int) serving);
    }

    /** @param sign 1 as a state of an instance begins, and -1 as it ends */
    void count(Instance instance, int sign) {
        if (definition.isServing(instance)) {
            serving += sign;
            if (scenario.keepsDetail()) {
                servingByZone.merge(instance.getZone(), sign, Integer::sum);
            }
        }
        if (Instances.isRunning(instance)
                || Instances.isDraining(instance)
                || instance.getPhase() == Instance.Phase.STARTING) {
            running += sign;
        }
    }

    void record(SizeChange change) {
        if (change.getOldSize() != change.getNewSize()) {
            resizeCount += time >= scoredFrom ? 1 : 0;
            if (scenario.keepsDetail()) {
                resizes.add(change);
            }
        }
    }

    String redact(String text) {
        return redact.apply(text).replaceAll("(" + PlannedResource.HIDDEN_NAME + "\\d+) asks for \\d+", "$1");
    }

    /** In proportion to its cost, even if no price is known. */
    double expense() {
        return instanceMillis * terms.weight();
    }

    public Score score() {
        double hours = instanceMillis / MINUTE / 60;
        return new Score(
                plan,
                name,
                address,
                terms.machineType(),
                rounded(hours),
                rounded(shortfallMillis / MINUTE),
                rounded(overloadedMillis / MINUTE),
                resizeCount,
                rounded(hours * terms.pricePerHour()));
    }

    private static double rounded(double number) {
        return Math.round(number * 1000) / 1000.0;
    }
}
