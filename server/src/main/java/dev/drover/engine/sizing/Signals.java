package dev.drover.engine.sizing;

import static java.util.stream.Collectors.groupingBy;

import dev.drover.engine.Wake;
import dev.drover.engine.group.Instances;
import dev.drover.resources.MetricFilter;
import dev.drover.resources.MetricRules;
import dev.drover.state.Instance;
import dev.drover.state.Sample;
import dev.drover.state.Series;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.StatusDetail;
import dev.drover.v1.Vote;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The votes of a policy's measured signals: CPU, load balancing and custom metrics. */
public final class Signals {
    private final AutoscalingPolicy policy;
    private final GroupLoad load;
    private final Wake wake;
    private final Ballots ballots;
    private final List<Instance> serving;

    public Signals(AutoscalingPolicy policy, GroupLoad load, Wake wake) {
        this.policy = policy;
        this.load = load;
        this.wake = wake;
        ballots = new Ballots(load.targetSize());
        serving = load.instances().stream().filter(Instances::isServing).toList();
    }

    public List<Vote> votes() {
        List<Vote> votes = new ArrayList<>();
        if (policy.hasCpuUtilization()) {
            votes.add(cpu(policy.getCpuUtilization().getUtilizationTarget())
                    .setSignal(Vote.Signal.CPU)
                    .build());
        }
        if (policy.hasLoadBalancingUtilization()) {
            votes.add(balancer().setSignal(Vote.Signal.LOAD_BALANCING).build());
        }
        policy.getCustomMetricUtilizationsList()
                .forEach(metric -> votes.add(custom(metric)
                        .setSignal(Vote.Signal.METRIC)
                        .setName(metric.getMetric())
                        .build()));
        return votes;
    }

    private Vote.Builder cpu(double target) {
        ToDoubleFunction<Instance> perCore =
                instance -> 1.0 / instance.getClaim().getCpus();
        List<Ballots.Share> shares = load.emulated()
                .map(emulated -> spread(emulated.getCpu(), perCore))
                .orElseGet(() -> measured(series(MetricRules.CPU), CustomMetric.Type.GAUGE, perCore));
        return ballots.perInstance(shares, target)
                .orElseGet(() -> serving.isEmpty()
                        ? ballots.missing()
                        : ballots.missing(
                                StatusDetail.Type.MISSING_CPU_DATA_POINTS,
                                "No instance's CPU has been measured in the last 2 minutes."));
    }

    private Vote.Builder balancer() {
        if (load.backends().size() != 1) {
            return load.backends().isEmpty()
                    ? ballots.missing(
                            StatusDetail.Type.BACKEND_SERVICE_DOES_NOT_EXIST,
                            "The group is in no backend service. Add it to one.")
                    : ballots.missing(
                            StatusDetail.Type.MORE_THAN_ONE_BACKEND_SERVICE,
                            "The group is in several backend services. Leave it in one.");
        }
        Backend backend = load.backends().getFirst();
        StatusDetail.Type noData = StatusDetail.Type.MISSING_LOAD_BALANCING_DATA_POINTS;
        double share = backend.getCapacityScaler()
                * policy.getLoadBalancingUtilization().getUtilizationTarget();
        if (share == 0) {
            return ballots.missing(noData, "The backend's capacity_scaler is 0, so it gets no traffic.");
        }
        if (backend.getBalancingMode() == Backend.Mode.UTILIZATION) {
            return cpu(backend.getMaxUtilization() * share);
        }
        if (backend.hasMaxRate()) {
            return ballots.missing(
                    StatusDetail.Type.UNSUPPORTED_MAX_RATE_LOAD_BALANCING_CONFIGURATION,
                    "A whole group's max_rate cannot drive autoscaling. Use max_rate_per_instance.");
        }
        List<Series> series = series(MetricRules.REQUEST_RATE);
        OptionalDouble rate = held(MetricRules.REQUEST_RATE)
                .map(sample -> OptionalDouble.of(sample.getValue()))
                .orElseGet(() -> series.isEmpty() && load.emulated().isPresent()
                        ? OptionalDouble.of(0)
                        : sum(series, each -> Samples.latest(each, wake)));
        if (rate.isEmpty()) {
            return ballots.missing(
                    noData,
                    fault(series)
                            .map(StatusDetail::getMessage)
                            .orElse("The metric " + MetricRules.REQUEST_RATE
                                    + " has had no sample in the last 2 minutes."));
        }
        double target = backend.getMaxRatePerInstance() * share;
        Vote.Builder vote = Vote.newBuilder()
                .setSize(Ballots.needed(rate.getAsDouble(), target))
                .setValue(rate.getAsDouble() / Math.max(1, serving.size()))
                .setTarget(target);
        if (rate.getAsDouble() == 0) {
            vote.getProblemBuilder().setType(noData).setMessage("The load balancer reports no traffic.");
        }
        return ballots.keepingOne(vote);
    }

    private Vote.Builder custom(CustomMetric metric) {
        MetricFilter filter = MetricFilter.of(metric);
        boolean perInstance = filter.isPerInstance(metric);
        List<Series> all = series(metric.getMetric());
        List<Series> matching = all.stream()
                .filter(each -> filter.matches(each.getLabelsMap())
                        && !(perInstance && each.getInstance().isEmpty()))
                .toList();
        Optional<Sample> held = held(metric.getMetric());
        Optional<Vote.Builder> vote;
        if (perInstance) {
            List<Ballots.Share> shares = held.map(sample -> spread(sample.getValue(), _ -> 1))
                    .orElseGet(() -> measured(matching, metric.getUtilizationTargetType(), _ -> 1));
            vote = ballots.perInstance(shares, metric.getUtilizationTarget());
        } else {
            vote = metric.hasSingleInstanceAssignment()
                    ? assigned(metric, matching, held)
                    : perGroup(metric, matching, held);
        }
        return vote.orElseGet(() ->
                perInstance && serving.isEmpty() ? ballots.missing() : whyMissing(metric.getMetric(), all, matching));
    }

