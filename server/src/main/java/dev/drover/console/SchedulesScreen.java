package dev.drover.console;

import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.text;

import dev.drover.control.ControlPlane;
import dev.drover.resources.Explanations;
import dev.drover.resources.ScheduleEdits;
import dev.drover.resources.Spans;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.Explanation;
import dev.drover.v1.ScalingSchedule;
import dev.drover.v1.ScheduleStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

record SchedulesScreen(ControlPlane plane, Explanation explanation) implements Pages.Screen {
    @Override
    public View show(Visit visit) {
        Autoscaler autoscaler = explanation.getAutoscaler();
        SortedMap<String, ScalingSchedule> schedules =
                new TreeMap<>(autoscaler.getAutoscalingPolicy().getScalingSchedulesMap());
        String path = explanation.getGroup().getPath();
        int week = visit.text("week").matches("-?\\d{1,3}") ? Integer.parseInt(visit.text("week")) : 0;
        IntFunction<String> link = number -> visit.link(path + "/schedules", "week", Integer.toString(number));
        WeekCalendar calendar = new WeekCalendar(schedules, Instant.parse(explanation.getNow()), week);
        return new View(
                "Schedules",
                Parts.below(explanation.getGroup()),
                p(Parts.goButton("Create schedule", visit.link(path + "/schedule"))),
                div(
                        schedules.isEmpty()
                                ? null
                                : Parts.card(
                                        calendar.title(),
                                        div(
                                                        Parts.goButton("Previous week", link.apply(week - 1)),
                                                        Parts.goButton("Next week", link.apply(week + 1)))
                                                .withClass("row"),
                                        calendar.draw()),
                        section(
                                Parts.rows(
                                        List.of(
                                                "Name",
                                                "State",
                                                "Instances",
                                                "When",
                                                "Last start, in its zone",
                                                "Next start, in its zone",
                                                ""),
                                        schedules.entrySet(),
                                        entry -> cells(entry.getKey(), entry.getValue(), visit),
                                        "There are no schedules yet. A schedule keeps a number of instances running at set times."))),
                text(""));
    }

    private List<?> cells(String name, ScalingSchedule schedule, Visit visit) {
        Autoscaler autoscaler = explanation.getAutoscaler();
        ScheduleStatus status = autoscaler.getScalingScheduleStatusOrDefault(name, ScheduleStatus.getDefaultInstance());
        String tone = switch (status.getState()) {
            case ACTIVE -> "good";
            case READY -> "note";
            case OBSOLETE -> "warn";
            default -> "plain";
        };
        return List.of(
                div(
                        Parts.go(name, visit.link(explanation.getGroup().getPath() + "/schedule", "name", name)),
                        div(small(Parts.wrapped(schedule.getDescription())))),
                Parts.badge(Explanations.words(status.getState()), tone),
                schedule.getMinRequiredReplicas(),
                div(
                        code(schedule.getSchedule()),
                        div(small(Spans.exactly(Duration.ofSeconds(schedule.getDurationSec())) + " · "
                                + schedule.getTimeZone()))),
                Parts.time(status.getLastStartTime()),
                Parts.time(status.getNextStartTime()),
                Parts.act(
                        schedule.getDisabled() ? "Enable" : "Disable",
                        name,
                        Map.of("name", name, "etag", autoscaler.getEtag())));
    }

    @Override
    public String submit(Visit visit) {
        Autoscaler seen = explanation.getAutoscaler().toBuilder()
                .setEtag(visit.text("etag"))
                .build();
        plane.catalogs
                .autoscalers
                .update(
                        ScheduleEdits.setDisabled(
                                seen, visit.text("name"), visit.text("action").equals("disable")),
                        ScheduleEdits.POLICY)
                .join();
        return visit.again();
    }
}
