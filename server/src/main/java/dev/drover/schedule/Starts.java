package dev.drover.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.time.zone.ZoneOffsetTransition;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The instants at which cron text fires in a time zone, other than on some local dates. */
public record Starts(Cron cron, ZoneId zone, Set<LocalDate> exceptDates) {
    /** @throws ScheduleException if any text is bad */
    public static Starts parse(String cron, String timeZone, String... exceptDates) {
        return new Starts(
                Cron.parse(cron),
                TimeZones.parse(timeZone),
                Arrays.stream(exceptDates).map(Starts::parseDate).collect(toSet()));
    }

    /** @throws ScheduleException if the text is no date */
    @CanIgnoreReturnValue
    public static LocalDate parseDate(String text) {
        try {
            return LocalDate.parse(text);
        } catch (DateTimeParseException _) {
            throw new ScheduleException("Write a date that exists, as year-month-day: 2027-12-25.");
        }
    }

    /**
     * The first start strictly after an instant. One in skipped time moves later by the gap, and one in repeated time
     * happens on the first pass only, which is what {@link LocalDateTime#atZone} does.
     */
    public Optional<Instant> next(Instant after) {
        Instant earliest = null;
        Optional<LocalDateTime> match = cron.next(searchFrom(after));
        while (match.isPresent()) {
            LocalDate date = match.get().toLocalDate();
            if (exceptDates.contains(date)) {
                match = cron.next(date.atTime(23, 59));
                continue;
            }
            ZonedDateTime placed = match.get().atZone(zone);
            Instant start = placed.toInstant();
            if (start.isAfter(after)) {
                earliest = earliest == null ? start : Comparators.min(earliest, start);
                // Only a start that a gap moved can be overtaken by a later match.
                if (placed.toLocalDateTime().equals(match.get())) {
                    break;
                }
            }
            match = cron.next(match.get());
        }
        return Optional.ofNullable(earliest);
    }

    /** Every start strictly after an instant, computed as it is read. */
    public Stream<Instant> after(Instant after) {
        return Stream.iterate(next(after), Optional::isPresent, start -> next(start.orElseThrow()))
                .map(Optional::orElseThrow);
    }

    /** Just after a gap, starts that it moved are still to come, so read the clock as it was before. */
    private LocalDateTime searchFrom(Instant after) {
        ZoneOffsetTransition change = zone.getRules().previousTransition(after.plusNanos(1));
        boolean justAfterGap = change != null
                && change.isGap()
                && after.isBefore(change.getInstant().plus(change.getDuration()));
        return LocalDateTime.ofInstant(
                after, justAfterGap ? requireNonNull(change).getOffsetBefore() : zone);
    }
}
