package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.engine.sizing.Samples;
import dev.drover.resources.GroupRules;
import dev.drover.resources.MetricRules;
import dev.drover.state.Series;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Backend;
import dev.drover.v1.BackendService;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.PrometheusQuery;
import dev.drover.v1.StatusDetail;
import dev.drover.v1.Zone;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers what autoscalers' signals read: CPU from the drivers, and metrics from Prometheus. An emulator has none. */
public final class SignalWatch {
    private static final long CPU_INTERVAL_MILLIS = 5000;
    private static final String INSTANCE_LABEL = "drover_instance";

    private record Feed(String metric, PrometheusQuery query) {}

    private final Fleet fleet;
    private final ControlLoop loop;
    private final Timeline timeline;
    private final Actuator actuator;
    private final MetricSource source;
    private final Set<String> metered = new HashSet<>();
    private final Map<String, Map<Feed, Runnable>> feeds = new HashMap<>();

    public SignalWatch(Fleet fleet, ControlLoop loop, Timeline timeline, Actuator actuator, MetricSource source) {
        this.fleet = fleet;
        this.loop = loop;
        this.timeline = timeline;
        this.actuator = actuator;
        this.source = source;
    }

    /** Also after a step of the clock, which would otherwise leave the next measurement far off. */
    public void resume() {
        measureCpu();
        fleet.autoscalers.all().forEach(autoscaler -> sync(autoscaler.getTarget()));
    }

    public void committed(List<Change<?>> changes) {
        for (Change<?> change : changes) {
            for (Object row : Arrays.asList(change.before(), change.after())) {
                switch (row) {
                    case Autoscaler autoscaler -> sync(autoscaler.getTarget());
                    case InstanceGroupManager group -> sync(group.getPath());
                    case BackendService service ->
                        service.getBackendsList().forEach(backend -> sync(backend.getGroup()));
                    case null, default -> {}
                }
            }
        }
    }

    private void sync(String path) {
        InstanceGroupManager group = fleet.groups.find(path);
        AutoscalingPolicy policy = group == null ? AutoscalingPolicy.getDefaultInstance() : fleet.policyOf(path);
        List<Backend> backends = policy.hasLoadBalancingUtilization() ? fleet.backendsOf(path) : List.of();

        boolean readsCpu = policy.hasCpuUtilization()
                || backends.stream().anyMatch(backend -> backend.getBalancingMode() == Backend.Mode.UTILIZATION);
        if (group == null
                || !readsCpu
                || GroupRules.zones(group).stream()
                        .allMatch(zone -> fleet.zone(zone).getDriver() == Zone.Driver.SIM)) {
            metered.remove(path);
        } else if (metered.add(path) && metered.size() == 1) {
            measureCpu();
        }

        Set<Feed> wanted = Stream.concat(
                        policy.getCustomMetricUtilizationsList().stream()
                                .filter(CustomMetric::hasPrometheus)
                                .map(metric -> new Feed(metric.getMetric(), metric.getPrometheus())),
                        backends.stream()
                                .filter(Backend::hasPrometheus)
                                .map(backend -> new Feed(MetricRules.REQUEST_RATE, backend.getPrometheus())))
                .collect(toSet());
        Map<Feed, Runnable> running = feeds.computeIfAbsent(path, _ -> new HashMap<>());
        Sets.difference(running.keySet(), wanted)
                .immutableCopy()
                .forEach(feed -> requireNonNull(running.remove(feed)).run());
        wanted.forEach(feed -> running.computeIfAbsent(
                feed, _ -> source.poll(feed.query(), answer -> loop.sample(() -> record(path, feed, answer)))));
        if (running.isEmpty()) {
            feeds.remove(path);
        }
    }

    private void measureCpu() {
        if (!metered.isEmpty()) {
            actuator.measure(metered.stream()
                    .flatMap(group -> fleet.instancesOf(group).all().stream())
                    .filter(Instances::isOnDuty)
                    .toList());
            timeline.at(this, timeline.now() + CPU_INTERVAL_MILLIS, this::measureCpu);
        }
    }

    private void record(String group, Feed feed, MetricSource.Answer answer) {
        if (!fleet.groups.has(group) || !feeds.getOrDefault(group, Map.of()).containsKey(feed)) {
            return;
        }
        switch (answer) {
            case MetricSource.Failure(String why, boolean badQuery) -> {
                StatusDetail.Type type = badQuery
                        ? StatusDetail.Type.CUSTOM_METRIC_INVALID
                        : StatusDetail.Type.MISSING_CUSTOM_METRIC_DATA_POINTS;
                fleet.samples.fail(
                        group,
                        feed.metric(),
                        StatusDetail.newBuilder()
                                .setType(type)
                                .setMessage("The metric " + feed.metric() + " has no data: " + why + ".")
                                .build(),
                        timeline.now());
            }
            case MetricSource.Values(Map<Map<String, String>, Double> series, String partial) -> {
                // A series that Prometheus no longer has is gone. If the answer may be partial, the others say so.
                fleet.samples.removeIf(
                        group,
                        each -> each.getMetric().equals(feed.metric())
                                && (each.hasFault() || !series.containsKey(each.getLabelsMap())));
                series.forEach((labels, value) -> {
                    Series identity = Series.newBuilder()
                            .setGroup(group)
                            .setMetric(feed.metric())
                            .setInstance(labels.getOrDefault(INSTANCE_LABEL, ""))
                            .putAllLabels(labels)
                            .setPartial(partial)
                            .build();
                    if (!Samples.isOrphan(identity, fleet.instancesOf(group))) {
                        fleet.addSample(identity, value, timeline.now());
                    }
                });
            }
        }
    }
}