    /** By the latest value, since work that is waiting should not wait for an average. */
    private Optional<Vote.Builder> assigned(CustomMetric metric, List<Series> series, Optional<Sample> held) {
        double each = metric.getSingleInstanceAssignment();
        return held
                .map(sample -> OptionalDouble.of(sample.getValue()))
                .orElseGet(() -> sum(series, one -> Samples.latest(one, wake)))
                .stream()
                .mapToObj(value -> Vote.newBuilder()
                        .setSize(Ballots.needed(value, each))
                        .setValue(value)
                        .setTarget(each))
                .findFirst();
    }

    /** Each sample is weighed by the instances that ran when it was taken, or the same samples would grow the group again and again. */
    private Optional<Vote.Builder> perGroup(CustomMetric metric, List<Series> series, Optional<Sample> held) {
        Function<ToDoubleFunction<Sample>, OptionalDouble> total = weight -> held.map(
                        sample -> OptionalDouble.of(sample.getValue() * weight.applyAsDouble(sample)))
                .orElseGet(() ->
                        sum(series, each -> Samples.read(each, metric.getUtilizationTargetType(), 0, weight, wake)));
        return total.apply(_ -> 1).stream()
                .mapToObj(value -> {
                    Vote.Builder vote = ballots.twoSided(
                            total.apply(Sample::getInitialized).orElseThrow(),
                            total.apply(Sample::getRunning).orElseThrow(),
                            metric.getUtilizationTarget());
                    // Samples from before the instances ran say nothing about how many are too many.
                    int least = value >= metric.getUtilizationTarget() ? load.targetSize() : 0;
                    return vote.setSize(Math.max(vote.getSize(), Math.max(least, value > 0 ? 1 : 0)))
                            .setValue(value);
                })
                .findFirst();
    }

    private Vote.Builder whyMissing(String metric, List<Series> all, List<Series> matching) {
        Optional<StatusDetail> fault = fault(all);
        if (fault.isPresent()) {
            return ballots.missing(fault.get().getType(), fault.get().getMessage());
        }
        if (all.isEmpty()) {
            return ballots.missing(
                    StatusDetail.Type.MISSING_CUSTOM_METRIC_DATA_POINTS,
                    "The metric " + metric + " has had no sample in the last 10 minutes.");
        }
        return matching.isEmpty()
                ? ballots.missing(
                        StatusDetail.Type.CUSTOM_METRIC_INVALID,
                        "No series of " + metric
                                + " has the labels that the filter asks for, and an instance if the metric is per-instance.")
                : ballots.missing(
                        StatusDetail.Type.CUSTOM_METRIC_DATA_POINTS_TOO_SPARSE,
                        "The metric " + metric + " has too few recent samples. Send one at least every 60 s.");
    }

    private static Optional<StatusDetail> fault(List<Series> series) {
        return series.stream().filter(Series::hasFault).map(Series::getFault).findFirst();
    }

    private List<Series> series(String metric) {
        return load.series().stream()
                .filter(series -> series.getMetric().equals(metric))
                .toList();
    }

    private Optional<Sample> held(String metric) {
        return load.emulated().map(emulated -> emulated.getMetricsMap().get(metric));
    }

    /** Empty unless every series has a value: part of a sum would pass for a fall in load. */
    private static OptionalDouble sum(List<Series> series, Function<Series, OptionalDouble> read) {
        List<OptionalDouble> values = series.stream().map(read).toList();
        return values.isEmpty() || values.stream().anyMatch(OptionalDouble::isEmpty)
                ? OptionalDouble.empty()
                : OptionalDouble.of(
                        values.stream().mapToDouble(OptionalDouble::getAsDouble).sum());
    }

    private long initializedAt(Instance instance) {
        return instance.getRunningSince() + policy.getCoolDownPeriodSec() * 1000L;
    }

    private List<Ballots.Share> spread(double total, ToDoubleFunction<Instance> scale) {
        return serving.stream()
                .map(instance -> {
                    OptionalDouble value = OptionalDouble.of(total / serving.size() * scale.applyAsDouble(instance));
                    return new Ballots.Share(
                            value, wake.reached(initializedAt(instance)) ? value : OptionalDouble.empty());
                })
                .toList();
    }

    /** Samples from an instance's initialization never count toward scale-out, not even after it. */
    private List<Ballots.Share> measured(
            List<Series> series, CustomMetric.Type type, ToDoubleFunction<Instance> scale) {
        Map<String, List<Series>> byInstance = series.stream().collect(groupingBy(Series::getInstance));
        return serving.stream()
                .map(instance -> {
                    List<Series> own = byInstance.getOrDefault(instance.getName(), List.of());
                    double weight = scale.applyAsDouble(instance);
                    return new Ballots.Share(
                            sum(own, each -> Samples.read(each, type, instance.getLaunchedAt(), _ -> weight, wake)),
                            sum(own, each -> Samples.read(each, type, initializedAt(instance), _ -> weight, wake)));
                })
                .toList();
    }
}
