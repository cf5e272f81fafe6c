package dev.drover.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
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

    /** What a change of the clocks does to a window, in words; empty if nothing. */
    public String clockChange(Instant start, Duration length) {
        ZonedDateTime local = start.atZone(zone);
        LocalDateTime wall = local.toLocalDateTime();
        if (!cron.next(wall.minusMinutes(1)).equals(Optional.of(wall))) {
            return "moved later by a clock change, which skips its time";
        }
        if (zone.getRules().getValidOffsets(wall).size() > 1) {
            return "a clock change repeats its time, and it starts on the first pass";
        }
        int shift = start.plus(length).atZone(zone).getOffset().getTotalSeconds()
                - local.getOffset().getTotalSeconds();
        return shift == 0
                ? ""
                : "a clock change moves its end %d minutes %s by the wall clock"
                        .formatted(Math.abs(shift) / 60, shift > 0 ? "later" : "earlier");
    }

    /** For each clock change in a period, the first few starts of the windows that it does something to. */
    public Stream<Instant> touchedByClockChanges(Instant from, Instant to, Duration length) {
        return Stream.iterate(
                        zone.getRules().nextTransition(from),
                        change -> change != null && change.getInstant().isBefore(to),
                        change -> zone.getRules().nextTransition(change.getInstant()))
                .flatMap(change -> {
                    Duration shift = change.getDuration().abs();
                    return after(Comparators.max(
                                    from,
                                    change.getInstant()
                                            .minus(Comparators.max(length, shift))
                                            .minusSeconds(1)))
                            .takeWhile(
                                    start -> start.isBefore(change.getInstant().plus(shift)))
                            .filter(start -> !clockChange(start, length).isEmpty())
                            .limit(3);
                });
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
