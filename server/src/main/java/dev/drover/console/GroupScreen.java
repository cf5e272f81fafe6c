package dev.drover.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.form;
import static j2html.TagCreator.p;
import static j2html.TagCreator.small;
import static j2html.TagCreator.tag;
import static j2html.TagCreator.text;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Page;
import dev.drover.resources.Decisions;
import dev.drover.resources.Endpoints;
import dev.drover.resources.Explanations;
import dev.drover.resources.GroupRules;
import dev.drover.resources.MetricRules;
import dev.drover.resources.Numbers;
import dev.drover.resources.Paths;
import dev.drover.state.ServingCounts;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.Explanation;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.Version;
import j2html.tags.DomContent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

record GroupScreen(ControlPlane plane, Explanation explanation) implements Pages.Screen {
    private static final int PAGE = 25;
    private static final int RECENT = 6;

    static DomContent state(GroupStatus status) {
        String words = Explanations.state(status);
        String tone = status.getDeleting()
                ? "warn"
                : status.getConditionsCount() > 0 ? "bad" : status.getIsStable() ? "good" : "note";
        return Parts.badge(Ascii.toUpperCase(words.substring(0, 1)) + words.substring(1), tone);
    }

    @Override
    public View show(Visit visit) {
        InstanceGroupManager group = explanation.getGroup();
        GroupPageRequest request =
                GroupPageRequest.newBuilder().setPath(group.getPath()).build();
        List<ManagedInstance> instances = Page.all(token -> plane.groups
                .listInstances(request.toBuilder().setPageToken(token).build())
                .join());
        List<ServingCounts> history =
                plane.groups.servingHistory(group.getPath()).join();
        List<InstanceError> errors = plane.groups
                .listErrors(request.toBuilder().setPageSize(RECENT).build())
                .join()
                .items();
        String facts = String.join(
                " · ",
                group.getProject(),
                group.getZone() + group.getRegion(),
                group.hasZone() ? "one zone" : Explanations.words(GroupRules.shape(group)) + " shape");
        return new View(
                group.getName(),
                Map.of("Groups", ""),
                div(
                        p(facts).withClass("muted"),
                        group.getDescription().isEmpty() ? null : p(Parts.wrapped(group.getDescription())),
                        plane.info().getEmulated() ? loadForm() : null),
                div(
                        div(group.getStatus().getProblemsList().stream()
                                .map(problem -> p(Parts.badge("Problem", "bad"), text(" " + problem)))
                                .toArray(DomContent[]::new)),
                        tiles(),
                        Parts.card(
                                "Serving instances over time",
                                null,
                                div(new SizeChart(explanation, history).draw()).withId("size")),
                        div(
                                        new DecisionCard(explanation, visit).draw(),
                                        div(
                                                rollout(instances),
                                                Parts.card(
                                                        "Recent errors",
                                                        null,
                                                        Parts.rows(
                                                                List.of("When", "What"),
                                                                errors,
                                                                error -> List.of(
                                                                        Parts.time(error.getTimestamp()),
                                                                        Parts.wrapped(Paths.name(
                                                                                        error.getInstanceActionDetails()
                                                                                                .getInstance())
                                                                                + ": "
                                                                                + error.getError()
                                                                                        .getMessage())),
                                                                "None in the last 8 days."))))
                                .withClass("columns"),
                        instances(instances, visit)),
                text(""));
    }

    private DomContent tiles() {
        GroupStatus status = explanation.getGroup().getStatus();
        AutoscalingPolicy policy = explanation.getAutoscaler().getAutoscalingPolicy();
        return div(
                        Parts.tile(
                                "Serving",
                                Numbers.show(status.getServing()),
                                "of a target of " + Numbers.show(status.getTargetSize())),
                        explanation.hasAutoscaler()
                                ? Parts.tile(
                                        "Recommended",
                                        Numbers.show(explanation.getAutoscaler().getRecommendedSize()),
                                        "between " + policy.getMinNumReplicas() + " and " + policy.getMaxNumReplicas())
                                : null,
                        div(small("State"), div(state(status))).withClass("tile"),
                        div(small("By zone"), Parts.zoneCounts(status.getZonesMap()))
                                .withClasses("tile", "wide"))
                .withClass("tiles");
    }

    private DomContent rollout(List<ManagedInstance> instances) {
        InstanceGroupManager group = explanation.getGroup();
        Map<String, Long> counts = instances.stream()
                .filter(ManagedInstance::hasVersion)
                .collect(groupingBy(instance -> version(instance.getVersion()), TreeMap::new, counting()));
        Set<String> current =
                group.getVersionsList().stream().map(GroupScreen::version).collect(toSet());
        current.forEach(version -> counts.putIfAbsent(version, 0L));
        DomContent state = group.getStatus().getVersionTarget().getIsReached()
                ? Parts.badge("Up to date", "good")
                : group.getStatus().getConditionsList().contains(GroupStatus.Condition.ROLLOUT_STALLED)
                        ? Parts.badge("Stalled", "bad")
                        : Parts.badge(
                                GroupRules.rollsOut(group) ? "Rolling out" : "Updates as instances are replaced",
                                "note");
        return Parts.card(
                "Rollout",
                state,
                Parts.rows(
                        List.of("Version", "Instances", ""),
                        counts.entrySet(),
                        count -> List.of(
                                Parts.wrapped(count.getKey() + (current.contains(count.getKey()) ? "" : " (old)")),
                                count.getValue(),
                                tag("progress")
                                        .attr("value", count.getValue())
                                        .attr("max", Math.max(1, instances.size()))
                                        .attr("aria-label", "Share of the instances")),
                        ""));
    }

