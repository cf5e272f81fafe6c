package dev.drover.console;

import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.control.loop.ControlLoop;
import dev.drover.http.Reply;
import dev.drover.resources.Refusal;
import dev.drover.resources.Spans;
import dev.drover.v1.AccessRole;
import dev.drover.v1.Explanation;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

    private static final Map<String, Function<ControlPlane, Screen>> OF_FLEET =
            Map.of("", GroupsScreen::new, "zones", ZonesScreen::new);

    private static final Map<String, BiFunction<ControlPlane, Explanation, Screen>> OF_ONE_GROUP = Map.of(
            "", GroupScreen::new,
            "log", (plane, group) -> new LogScreen(plane, group.getGroup()),
            "autoscaling", AutoscalingScreen::new,
            "schedules",
                    (plane, group) -> group.hasAutoscaler()
                            ? new SchedulesScreen(plane, group)
                            : new AutoscalingScreen(plane, group),
            "schedule",
                    (plane, group) -> group.hasAutoscaler()
                            ? new ScheduleScreen(plane, group)
                            : new AutoscalingScreen(plane, group));

    private final ControlPlane plane;

    Pages(ControlPlane plane) {
        this.plane = plane;
    }

    static Set<String> paths() {
        return Stream.concat(
                        OF_FLEET.keySet().stream(),
                        OF_ONE_GROUP.keySet().stream().map(page -> page.isEmpty() ? "GROUP" : "GROUP/" + page))
                .collect(toSet());
    }

    private Screen screen(String path) {
        Matcher ofGroup = OF_GROUP.matcher(path);
        if (!ofGroup.matches()) {
            return Optional.ofNullable(OF_FLEET.get(path))
                    .orElseThrow(() -> Refusal.notFound(path))
                    .apply(plane);
        }
        Caller.current().require(AccessRole.VIEWER, path);
        return Optional.ofNullable(OF_ONE_GROUP.get(requireNonNullElse(ofGroup.group(2), "")))
                .orElseThrow(() -> Refusal.notFound(path))
                .apply(plane, plane.scaling.explain(ofGroup.group(1)).join());
    }

    Reply answer(Visit visit) {
        Refusal refusal = null;
        if (visit.post()) {
            try {
                String target = visit.has("clock") ? "" : visit.path();
                Caller.current().requireToChange(target);
                return Reply.seeOther(Caller.current()
                        .doing("POST /console/" + visit.path(), target)
                        .call(() -> visit.has("clock")
                                ? moveClock(visit)
                                : screen(visit.path()).submit(visit)));
            } catch (RuntimeException e) {
                refusal = refusal(e);
            }
        }
        Layout layout =
                new Layout(visit, plane.overview.now().join(), plane.info().getEmulated());
        try {
            return layout.of(screen(visit.path()).show(visit), refusal);
        } catch (RuntimeException e) {
            return layout.of(
                    new View("Not available", Map.of(), text(""), null, text("")),
                    Objects.requireNonNullElseGet(refusal, () -> refusal(e)));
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
        if (ControlLoop.causeOf(failure) instanceof Refusal refusal) {
            return refusal;
        }
        throw failure;
    }
}
