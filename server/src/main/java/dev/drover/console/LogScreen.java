package dev.drover.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.section;
import static j2html.TagCreator.text;

import dev.drover.control.ControlPlane;
import dev.drover.resources.Paths;
import dev.drover.v1.InstanceGroupManager;

record LogScreen(ControlPlane plane, InstanceGroupManager group) implements Pages.Screen {
    @Override
    public View show(Visit visit) {
        String instance = visit.text("instance");
        String output = plane.logs
                .read("projects/" + group.getProject() + "/zones/" + instance.replace("/", "/instances/"))
                .join()
                .getText()
                // Colours, which a page would show as boxes and digits.
                .replaceAll("\\e\\[[\\d;]*m", "");
        String ifEmpty = plane.info().getEmulated()
                ? "An emulator runs nothing, so there is no output."
                : "It has written nothing.";
        return new View(
                "Log of " + Paths.name(instance),
                Parts.below(group),
                text(""),
                section(
                        output.isEmpty()
                                ? p(ifEmpty).withClass("empty")
                                : div(pre(output))
                                        .withClass("log")
                                        .withId("log")
                                        .attr("tabindex", 0)),
                text(""));
    }
}
