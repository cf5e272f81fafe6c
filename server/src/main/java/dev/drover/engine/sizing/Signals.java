package dev.drover.engine.sizing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import dev.drover.engine.Wake;
import dev.drover.engine.group.Instances;
import dev.drover.resources.BackendServiceRules;
import dev.drover.resources.MetricFilter;
import dev.drover.resources.MetricRules;
import dev.drover.resources.Numbers;
import dev.drover.state.EmulatedLoad;
import dev.drover.state.Instance;
import dev.drover.state.Sample;
import dev.drover.state.Series;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.StatusDetail;
import dev.drover.v1.Vote;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The votes of a policy's measured signals: CPU, load balancing and custom metrics. */
public final class Signals {
    private static final int NAMED_SERIES = 5;

    private final AutoscalingPolicy policy;
    private final GroupLoad load;
    private final Wake wake;
    private final Ballots ballots;
    private final Shares shares;

    public Signals(AutoscalingPolicy policy, GroupLoad load, Wake wake) {
        this.policy = policy;
        this.load = load;
        this.wake = wake;
        ballots = new Ballots(load.targetSize());
        shares = new Shares(load, policy.getCoolDownPeriodSec(), wake);
    }

    public List<Vote> votes() {
        List<Vote> votes = new ArrayList<>();
        if (policy.hasCpuUtilization()) {
            votes.add(unlessOutage(
                            StatusDetail.Type.MISSING_CPU_DATA_POINTS,
                            () -> cpu(policy.getCpuUtilization().getUtilizationTarget()))
                    .setSignal(Vote.Signal.CPU)
                    .build());
        }
        if (policy.hasLoadBalancingUtilization()) {
            votes.add(unlessOutage(StatusDetail.Type.MISSING_LOAD_BALANCING_DATA_POINTS, this::balancer)
                    .setSignal(Vote.Signal.LOAD_BALANCING)
                    .build());
        }
        policy.getCustomMetricUtilizationsList()
                .forEach(metric -> votes.add(unlessOutage(
                                StatusDetail.Type.MISSING_CUSTOM_METRIC_DATA_POINTS,
                                () -> unlessPartial(metric.getMetric(), custom(metric)))
                        .setSignal(Vote.Signal.METRIC)
                        .setName(metric.getMetric())
                        .build()));
        votes.replaceAll(this::notingOutOfService);
        return votes;
    }

    private Vote notingOutOfService(Vote vote) {
        return shares.outOfService() == 0 || vote.getMissingData()
                ? vote
                : vote.toBuilder()
                        .setOutOfService(Math.min(shares.outOfService(), vote.getSize()))
                        .build();
    }

    private Vote.Builder unlessOutage(StatusDetail.Type type, Supplier<Vote.Builder> vote) {
        return load.emulated().filter(EmulatedLoad::getOutage).isPresent()
                ? ballots.missing(type, "An outage of the metrics is being emulated.")
                : vote.get();
    }

    /**
     * The whole group's CPU.
     *
     * @param estimate with each initializing instance counted for no more than the others' mean
     * @param settled without those, whose start-up must not call for yet more instances
     */
    record Cores(double estimate, double settled) {}

    List<Instance> serving() {
        return shares.serving;
    }

    Optional<Cores> cores() {
        if (load.emulated().isPresent()) {
            EmulatedLoad emulated = load.emulated().get();
            return emulated.getOutage()
                    ? Optional.empty()
                    : Optional.of(new Cores(emulated.getCpu(), emulated.getCpu()));
        }
        List<Ballots.Share> used = shares.measured(series(MetricRules.CPU), CustomMetric.Type.GAUGE, _ -> 1);
        DoubleSummaryStatistics settled =
                used.stream().flatMapToDouble(share -> share.settled().stream()).summaryStatistics();
        double estimate = used.stream()
                .mapToDouble(share -> share.settled()
                        .orElse(Math.min(settled.getAverage(), share.value().orElse(0))))
                .sum();
        return settled.getCount() == 0 ? Optional.empty() : Optional.of(new Cores(estimate, settled.getSum()));
    }

