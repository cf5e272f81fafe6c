package dev.drover.resources;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Pattern;

/** Lengths of time as Terraform's timeouts and the command line write them: {@code 90s}, {@code 1h30m}, {@code 2d}. */
public final class Spans {
    public static final String REMEDY = "Write a length of time such as 90s, 15m, 1h30m or 2d.";

    private static final Pattern PART = Pattern.compile("(\\d{1,7}(?:\\.\\d{1,9})?)(ms|s|m|h|d)");
    private static final Pattern WHOLE = Pattern.compile("(?:" + PART + "){1,5}");

    private Spans() {}

    /** To the second, in the form that {@link #parse} reads. */
    public static String exactly(Duration span) {
        return (span.toDays() + "d" + span.toHoursPart() + "h" + span.toMinutesPart() + "m" + span.toSecondsPart()
                        + "s")
                .replaceAll("(?<!\\d)0[dhms]", "");
    }

    /** In its largest unit, such as {@code 3 days}. */
    public static String roughly(Duration span) {
        long minutes = Math.ceilDiv(span.toSeconds(), 60);
        return minutes >= 48 * 60
                ? span.toDays() + " days"
                : minutes >= 120 ? minutes / 60 + " hours" : minutes + (minutes == 1 ? " minute" : " minutes");
    }

    public static Optional<Duration> parse(String text) {
        if (!WHOLE.matcher(text).matches()) {
            return Optional.empty();
        }
        return PART.matcher(text)
                .results()
                .map(part -> {
                    ChronoUnit unit = switch (part.group(2)) {
                        case "ms" -> ChronoUnit.MILLIS;
                        case "s" -> ChronoUnit.SECONDS;
                        case "m" -> ChronoUnit.MINUTES;
                        case "h" -> ChronoUnit.HOURS;
                        default -> ChronoUnit.DAYS;
                    };
                    return Duration.ofMillis(Math.round(Double.parseDouble(part.group(1))
                            * unit.getDuration().toMillis()));
                })
                .reduce(Duration::plus);
    }
}
