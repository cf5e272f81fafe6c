package dev.drover.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.fieldset;
import static j2html.TagCreator.form;
import static j2html.TagCreator.legend;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import com.google.common.collect.ImmutableMap;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Catalog;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.Fallbacks;
import dev.drover.resources.Kinds;
import dev.drover.resources.Refusal;
import dev.drover.resources.ScheduleEdits;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.CpuUtilization;
import dev.drover.v1.CustomMetric;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.Explanation;
import dev.drover.v1.InstanceGroupManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sets an autoscaler up, edits its bounds, mode and CPU signal, or deletes it. */
record AutoscalingScreen(ControlPlane plane, Explanation explanation) implements Pages.Screen {
    private static final Map<String, String> MODES = ImmutableMap.of(
            "ON", "On: grow and shrink", "ONLY_SCALE_OUT", "Only scale out", "OFF", "Off: only recommend");

    /** A new one has the defaults, which include the CPU signal. */
    private Autoscaler autoscaler() {
        if (explanation.hasAutoscaler()) {
            return explanation.getAutoscaler();
        }
        InstanceGroupManager group = explanation.getGroup();
        Autoscaler.Builder fresh = Autoscaler.newBuilder()
                .setName(group.getName())
                .setProject(group.getProject())
                .setTarget(group.getPath());
        fresh.getAutoscalingPolicyBuilder()
                .setMinNumReplicas(1)
                .setMaxNumReplicas(Math.max(10, group.getStatus().getTargetSize()));
        return Kinds.AUTOSCALER.normalize(
                (group.hasZone() ? fresh.setZone(group.getZone()) : fresh.setRegion(group.getRegion())).build());
    }

    private static Map<String, String> values(Autoscaler autoscaler) {
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        Map<String, String> values = new HashMap<>(Map.of(
                "etag", autoscaler.getEtag(),
                "mode", policy.getMode().name().replace("ONLY_UP", "ONLY_SCALE_OUT"),
                "min", Integer.toString(policy.getMinNumReplicas()),
                "max", Integer.toString(policy.getMaxNumReplicas()),
                "cooldown", Integer.toString(policy.getCoolDownPeriodSec()),
                "target",
                        policy.hasCpuUtilization()
                                ? Double.toString(policy.getCpuUtilization().getUtilizationTarget())
                                : Fallbacks.of(CpuUtilization.getDescriptor().findFieldByName("utilization_target"))
                                        .toString(),
                "balancer", "on"));
        if (policy.hasCpuUtilization()) {
            values.put("cpu", "on");
        }
        if (AutoscalerRules.predicts(policy)) {
            values.put("predictive", "on");
        }
        policy.getCustomMetricUtilizationsList().forEach(metric -> values.put("metric " + metric.getMetric(), "on"));
        return values;
    }

