package dev.drover.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.form;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.text;

import com.google.common.base.Ascii;
import dev.drover.control.ControlPlane;
import dev.drover.control.Overview;
import dev.drover.resources.Explanations;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Numbers;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import java.util.List;
import java.util.Map;

record GroupsScreen(ControlPlane plane) implements Pages.Screen {
    private static final int PAGE = 50;

    @Override
    public View show(Visit visit) {
        Overview.Groups groups = plane.overview
                .groups(Ascii.toLowerCase(visit.text("q")), visit.text("after"), PAGE)
                .join();
        int instances = groups.zones().values().stream()
                .mapToInt(GroupStatus.ZoneCount::getInstances)
                .sum();
        String next = groups.page().nextToken();
        return new View(
                "Groups",
                Map.of(),
                form(
                                Parts.box("q", visit.values())
                                        .withType("search")
                                        .withPlaceholder("Name, project or location")
                                        .attr("aria-label", "Search groups"),
                                button("Search"))
                        .withClass("row"),
                div(
                        div(
                                        Parts.tile("Groups", Numbers.show(groups.matching()), ""),
                                        Parts.tile(
                                                "Serving",
                                                Numbers.show(groups.zones().values().stream()
                                                        .mapToInt(GroupStatus.ZoneCount::getServing)
                                                        .sum()),
                                                "of " + Numbers.show(instances) + " instances"),
                                        div(small("By zone"), Parts.zoneCounts(groups.zones()))
                                                .withClasses("tile", "wide"))
                                .withClass("tiles"),
                        section(
                                Parts.rows(
                                        List.of("Name", "Health", "Serving", "Shape", "By zone", "Autoscaling"),
                                        groups.page().items(),
                                        row -> cells(row, visit),
                                        visit.has("q")
                                                ? "No group matches."
                                                : "There are no groups yet. Apply one with Terraform; examples/office-hours is a start."),
                                div(
                                                visit.has("after")
                                                        ? Parts.goButton(
                                                                "First page", visit.link("", "q", visit.text("q")))
                                                        : null,
                                                next.isEmpty()
                                                        ? null
                                                        : Parts.goButton(
                                                                "Next page",
                                                                visit.link("", "q", visit.text("q"), "after", next)))
                                        .withClass("row"))),
                text(""));
    }

    private static List<?> cells(Overview.Row row, Visit visit) {
        InstanceGroupManager group = row.group();
        GroupStatus status = group.getStatus();
        return List.of(
                div(
                        Parts.go(group.getName(), visit.link(group.getPath())),
                        div(small(group.getProject() + " · " + group.getZone() + group.getRegion()))),
                div(
                        GroupScreen.state(status),
                        status.getProblemsCount() == 0 ? null : div(small(Parts.wrapped(Explanations.reason(status))))),
                Numbers.show(status.getServing()) + " of " + Numbers.show(status.getTargetSize()),
                group.hasZone() ? "one zone" : Explanations.words(GroupRules.shape(group)),
                Parts.zoneCounts(status.getZonesMap()),
                status.getAutoscaler().isEmpty()
                        ? small("none")
                        : div(
                                text(Explanations.words(row.policy().getMode())),
                                div(small(Explanations.signals(row.policy())))));
    }
}