    private Vote.Builder cpu(double target) {
        ToDoubleFunction<Instance> perCore = instance -> 1.0 / Instances.cores(instance);
        List<Ballots.Share> used = load.emulated().isPresent()
                ? shares.spread(load.emulated().get().getCpu(), perCore)
                : shares.measured(series(MetricRules.CPU), CustomMetric.Type.GAUGE, perCore);
        return ballots.perInstance(used, target)
                .orElseGet(() -> used.isEmpty()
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
        double share = BackendServiceRules.targetShare(policy, backend);
        if (share == 0) {
            return ballots.missing(noData, "The backend's capacity_scaler is 0, so it gets no traffic.");
        }
        if (backend.getBalancingMode() == Backend.Mode.UTILIZATION) {
            return cpu(BackendServiceRules.maxUtilization(backend) * share);
        }
        if (!backend.hasMaxRatePerInstance()) {
            return ballots.missing(
                    StatusDetail.Type.UNSUPPORTED_MAX_RATE_LOAD_BALANCING_CONFIGURATION,
                    "A whole group's max_rate, or connections, cannot drive autoscaling. Use max_rate_per_instance.");
        }
        double target = backend.getMaxRatePerInstance() * share;
        List<Series> series = series(MetricRules.REQUEST_RATE);
        Optional<Sample> held = held(MetricRules.REQUEST_RATE)
                .or(() -> load.emulated().filter(_ -> series.isEmpty()).map(_ -> Sample.getDefaultInstance()));
        Vote.Builder vote = ofSum(
                MetricRules.REQUEST_RATE,
                CustomMetric.Type.GAUGE,
                series,
                held,
                (each, _) -> Samples.readNewest(each, CustomMetric.Type.GAUGE, wake),
                total -> {
                    double rate = total.applyAsDouble(_ -> 1);
                    return ballots.keepingOne(Vote.newBuilder()
                            .setSize(withOutOfService(Ballots.needed(rate, target)))
                            .setValue(rate / Math.max(1, shares.serving.size()))
                            .setTarget(target));
                });
        vote = unlessPartial(MetricRules.REQUEST_RATE, vote);
        if (vote.hasProblem() || vote.getValue() == 0) {
            vote.setProblem(StatusDetail.newBuilder()
                    .setType(noData)
                    .setMessage(
                            vote.hasProblem()
                                    ? vote.getProblem().getMessage()
                                    : "The load balancer reports no traffic."));
        }
        return vote;
    }

    /** An answer that may lack some of the load is enough to grow on, but not to shrink on. */
    private Vote.Builder unlessPartial(String metric, Vote.Builder vote) {
        for (Series series : load.series()) {
            if (!series.getPartial().isEmpty() && series.getMetric().equals(metric) && !vote.getMissingData()) {
                return ballots.atLeast(
                        Optional.of(vote),
                        ballots.missing(
                                StatusDetail.Type.MISSING_CUSTOM_METRIC_DATA_POINTS,
                                "The metric " + metric + " may be incomplete: " + series.getPartial() + "."));
            }
        }
        return vote;
    }

    /** Instances that carry no load keep their places on top of those that the load needs. */
    private int withOutOfService(int needed) {
        return needed == 0 ? 0 : IntMath.saturatedAdd(needed, shares.outOfService());
    }

    private Vote.Builder custom(CustomMetric metric) {
        MetricFilter filter = MetricFilter.of(metric);
        boolean perInstance = filter.isPerInstance(metric);
        String name = metric.getMetric();
        CustomMetric.Type type = metric.getUtilizationTargetType();
        List<Series> all = series(name);
        List<Series> matching = all.stream()
                .filter(each -> filter.matches(each.getLabelsMap())
                        && !(perInstance && each.getInstance().isEmpty()))
                .toList();
        if (perInstance) {
            List<Ballots.Share> reported = held(name)
                    .map(sample -> shares.spread(sample.getValue(), _ -> 1))
                    .orElseGet(() -> shares.measured(matching, type, _ -> 1));
            return ballots.perInstance(reported, metric.getUtilizationTarget())
                    .orElseGet(() -> reported.isEmpty() ? ballots.missing() : whyMissing(name, all, matching));
        }
        if (metric.hasSingleInstanceAssignment()) {
            // By the newest value, since work that is waiting should not wait for an average.
            return ofSum(
                    name,
                    type,
                    matching,
                    held(name),
                    (each, _) -> Samples.readNewest(each, type, wake),
                    total -> assigned(total.applyAsDouble(_ -> 1), metric.getSingleInstanceAssignment()));
        }
        return ofSum(
                name,
                type,
                matching,
                held(name).map(shares::respread),
                (each, weight) -> Samples.read(each, type, 0, weight, wake),
                total -> perGroup(total, metric.getUtilizationTarget()));
    }

    /** A per-group metric's value, with each sample multiplied by a weight. */
    private interface Total extends ToDoubleFunction<ToDoubleFunction<Sample>> {}

    private Vote.Builder ofSum(
            String metric,
            CustomMetric.Type type,
            List<Series> matching,
            Optional<Sample> held,
            BiFunction<Series, ToDoubleFunction<Sample>, OptionalDouble> read,
            Function<Total, Vote.Builder> vote) {
        if (held.isPresent()) {
            return vote.apply(weight -> held.get().getValue() * weight.applyAsDouble(held.get()));
        }
        Map<Boolean, List<Series>> byFreshness = matching.stream()
                .collect(Collectors.partitioningBy(
                        each -> read.apply(each, _ -> 1).isPresent()));
        List<Series> fresh = requireNonNull(byFreshness.get(true));
        List<Series> stale = requireNonNull(byFreshness.get(false));
        if (fresh.isEmpty()) {
            return whyMissing(metric, series(metric), stale);
        }
        // While the others report, a silent series counts at its last value.
        Vote.Builder sum = vote.apply(weight -> fresh.stream()
                        .mapToDouble(each -> read.apply(each, weight).orElseThrow())
                        .sum()
                + stale.stream()
                        .mapToDouble(
                                each -> Samples.readLast(each, type, weight).orElse(0))
                        .sum());
        List<Series> valueless = stale.stream()
                .filter(each -> Samples.readLast(each, type, _ -> 1).isEmpty())
                .toList();
        if (!valueless.isEmpty()) {
            return ballots.atLeast(Optional.of(sum), whyMissing(metric, matching, valueless));
        }
        List<Series> counted = stale.stream()
                .filter(each -> Samples.readLast(each, type, _ -> 1).orElse(0) > 0)
                .toList();
        return counted.isEmpty() ? sum : sum.setProblem(silence(metric, type, counted));
    }

    private static StatusDetail silence(String metric, CustomMetric.Type type, List<Series> silent) {
        String named = silent.stream()
                .limit(NAMED_SERIES)
                .map(each -> "%s at %s until %s"
                        .formatted(
                                new TreeMap<>(each.getLabelsMap()),
                                Numbers.show(
                                        Samples.readLast(each, type, _ -> 1).orElse(0)),
                                Instant.ofEpochMilli(each.getUpdatedAt() + Samples.LAST_VALUE_HOLDS)
                                        .truncatedTo(ChronoUnit.SECONDS)))
                .collect(joining(", "));
        return StatusDetail.newBuilder()
                .setType(StatusDetail.Type.CUSTOM_METRIC_DATA_POINTS_TOO_SPARSE)
                .setMessage("Silent series of the metric " + metric + " count at their last value: " + named
                        + (silent.size() > NAMED_SERIES ? ", and " + (silent.size() - NAMED_SERIES) + " more" : "")
                        + ". If one has ended, push 0 for it.")
                .build();
    }

    /** An instance that is draining before a restart has a place in the size, but takes no work. */
    private Vote.Builder assigned(double value, double each) {
        long restarting = value == 0
                ? 0
                : load.instances().all().stream()
                        .filter(instance -> Instances.isActiveMember(instance)
                                && instance.getPhase() == Instance.Phase.DRAINING
                                && !load.serving().isUnknown(instance))
                        .count();
        return Vote.newBuilder()
                .setSize(Ints.saturatedCast(withOutOfService(Ballots.needed(value, each)) + restarting))
                .setValue(value)
                .setTarget(each);
    }

    /**
     * Each sample is weighed by the instances that ran when it was taken, or the same samples would resize the group
     * again and again.
     */
    private Vote.Builder perGroup(Total total, double target) {
        double value = total.applyAsDouble(_ -> 1);
        double places = value == 0 ? 0 : shares.outOfService() * target;
        Vote.Builder vote = ballots.twoSided(
                        total.applyAsDouble(Sample::getInitialized) + places,
                        total.applyAsDouble(Sample::getRunning) + places,
                        target)
                .setValue(value);
        return ballots.holdingIfLoaded(vote.setSize(Math.max(vote.getSize(), value > 0 ? 1 : 0)));
    }

    /** @param stale the series that the signal reads and that have no value */
    private Vote.Builder whyMissing(String metric, List<Series> all, List<Series> stale) {
        Optional<StatusDetail> fault =
                all.stream().filter(Series::hasFault).map(Series::getFault).findFirst();
        if (fault.isPresent()) {
            return ballots.missing(fault.get().getType(), fault.get().getMessage());
        }
        if (stale.isEmpty() && !all.isEmpty()) {
            return ballots.missing(
                    StatusDetail.Type.CUSTOM_METRIC_INVALID,
                    "No series of " + metric
                            + " has the labels that the filter asks for, and an instance if the metric is"
                            + " per-instance.");
        }
        Optional<Series> silent =
                stale.stream().filter(series -> Samples.isSilent(series, wake)).findFirst();
        if (all.isEmpty() || silent.isPresent()) {
            String part = silent.filter(series -> series.getLabelsCount() > 0)
                    .map(series -> " with the labels " + new TreeMap<>(series.getLabelsMap())
                            + ". If that series has ended, push 0 for it")
                    .orElse("");
            return ballots.missing(
                    StatusDetail.Type.MISSING_CUSTOM_METRIC_DATA_POINTS,
                    "The metric " + metric + " has had no sample in the last 10 minutes" + part + ".");
        }
        return ballots.missing(
                StatusDetail.Type.CUSTOM_METRIC_DATA_POINTS_TOO_SPARSE,
                "The metric " + metric + " has too few recent samples. Send one at least every 60 s.");
    }

    private List<Series> series(String metric) {
        return load.series().stream()
                .filter(series -> series.getMetric().equals(metric))
                .toList();
    }

    private Optional<Sample> held(String metric) {
        return load.emulated().map(emulated -> emulated.getMetricsMap().get(metric));
    }
}