    @Override
    public View show(Visit visit) {
        Autoscaler autoscaler = autoscaler();
        AutoscalingPolicy policy = autoscaler.getAutoscalingPolicy();
        Map<String, String> values = visit.post() && visit.has("max") ? visit.values() : values(autoscaler);
        Map<String, String> etag = Map.of("etag", values.getOrDefault("etag", ""));
        String path = explanation.getGroup().getPath();
        return new View(
                explanation.hasAutoscaler() ? "Autoscaling" : "Set up autoscaling",
                Parts.below(explanation.getGroup()),
                section(form(
                                Parts.hidden(etag),
                                div(
                                                Parts.field("Mode", Parts.choice("mode", MODES, values)),
                                                Parts.field("Fewest instances", Parts.numberBox("min", values)),
                                                Parts.field("Most instances", Parts.numberBox("max", values)),
                                                Parts.field(
                                                        "Initialization, in seconds",
                                                        Parts.numberBox("cooldown", values)))
                                        .withClass("row"),
                                fieldset(
                                        legend("Signals"),
                                        div(
                                                        Parts.tick("CPU", "cpu", values),
                                                        Parts.field(
                                                                "CPU target, from 0 to 1",
                                                                Parts.numberBox("target", values)),
                                                        Parts.tick(
                                                                "Predict daily and weekly cycles",
                                                                "predictive",
                                                                values))
                                                .withClass("row"),
                                        policy.hasLoadBalancingUtilization()
                                                ? Parts.tick(
                                                        "Load balancing at "
                                                                + policy.getLoadBalancingUtilization()
                                                                        .getUtilizationTarget(),
                                                        "balancer",
                                                        values)
                                                : null,
                                        each(
                                                policy.getCustomMetricUtilizationsList(),
                                                metric -> Parts.tick(
                                                        "The metric " + metric.getMetric(),
                                                        "metric " + metric.getMetric(),
                                                        values)),
                                        p("Schedules are signals too, and it has " + policy.getScalingSchedulesCount()
                                                        + ". To scale on schedules alone, add one and then clear CPU.")
                                                .withClass("muted")),
                                div(button("Save").withClass("primary"), Parts.goButton("Cancel", visit.link(path)))
                                        .withClass("row"))
                        .withMethod("post")
                        .withClass("stack")),
                null,
                explanation.hasAutoscaler()
                        ? section(details(
                                summary("Delete the autoscaler"),
                                p("Its schedules and its load history go with it. The group keeps its present size."),
                                Parts.act("Delete", "the autoscaler", etag)))
                        : text(""));
    }

    @Override
    public String submit(Visit visit) {
        Autoscaler autoscaler =
                autoscaler().toBuilder().setEtag(visit.text("etag")).build();
        Catalog<Autoscaler> autoscalers = plane.catalogs.autoscalers;
        if (explanation.hasAutoscaler() != visit.has("etag")) {
            throw new Refusal(Refusal.Code.STALE, "");
        }
        if (visit.text("action").equals("delete")) {
            autoscalers
                    .delete(DeleteRequest.newBuilder()
                            .setPath(autoscaler.getPath())
                            .setEtag(autoscaler.getEtag())
                            .build())
                    .join();
        } else {
            Autoscaler edited = ScheduleEdits.edited(autoscaler, policy -> edit(policy, visit));
            Kinds.AUTOSCALER.checkPatched(edited);
            (explanation.hasAutoscaler()
                            ? autoscalers.update(edited, ScheduleEdits.POLICY)
                            : autoscalers.create(edited, ""))
                    .join();
        }
        return visit.link(explanation.getGroup().getPath());
    }

    private static void edit(AutoscalingPolicy.Builder policy, Visit visit) {
        if (!MODES.containsKey(visit.text("mode"))) {
            throw Refusal.invalid("mode", visit.text("mode"), "Choose one from the list.");
        }
        List<CustomMetric> metrics = policy.getCustomMetricUtilizationsList().stream()
                .filter(metric -> visit.has("metric " + metric.getMetric()))
                .toList();
        policy.setMode(AutoscalingPolicy.Mode.valueOf(visit.text("mode")))
                .setMinNumReplicas(visit.wholeNumber("min", "fewest_instances"))
                .setMaxNumReplicas(visit.wholeNumber("max", "most_instances"))
                .setCoolDownPeriodSec(visit.wholeNumber("cooldown", "initialization"))
                .clearCpuUtilization()
                .clearCustomMetricUtilizations()
                .addAllCustomMetricUtilizations(metrics);
        if (visit.has("cpu")) {
            policy.getCpuUtilizationBuilder()
                    .setUtilizationTarget(visit.number("target", "CPU_target").doubleValue())
                    .setPredictiveMethod(
                            visit.has("predictive")
                                    ? CpuUtilization.Method.OPTIMIZE_AVAILABILITY
                                    : CpuUtilization.Method.NONE);
        }
        if (!visit.has("balancer")) {
            policy.clearLoadBalancingUtilization();
        }
    }
}