    private static String version(Version version) {
        return (Paths.name(version.getInstanceTemplate()) + " " + version.getName()).strip();
    }

    /** Those that need attention come first. */
    private DomContent instances(List<ManagedInstance> all, Visit visit) {
        List<ManagedInstance> sorted = all.stream()
                .sorted(comparing(GroupScreen::isWell).thenComparing(ManagedInstance::getZone))
                .toList();
        int pages = Math.max(1, Math.ceilDiv(sorted.size(), PAGE));
        int page = visit.has("page") ? Math.clamp(visit.wholeNumber("page", "page"), 1, pages) : 1;
        String path = explanation.getGroup().getPath();
        IntFunction<String> link = number -> visit.link(path, "page", Integer.toString(number)) + "#instances";
        DomContent paging = pages == 1
                ? null
                : div(
                                small("Page " + page + " of " + pages),
                                page > 1 ? Parts.goButton("Previous", link.apply(page - 1)) : null,
                                page < pages ? Parts.goButton("Next", link.apply(page + 1)) : null)
                        .withClass("row");
        return div(Parts.card(
                        "Instances",
                        paging,
                        Parts.rows(
                                List.of("Name", "Zone", "State", "Health", "Version", "Address", "Note", ""),
                                sorted.subList((page - 1) * PAGE, Math.min(sorted.size(), page * PAGE)),
                                instance -> List.of(
                                        instance.getName(),
                                        instance.getZone(),
                                        Parts.badge(
                                                Explanations.words(
                                                        instance.getCurrentAction() == InstanceAction.Value.NONE
                                                                        || isUnknown(instance)
                                                                ? instance.getInstanceStatus()
                                                                : instance.getCurrentAction()),
                                                instance.hasLastAttempt() || isUnknown(instance)
                                                        ? "bad"
                                                        : isWell(instance) ? "good" : "note"),
                                        instance.hasHealth() ? Explanations.words(instance.getHealth()) : "–",
                                        Ascii.truncate(version(instance.getVersion()), 40, "…"),
                                        instance.getEndpoint().getPort() == 0
                                                ? "–"
                                                : Endpoints.address(instance.getEndpoint()),
                                        Parts.wrapped(
                                                instance.hasLastAttempt()
                                                        ? instance.getLastAttempt()
                                                                .getErrors(0)
                                                                .getMessage()
                                                        : instance.getDraining()
                                                                ? "draining"
                                                                : instance.getBusy()
                                                                        ? "busy"
                                                                        : Decisions.describe(instance.getPlacement())),
                                        Parts.go(
                                                "Log",
                                                visit.link(
                                                        path + "/log",
                                                        "instance",
                                                        instance.getZone() + "/" + instance.getName()))),
                                "The group has no instances.")))
                .withId("instances");
    }

    private static boolean isWell(ManagedInstance instance) {
        return instance.getServing() && instance.getCurrentAction() == InstanceAction.Value.NONE;
    }

    private static boolean isUnknown(ManagedInstance instance) {
        return instance.getInstanceStatus() == InstanceStatus.Value.UNKNOWN;
    }

    private @Nullable DomContent loadForm() {
        AutoscalingPolicy policy = explanation.getAutoscaler().getAutoscalingPolicy();
        Map<String, String> signals = new LinkedHashMap<>(Map.of("", "CPU, in cores"));
        if (policy.hasLoadBalancingUtilization()) {
            signals.put(MetricRules.REQUEST_RATE, "Requests a second");
        }
        policy.getCustomMetricUtilizationsList().forEach(metric -> signals.put(metric.getMetric(), metric.getMetric()));
        return !explanation.hasAutoscaler()
                ? null
                : form(
                                Parts.field("Emulated load", Parts.choice("metric", signals, Map.of())),
                                Parts.field(
                                        "Value",
                                        Parts.numberBox("load", Map.of()).isRequired()),
                                button("Set load"))
                        .withMethod("post")
                        .withClasses("row", "inline");
    }

    @Override
    public String submit(Visit visit) {
        SetLoadRequest.Builder request =
                SetLoadRequest.newBuilder().setPath(explanation.getGroup().getPath());
        double load = visit.number("load", "value").doubleValue();
        plane.emulator
                .setLoad((visit.has("metric") ? request.putMetrics(visit.text("metric"), load) : request.setCpu(load))
                        .build())
                .join();
        return visit.again();
    }
}
