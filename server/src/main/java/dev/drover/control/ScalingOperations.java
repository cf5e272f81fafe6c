package dev.drover.control;

import dev.drover.control.catalog.Catalogs;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.state.Fleet;
import dev.drover.engine.Wake;
import dev.drover.engine.forecast.Forecaster;
import dev.drover.engine.group.GroupSnapshot;
import dev.drover.engine.group.GroupViews;
import dev.drover.engine.group.Instances;
import dev.drover.engine.sizing.Prediction;
import dev.drover.engine.sizing.SizeChanges;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.MetricFilter;
import dev.drover.resources.MetricRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.state.Series;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Explanation;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.WriteMetricResponse;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Samples in, and explanations out. */
public final class ScalingOperations {
    private final Workplace at;
    private final Fleet fleet;
    private final Catalogs catalogs;

    ScalingOperations(Workplace at, Catalogs catalogs) {
        this.at = at;
        this.catalogs = catalogs;
        fleet = at.fleet();
    }

    public CompletableFuture<WriteMetricResponse> writeMetric(WriteMetricRequest request) {
        return writeMetric(request::getPath, request);
    }

    /** For a group that is given by its name, and by its zone or region if the name is not unique in the project. */
    public CompletableFuture<WriteMetricResponse> writeMetric(
            String project, String location, String name, WriteMetricRequest sample) {
        return writeMetric(
                () -> {
                    List<String> paths = fleet.groupsNamed(name).stream()
                            .filter(path -> Paths.project(path).equals(project)
                                    && (location.isEmpty()
                                            || path.contains("/" + location + "/instanceGroupManagers/")))
                            .toList();
                    if (paths.size() > 1) {
                        throw Refusal.invalid(
                                "group", name, "Several groups have this name. Give the zone or region as `location`.");
                    }
                    return paths.stream()
                            .findFirst()
                            .orElseThrow(() -> new Refusal(
                                    Refusal.Code.NOT_FOUND,
                                    "There is no group '" + name + "' in the project '" + project + "'."));
                },
                sample);
    }

    CompletableFuture<WriteMetricResponse> writeMetric(Supplier<String> group, WriteMetricRequest sample) {
        MetricRules.checkSample(
                sample.getMetric(), sample.hasValue() ? sample.getValue() : null, sample.getLabelsMap());
        WriteMetricResponse.Builder response = WriteMetricResponse.newBuilder();
        return at.loop()
                .change(
                        () -> {
                            String path = fleet.groups.get(group.get()).getPath();
                            if (!sample.getInstance().isEmpty()
                                    && !fleet.instancesOf(path).has(sample.getInstance())) {
                                throw Refusal.invalid(
                                        "instance",
                                        sample.getInstance(),
                                        "The group has no such instance. Give one's name, or none for a"
                                                + " per-group metric.");
                            }
                            AutoscalingPolicy policy = fleet.policyOf(path);
                            refuseWithoutInstance(policy, sample);
                            if (!AutoscalerRules.reads(policy, sample.getMetric())) {
                                response.setWarning(
                                        "No signal of this group reads the metric " + sample.getMetric() + ".");
                            }
                            Series series = Series.newBuilder()
                                    .setGroup(path)
                                    .setMetric(sample.getMetric())
                                    .setInstance(sample.getInstance())
                                    .putAllLabels(sample.getLabelsMap())
                                    .setPushed(true)
                                    .build();
                            fleet.addSample(
                                    series, sample.getValue(), at.timeline().now());
                            // In an emulator, whichever was given last counts.
                            Optional.ofNullable(fleet.loads.find(path))
                                    .ifPresent(load -> fleet.loads.put(
                                            path,
                                            load.toBuilder()
                                                    .removeMetrics(sample.getMetric())
                                                    .build()));
                        },
                        response::build);
    }

    private static void refuseWithoutInstance(AutoscalingPolicy policy, WriteMetricRequest sample) {
        boolean perInstance = policy.getCustomMetricUtilizationsList().stream()
                .anyMatch(metric -> metric.getMetric().equals(sample.getMetric())
                        && MetricFilter.of(metric).isPerInstance(metric));
        if (perInstance && sample.getInstance().isEmpty()) {
            throw Refusal.invalid(
                    "instance",
                    null,
                    "The autoscaler reads this metric per instance. Name the instance, or make the"
                            + " metric per-group with single_instance_assignment or the filter resource.type = \"global\".");
        }
    }

    public CompletableFuture<Explanation> explain(String path) {
        return at.loop().read(() -> {
            InstanceGroupManager group = fleet.groups.get(path);
            GroupState state = fleet.groupStates.get(path);
            long now = at.timeline().now();
            Explanation.Builder explanation = Explanation.newBuilder()
                    .setNow(Instant.ofEpochMilli(now).toString())
                    .setGroup(catalogs.groups.view(path))
                    .addAllHistory(fleet.sizes.newestFirst(path).values());
            fleet.autoscalerOf(path).ifPresent(autoscaler -> {
                explanation.setAutoscaler(catalogs.autoscalers.view(autoscaler.getPath()));
                Optional.ofNullable(fleet.autoscalerStates.find(autoscaler.getPath()))
                        .ifPresent(scaler -> {
                            AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
                            Forecaster forecaster = new Forecaster(
                                    scaler.getForecast(),
                                    fleet.loadHistories.read(autoscaler.getPath(), now),
                                    new Wake(now));
                            explanation
                                    .addAllUpcoming(
                                            SizeChanges.upcoming(policy, group, state.getTargetSize(), scaler, now))
                                    .addAllForecast(Prediction.outlook(
                                            policy, fleet.instancesOf(path).all(), forecaster));
                        });
            });
            GroupSnapshot snapshot = fleet.snapshot(path);
            fleet.instancesOf(path).all().stream()
                    .filter(instance -> snapshot.serving().isUnknown(instance)
                            || Instances.isDraining(instance)
                            || instance.getPhase() == Instance.Phase.WAITING)
                    .forEach(instance -> explanation.addAwaited(GroupViews.instance(instance, snapshot)));
            return explanation.build();
        });
    }
}
