package dev.drover.simulate;

import com.google.common.collect.Iterables;
import dev.drover.resources.BackendServiceRules;
import dev.drover.resources.BadInput;
import dev.drover.resources.MetricFilter;
import dev.drover.resources.MetricRules;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.SetLoadRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BiFunction;

/**
 * How a trace's load reaches one group, and what it needs of it.
 *
 * @param atTarget the load that one instance should carry
 * @param capacity the most that it can
 * @param request the load as the emulator takes it, given how many instances serve
 */
record Workload(double atTarget, double capacity, BiFunction<Double, Integer, SetLoadRequest> request) {
    private static final String CPU = "cpu";
    private static final String REQUESTS = "requests";

    /** @param backend the group's entry in its backend service, or an empty one */
    static Workload of(
            String group,
            AutoscalingPolicy policy,
            Backend backend,
            int cores,
            OptionalDouble capacity,
            Scenario scenario) {
        List<String> signals = new ArrayList<>();
        if (policy.hasCpuUtilization()) {
            signals.add(CPU);
        }
        if (policy.hasLoadBalancingUtilization()) {
            signals.add(REQUESTS);
        }
        policy.getCustomMetricUtilizationsList().forEach(metric -> signals.add(metric.getMetric()));
        String signal = scenario.signal().isEmpty() ? Iterables.getFirst(signals, "") : scenario.signal();
        if (!signals.isEmpty() && !signals.contains(signal)) {
            throw new BadInput("Invalid --signal '" + signal + "'. The group has " + String.join(", ", signals)
                    + ". Give one of those, or choose groups with --group.");
        }
        // The other metrics are quiet, since a missing one would keep the group from shrinking.
        SetLoadRequest.Builder quiet =
                SetLoadRequest.newBuilder().setPath(group).setCpu(0);
        policy.getCustomMetricUtilizationsList().forEach(metric -> quiet.putMetrics(metric.getMetric(), 0));
        SetLoadRequest idle = quiet.build();
        if (scenario.trace().isEmpty()) {
            return new Workload(1, 1, (_, _) -> idle);
        }
        if (signals.isEmpty()) {
            return new Workload(required(capacity), required(capacity), (_, _) -> idle);
        }
        if (signal.equals(CPU)) {
            return ofCpu(policy.getCpuUtilization().getUtilizationTarget(), cores, idle, capacity);
        }
        if (scenario.recordedSize().isPresent()
                && !(signal.equals(REQUESTS) && backend.getBalancingMode() == Backend.Mode.UTILIZATION)) {
            throw new BadInput("--utilization is CPU, but the group scales on " + signal
                    + ". Give --trace with that signal's load instead.");
        }
        if (signal.equals(REQUESTS)) {
            return ofBalancer(policy, backend, cores, idle, capacity);
        }
        CustomMetric metric = policy.getCustomMetricUtilizationsList().stream()
                .filter(each -> each.getMetric().equals(signal))
                .findFirst()
                .orElseThrow();
        double target = Math.max(metric.getUtilizationTarget(), metric.getSingleInstanceAssignment());
        boolean isMean =
                metric.hasUtilizationTarget() && !MetricFilter.of(metric).isPerInstance(metric);
        return new Workload(
                target,
                capacity.orElse(target),
                (load, serving) -> idle.toBuilder()
                        .putMetrics(signal, isMean ? load / Math.max(1, serving) : load)
                        .build());
    }

    private static Workload ofBalancer(
            AutoscalingPolicy policy, Backend backend, int cores, SetLoadRequest idle, OptionalDouble capacity) {
        double share = BackendServiceRules.targetShare(policy, backend);
        if (backend.getBalancingMode() == Backend.Mode.UTILIZATION && share > 0) {
            return ofCpu(share * BackendServiceRules.maxUtilization(backend), cores, idle, capacity);
        }
        double rate = backend.getMaxRatePerInstance();
        if (rate * share == 0) {
            throw new BadInput(
                    "The group scales on its load balancer, but the file has no backend service that gives its instances a capacity. Use a file that has one, or another --signal.");
        }
        return new Workload(
                share * rate,
                capacity.orElse(rate),
                (load, _) -> idle.toBuilder()
                        .putMetrics(MetricRules.REQUEST_RATE, load)
                        .build());
    }

    private static Workload ofCpu(double target, int cores, SetLoadRequest idle, OptionalDouble given) {
        double capacity = required(given);
        return new Workload(
                capacity * target,
                capacity,
                (load, _) -> idle.toBuilder().setCpu(load / capacity * cores).build());
    }

    private static double required(OptionalDouble capacity) {
        return capacity.orElseThrow(() -> new BadInput(
                "Add --instance-capacity N: how much of the trace's load one instance serves when it is fully used."));
    }
}
