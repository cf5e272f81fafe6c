package dev.drover.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.datalist;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.fieldset;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.legend;
import static j2html.TagCreator.li;
import static j2html.TagCreator.option;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;
import static j2html.TagCreator.textarea;
import static j2html.TagCreator.ul;

import dev.drover.control.ControlPlane;
import dev.drover.resources.Refusal;
import dev.drover.resources.ScheduleEdits;
import dev.drover.resources.SchedulePreview;
import dev.drover.schedule.Recurrence;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.Explanation;
import dev.drover.v1.ScalingSchedule;
import j2html.tags.DomContent;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates, edits or deletes one schedule, and previews it as it is typed. */
record ScheduleScreen(ControlPlane plane, Explanation explanation) implements Pages.Screen {
    private static final int PREVIEWED = 5;
    private static final ScalingSchedule FRESH = ScalingSchedule.newBuilder()
            .setSchedule("0 9 * * Mon-Fri")
            .setTimeZone("UTC")
            .setDurationSec(8 * 3600)
            .setMinRequiredReplicas(1)
            .build();
    private static final List<String> ZONES = ZoneId.getAvailableZoneIds().stream()
            .filter(zone -> zone.equals("UTC") || zone.matches("(?!Etc|SystemV)\\w+/.*"))
            .sorted()
            .toList();

    private ScalingSchedule stored(Visit visit) {
        return visit.has("name") ? ScheduleEdits.get(explanation.getAutoscaler(), visit.text("name")) : FRESH;
    }

    @Override
    public View show(Visit visit) {
        Map<String, String> values = ScheduleForm.values(stored(visit));
        values.putAll(Map.of("etag", explanation.getAutoscaler().getEtag(), "name", visit.text("name")));
        Visit filled = visit.has("repeat") ? visit : new Visit(visit.base(), false, visit.path(), values, false);
        Map<String, String> trail = new LinkedHashMap<>(Parts.below(explanation.getGroup()));
        trail.put("Schedules", list());
        if (visit.partial()) {
            return new View("", trail, preview(filled), null, text(""));
        }
        Map<String, String> identity = Map.of("etag", filled.text("etag"), "name", visit.text("name"));
        return new View(
                visit.has("name") ? visit.text("name") : "Create schedule",
                trail,
                div(
                                section(form(
                                                Parts.hidden(identity),
                                                fields(filled),
                                                div(
                                                                button("Save").withClass("primary"),
                                                                Parts.goButton("Cancel", visit.link(list())))
                                                        .withClass("row"))
                                        .withMethod("post")
                                        .withClass("stack")
                                        .attr("hx-get", visit.link(visit.path()))
                                        .attr("hx-trigger", "input delay:150ms")
                                        .attr("hx-target", "#preview")
                                        .attr("hx-sync", "this:replace")),
                                section(preview(filled)).withId("preview").attr("aria-live", "polite"))
                        .withClass("columns"),
                null,
                visit.has("name")
                        ? section(details(
                                summary("Delete this schedule"),
                                p("To keep it for later, disable it instead."),
                                Parts.act("Delete", visit.text("name"), identity)))
                        : text(""));
    }

    private String list() {
        return explanation.getGroup().getPath() + "/schedules";
    }

    private static DomContent fields(Visit visit) {
        Map<String, String> values = visit.values();
        return each(
                div(
                                visit.has("name")
                                        ? null
                                        : Parts.field(
                                                "Name",
                                                Parts.box("new", values)
                                                        .isRequired()
                                                        .isAutofocus()),
                                Parts.field("Fewest instances", Parts.numberBox("instances", values)))
                        .withClass("row"),
                Parts.field("Description", Parts.box("description", values)),
                div(
                                Parts.field("Recurrence", Parts.choice("repeat", ScheduleForm.REPEATS, values)),
                                div(Parts.field(
                                                "Date",
                                                Parts.box("date", values).withType("date")))
                                        .withClass("if-once"),
                                div(Parts.field(
                                                "Start time",
                                                Parts.box("time", values).withType("time")))
                                        .withClass("unless-cron"),
                                div(Parts.field("Cron text", Parts.box("cron", values)))
                                        .withClass("if-cron"))
                        .withClass("row"),
                fieldset(
                                legend("Days of the week"),
                                each(
                                        IntStream.rangeClosed(1, 7).boxed().toList(),
                                        day -> Parts.tick(Recurrence.weekday(day), "WEEK" + day, values)))
                        .withClasses("if-week", "days"),
                fieldset(
                                legend("Days of the month"),
                                each(
                                        IntStream.rangeClosed(1, 31).boxed().toList(),
                                        day -> Parts.tick(day.toString(), "MONTH" + day, values)))
                        .withClasses("if-month", "days"),
                Parts.field(
                        "Time zone",
                        Parts.box("zone", values)
                                .attr("list", "zones")
                                .attr("autocomplete", "off")
                                .withPlaceholder("Type a city or a continent")),
                datalist(each(ZONES, zone -> option().withValue(zone))).withId("zones"),
                div(
                                Parts.field("Duration", Parts.numberBox("length", values)),
                                Parts.field("Unit", Parts.choice("unit", ScheduleForm.UNITS, values)))
                        .withClass("row"));
    }

    private DomContent preview(Visit visit) {
        String name = Stream.of(visit.text("name"), visit.text("new"), "new")
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElseThrow();
        try {
            ScalingSchedule schedule = stored(visit).toBuilder()
                    .mergeFrom(ScheduleForm.read(visit, stored(visit).getSchedule()))
                    .build();
            SchedulePreview preview = SchedulePreview.of(
                    name,
                    schedule,
                    explanation.getAutoscaler().getAutoscalingPolicy().getMaxNumReplicas(),
                    Instant.parse(explanation.getNow()),
                    PREVIEWED);
            return div(
                    h2("Next starts"),
                    ul(each(
                            preview.windows(),
                            window -> li(
                                    text(window.words()),
                                    window.note().isEmpty() ? null : div(Parts.badge(window.note(), "warn"))))),
                    each(preview.warnings(), warning -> p(warning).withClasses("alert", "warn")),
                    h3("As HCL"),
                    p("If Terraform manages this autoscaler, add it there too, or the next apply will undo the change.")
                            .withClass("muted"),
                    textarea(ScheduleForm.hcl(name, schedule))
                            .withClass("copy")
                            .isReadonly()
                            .withRows("9")
                            .attr("aria-label", "HCL"));
        } catch (Refusal refusal) {
            return div(h2("Next starts"), Parts.alert(refusal));
        }
    }

    @Override
    public String submit(Visit visit) {
        Autoscaler seen = explanation.getAutoscaler().toBuilder()
                .setEtag(visit.text("etag"))
                .build();
        String name = visit.text("name");
        Autoscaler edited = visit.text("action").equals("delete")
                ? ScheduleEdits.remove(seen, name)
                : name.isEmpty()
                        ? ScheduleEdits.add(seen, visit.text("new"), ScheduleForm.read(visit, FRESH.getSchedule()))
                        : ScheduleEdits.change(
                                seen,
                                name,
                                ScheduleForm.read(visit, stored(visit).getSchedule()));
        plane.catalogs.autoscalers.update(edited, ScheduleEdits.POLICY).join();
        return visit.link(list());
    }
}
