package dev.drover.simulate;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Comparators;
import dev.drover.resources.BadInput;
import dev.drover.resources.Explanations;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import dev.drover.resources.Spans;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Something that goes wrong during a replay.
 *
 * @param zone empty for every zone
 */
public record Fault(Type type, String zone, Instant start, Instant end) {
    public enum Type {
        ZONE_DOWN,
        STOCKOUT,
        PREEMPTION,
        METRIC_OUTAGE
    }

    private static final Pattern FORM = Pattern.compile("([a-z-]+)(?::([^@]+))?@([^/]+)(?:/(.+))?");

    /** Reads {@code KIND[:ZONE]@START[/LENGTH]}. One with no length lasts to the end of the run. */
    public static Fault parse(String text, Instant runStart, Instant runEnd) {
        Matcher parts = FORM.matcher(text);
        Function<String, BadInput> bad =
                remedy -> new BadInput(Problem.of(FieldPath.ROOT, text, remedy).describe("--fault"));
        if (!parts.matches()) {
            throw bad.apply("Write KIND[:ZONE]@START[/LENGTH], such as zone-down:us-east1-b@2d/3h.");
        }
        Type type = Stream.of(Type.values())
                .filter(each -> name(each).equals(parts.group(1)))
                .findFirst()
                .orElseThrow(() -> bad.apply("The kinds are "
                        + Stream.of(Type.values()).map(Fault::name).collect(joining(", ")) + "."));
        Instant start;
        try {
            start = Spans.parse(parts.group(3))
                    .map(runStart::plus)
                    .orElseGet(() -> OffsetDateTime.parse(parts.group(3)).toInstant());
        } catch (DateTimeParseException _) {
            throw bad.apply(
                    "Write its start as a time such as 2027-03-15T09:00:00Z, or as a span into the run such as 2d3h.");
        }
        if (start.isBefore(runStart) || !start.isBefore(runEnd)) {
            throw bad.apply("It starts outside the run, which lasts from " + runStart + " to " + runEnd + ".");
        }
        String zone = requireNonNullElse(parts.group(2), "");
        if (type == (zone.isEmpty() ? Type.ZONE_DOWN : Type.METRIC_OUTAGE)) {
            throw bad.apply("zone-down needs a zone, and metric-outage takes none.");
        }
        Instant end = parts.group(4) == null
                ? runEnd
                : start.plus(Spans.parse(parts.group(4))
                        .filter(Duration::isPositive)
                        .orElseThrow(() -> bad.apply(Spans.REMEDY)));
        return new Fault(type, zone, start, type == Type.PREEMPTION ? start : Comparators.min(end, runEnd));
    }

    private static String name(Type type) {
        return Explanations.words(type).replace(' ', '-');
    }

    boolean covers(String otherZone) {
        return zone.isEmpty() || zone.equals(otherZone);
    }

    boolean isActive(Instant time) {
        return !time.isBefore(start) && time.isBefore(end);
    }

    String label() {
        return (Explanations.words(type) + " " + zone).strip();
    }
}
