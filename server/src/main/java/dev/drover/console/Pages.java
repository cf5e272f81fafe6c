package dev.drover.console;

import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import dev.drover.control.ControlPlane;
import dev.drover.http.Reply;
import dev.drover.resources.Refusal;
import dev.drover.resources.Spans;
import dev.drover.v1.Explanation;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which page a path is. A form is posted to its own page, which shows a refusal, or is loaded again on success. */
final class Pages {
    interface Screen {
        View show(Visit visit);

        /** Returns where to go next. */
        default String submit(Visit visit) {
            throw Refusal.invalid("action", visit.text("action"), "Load the page again.");
        }
    }

    private static final Pattern OF_GROUP =
            Pattern.compile("(projects/[^/]+/[^/]+/[^/]+/instanceGroupManagers/[^/]+)(?:/(\\w+))?");

    private final ControlPlane plane;

    Pages(ControlPlane plane) {
        this.plane = plane;
    }

    private Screen screen(String path) {
        Matcher ofGroup = OF_GROUP.matcher(path);
        if (!ofGroup.matches()) {
            return switch (path) {
                case "" -> new GroupsScreen(plane);
                case "zones" -> new ZonesScreen(plane);
                default -> throw Refusal.notFound(path);
            };
        }
        Explanation group = plane.scaling.explain(ofGroup.group(1)).join();
        return switch (requireNonNullElse(ofGroup.group(2), "")) {
            case "" -> new GroupScreen(plane, group);
            case "log" -> new LogScreen(plane, group.getGroup());
            case "autoscaling" -> new AutoscalingScreen(plane, group);
            case "schedules" ->
                group.hasAutoscaler() ? new SchedulesScreen(plane, group) : new AutoscalingScreen(plane, group);
            case "schedule" ->
                group.hasAutoscaler() ? new ScheduleScreen(plane, group) : new AutoscalingScreen(plane, group);
            default -> throw Refusal.notFound(path);
        };
    }

    Reply answer(Visit visit) {
        Refusal refusal = null;
        if (visit.post()) {
            try {
                return Reply.seeOther(
                        visit.has("clock")
                                ? moveClock(visit)
                                : screen(visit.path()).submit(visit));
            } catch (RuntimeException e) {
                refusal = refusal(e);
            }
        }
        Layout layout =
                new Layout(visit, plane.overview.now().join(), plane.info().getEmulated());
        try {
            return layout.of(screen(visit.path()).show(visit), refusal);
        } catch (RuntimeException e) {
            return layout.of(new View("Not available", Map.of(), text(""), null, text("")), refusal(e));
        }
    }

    private String moveClock(Visit visit) {
        String text = visit.text("clock");
        UnaryOperator<Instant> move = now -> Spans.parse(text).map(now::plus).orElseGet(() -> {
            try {
                return OffsetDateTime.parse(text).toInstant();
            } catch (DateTimeParseException _) {
                throw Refusal.invalid(
                        "clock", text, "Write a span such as 15m or 2d, or a time such as 2027-03-15T07:00:00Z.");
            }
        });
        plane.emulator.moveClock(move).join();
        return visit.again("name", visit.text("name"));
    }

    private static Refusal refusal(RuntimeException failure) {
        if ((failure instanceof CompletionException ? failure.getCause() : failure) instanceof Refusal refusal) {
            return refusal;
        }
        throw failure;
    }
}
