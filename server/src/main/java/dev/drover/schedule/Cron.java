package dev.drover.schedule;

import static java.util.stream.Collectors.joining;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cron text as a set of wall-clock times. The dialect is expanded to plain lists here, and cron-utils searches them in
 * UTC, because its own handling of Sundays, years and clock changes differs from Compute Engine's.
 */
public final class Cron {
    private static final int MAX_LENGTH = 1024;

    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@weekly", "0 0 * * Sun",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *");
    // Large fleets repeat a few texts many times.
    private static final Cache<String, Cron> PARSED =
            CacheBuilder.newBuilder().maximumSize(20_000).build();

    private record Search(Cron cron, LocalDateTime from) {}

    // Groups that share a text also share its edges, and so ask the same at the same time.
    private static final Cache<Search, Optional<LocalDateTime>> FOUND =
            CacheBuilder.newBuilder().maximumSize(20_000).build();

    /** Null if the text names only dates that do not exist. */
    private final @Nullable ExecutionTime times;
    /** Null for every year. */
    private final @Nullable BitSet years;

    private final boolean restrictsBothDays;

    private Cron(List<String> fields) {
        BitSet minutes = CronField.MINUTE.expand(fields.get(0));
        BitSet hours = CronField.HOUR.expand(fields.get(1));
        BitSet days = CronField.DAY_OF_MONTH.expand(fields.get(2));
        BitSet months = CronField.MONTH.expand(fields.get(3));
        BitSet weekdays = CronField.DAY_OF_WEEK.expand(fields.get(4));
        years = fields.size() == 5 || fields.get(5).equals("*") ? null : CronField.YEAR.expand(fields.get(5));

        boolean anyDay = fields.get(2).equals("*");
        boolean anyWeekday = fields.get(4).equals("*");

        restrictsBothDays = !anyDay && !anyWeekday;
        boolean daysExist = months.stream()
                .anyMatch(month -> days.nextSetBit(1) <= Month.of(month).maxLength());
        String plain = String.join(
                " ",
                list(minutes),
                list(hours),
                anyDay || !daysExist ? "*" : list(days),
                list(months),
                anyWeekday ? "*" : list(weekdays));
        times = !daysExist && anyWeekday ? null : ExecutionTime.forCron(PARSER.parse(plain));
    }

    /** @throws ScheduleException if the text is not in the dialect */
    public static Cron parse(String text) {
        return PARSED.asMap().computeIfAbsent(text, _ -> new Cron(fields(text)));
    }

    private static List<String> fields(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new ScheduleException("Write at most " + MAX_LENGTH + " characters; ranges and steps are shorter.");
        }
        List<String> fields = Splitter.on(com.google.common.base.CharMatcher.whitespace())
                .omitEmptyStrings()
                .splitToList(text);
        if (fields.size() == 1 && fields.getFirst().startsWith("@")) {
            throw new ScheduleException("Nicknames are not supported. Write five fields, such as '%s'."
                    .formatted(NICKNAMES.getOrDefault(fields.getFirst().toLowerCase(Locale.ROOT), "0 0 * * *")));
        }
        if (fields.size() < 5 || fields.size() > 6) {
            throw new ScheduleException("Write five or six fields, not " + fields.size()
                    + ": minute, hour, day of month, month, day of week and an optional year, as in"
                    + " '30 8 * * Mon-Fri'.");
        }
        if (fields.size() == 6 && (fields.get(3).equals("?") || fields.get(5).equals("?"))) {
            throw new ScheduleException(
                    "This looks like Quartz cron text, which starts with seconds. Leave the seconds out, and"
                            + " write * instead of ?.");
        }
        return fields;
    }

    /** If so, a day matches when either of its two fields does. */
    public boolean restrictsBothDays() {
        return restrictsBothDays;
    }

    private static String list(BitSet values) {
        return values.stream().mapToObj(Integer::toString).collect(joining(","));
    }

    /** The first match strictly after a wall-clock time. */
    Optional<LocalDateTime> next(LocalDateTime after) {
        return FOUND.asMap()
                .computeIfAbsent(new Search(this, after.truncatedTo(ChronoUnit.MINUTES)), key -> search(key.from()));
    }

    private Optional<LocalDateTime> search(LocalDateTime minute) {
        if (times == null) {
            return Optional.empty();
        }
        LocalDateTime from = minute;
        while (true) {
            Optional<LocalDateTime> match =
                    times.nextExecution(from.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
            if (match.isEmpty() || years == null) {
                return match;
            }
            int year = years.nextSetBit(Math.max(0, match.get().getYear()));
            if (year == match.get().getYear()) {
                return match;
            }
            if (year < 0) {
                return Optional.empty();
            }
            from = LocalDate.of(year, 1, 1).atStartOfDay().minusMinutes(1);
        }
    }
}
