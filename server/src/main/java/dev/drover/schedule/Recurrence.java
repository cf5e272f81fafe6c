package dev.drover.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as a form asks for it, where that can say the same as its cron text.
 *
 * @param days for a weekly one 1 to 7 from Monday, and for a monthly one 1 to 31
 * @param date for one that happens once
 */
public record Recurrence(
        Every every,
        LocalTime time,
        SortedSet<Integer> days,
        @Nullable LocalDate date) {
    public enum Every {
        ONCE,
        DAY,
        WEEK,
        MONTH
    }

    /** @throws ScheduleException if a part that it needs is missing */
    public String toCron() {
        String start = time.getMinute() + " " + time.getHour() + " ";
        if (every == Every.ONCE ? date == null : every != Every.DAY && days.isEmpty()) {
            throw new ScheduleException(every == Every.ONCE ? "Choose a date." : "Choose at least one day.");
        }
        return start
                + switch (every) {
                    case ONCE ->
                        requireNonNull(date).getDayOfMonth() + " " + date.getMonthValue() + " * " + date.getYear();
                    case DAY -> "* * *";
                    case WEEK -> "* * " + days.stream().map(Recurrence::weekday).collect(joining(","));
                    case MONTH -> days.stream().map(String::valueOf).collect(joining(",")) + " * *";
                };
    }

    public static String weekday(int day) {
        return DayOfWeek.of(day).getDisplayName(java.time.format.TextStyle.SHORT, Locale.ENGLISH);
    }

    /** Of valid cron text. Empty if only cron text can say it. */
    public static Optional<Recurrence> of(String cron) {
        List<String> fields = Splitter.on(com.google.common.base.CharMatcher.whitespace())
                .omitEmptyStrings()
                .splitToList(cron + " *");
        List<BitSet> values = com.google.common.collect.Streams.zip(
                        java.util.Arrays.stream(CronField.values()), fields.stream(), CronField::expand)
                .toList();
        String stars = IntStream.range(2, 6)
                .mapToObj(i -> fields.get(i).equals("*") ? "*" : values.get(i).cardinality() == 1 ? "1" : "n")
                .collect(joining());
        if (values.get(0).cardinality() > 1 || values.get(1).cardinality() > 1) {
            return Optional.empty();
        }
        IntUnaryOperator first = field -> values.get(field).nextSetBit(0);
        LocalTime time = LocalTime.of(first.applyAsInt(1), first.applyAsInt(0));
        IntFunction<SortedSet<Integer>> days = field -> values.get(field).stream()
                .map(day -> day == 0 ? 7 : day)
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
        return Optional.ofNullable(
                switch (stars) {
                    case "****" -> new Recurrence(Every.DAY, time, new TreeSet<>(), null);
                    case "**1*", "**n*" -> new Recurrence(Every.WEEK, time, days.apply(4), null);
                    case "1***", "n***" -> new Recurrence(Every.MONTH, time, days.apply(2), null);
                    case "11*1" ->
                        java.time.YearMonth.of(first.applyAsInt(5), first.applyAsInt(3))
                                        .isValidDay(first.applyAsInt(2))
                                ? new Recurrence(
                                        Every.ONCE,
                                        time,
                                        new TreeSet<>(),
                                        LocalDate.of(first.applyAsInt(5), first.applyAsInt(3), first.applyAsInt(2)))
                                : null;
                    default -> null;
                });
    }
}
