package dev.drover.trace;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.drover.resources.BadInput;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the times of one column. What one cell leaves open, such as the order of day and month, the others may settle. */
final class Times {
    private static final String CLOCK =
            "(?:(?:T|,? +|,? at )(?<hour>\\d{1,2})[:.](?<minute>\\d\\d)(?:[:.](?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)? ?(?<half>[AP]\\.?M\\.?)?)?"
                    + " ?(?<offset>Z|(?:UTC|GMT)?[+-]\\d\\d(?::?\\d\\d)?|UTC|GMT)?(?: UTC)?(?: \\([^()]*\\))?";
    private static final String PART = "\\d{1,4}|[A-Z]{3,9}";
    private static final Pattern TIME = Pattern.compile(
            "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?<a>" + PART + ")(?:st|nd|rd|th)?(?<mark>[-/. ]) ?(?<b>"
                    + PART + ")(?:st|nd|rd|th)?[-/., ] ?(?<c>\\d{1,4})" + CLOCK,
            Pattern.CASE_INSENSITIVE);

    private static final Pattern YEAR_FIRST = Pattern.compile("\\d{4}");

    /** Seconds or milliseconds, from 1973 on. */
    private static final Pattern EPOCH = Pattern.compile("\\d{9,10}(\\.\\d+)?|(\\d{12,13})");

    private final ZoneId zone;
    private String order;
    private boolean studied;
    private String doubt = "";
    private long previous = Long.MIN_VALUE;

    Times(TraceFormat format) {
        zone = format.zone();
        order = format.dateOrder();
    }

    static boolean isOne(String cell) {
        return TIME.matcher(cell).matches() || EPOCH.matcher(cell).matches();
    }

    /** Whether {@link #study} must see the column before this cell is parsed. One that opens with a year is clear. */
    boolean needsStudy(String cell) {
        return !studied && order.isEmpty() && !YEAR_FIRST.matcher(cell).lookingAt();
    }

    /** Returns whether the order is settled. */
    boolean study(String cell, long line) {
        studied = true;
        Matcher time = TIME.matcher(cell);
        if (!time.matches() || !needsOrder(time)) {
            return false;
        }
        int first = Integer.parseInt(time.group("a"));
        int second = Integer.parseInt(time.group("b"));
        if (first > 12 || second > 12 || time.group("mark").equals(".")) {
            order = second > 12 ? "mdy" : "dmy";
        } else if (first != second && doubt.isEmpty()) {
            doubt = "line " + line + " has the time '" + cell
                    + "', which could have its day or its month first. Add --date-order dmy or mdy.";
        }
        return !order.isEmpty();
    }

    private static boolean needsOrder(Matcher time) {
        return time.group("a").length() <= 2
                && Character.isDigit(time.group("b").charAt(0));
    }

    /** In milliseconds since 1970. */
    long parse(String cell, long line) {
        if (order.isEmpty() && !doubt.isEmpty()) {
            throw new BadInput(doubt);
        }
        Matcher time = TIME.matcher(cell);
        try {
            if (time.matches()) {
                previous = place(LocalDateTime.of(date(time), clock(time)), time.group("offset"));
                return previous;
            }
            Matcher epoch = EPOCH.matcher(cell);
            if (epoch.matches()) {
                return new BigDecimal(cell)
                        .movePointRight(epoch.group(2) == null ? 3 : 0)
                        .longValue();
            }
        } catch (DateTimeException | NumberFormatException _) {
            // Reported below, like any other text.
        }
        throw new BadInput("line " + line + " has '" + Ascii.truncate(cell, 60, "...")
                + "' where a time should be. Write one such as 2027-03-15 07:00:00, or remove the row.");
    }

    private LocalDate date(Matcher time) {
        String a = time.group("a");
        String b = time.group("b");
        String c = time.group("c");
        if (a.length() == 4 && Character.isDigit(a.charAt(0))) {
            return LocalDate.of(Integer.parseInt(a), month(b), Integer.parseInt(c));
        }
        int year = Integer.parseInt(c) + (c.length() <= 2 ? 2000 : 0);
        boolean monthFirst = !Character.isDigit(a.charAt(0)) || (needsOrder(time) && order.equals("mdy"));
        return LocalDate.of(year, month(monthFirst ? a : b), Integer.parseInt(monthFirst ? b : a));
    }

    private static int month(String text) {
        return Character.isDigit(text.charAt(0))
                ? Integer.parseInt(text)
                : Stream.of(Month.values())
                        .filter(month -> month.name().startsWith(Ascii.toUpperCase(text)))
                        .mapToInt(Month::getValue)
                        .findFirst()
                        .orElse(0);
    }

    private static LocalTime clock(Matcher time) {
        ToIntFunction<String> part = name -> time.group(name) == null ? 0 : Integer.parseInt(time.group(name));
        String half = time.group("half");
        int hour = half == null
                ? part.applyAsInt("hour")
                : part.applyAsInt("hour") % 12 + (Ascii.toUpperCase(half.charAt(0)) == 'P' ? 12 : 0);
        int nanos =
                time.group("fraction") == null ? 0 : Integer.parseInt(Strings.padEnd(time.group("fraction"), 9, '0'));
        return LocalTime.of(hour, part.applyAsInt("minute"), part.applyAsInt("second"), nanos);
    }

    /** When the clocks go back, a local time that does not follow the row before belongs to the second pass. */
    private long place(LocalDateTime local, @Nullable String offset) {
        ZonedDateTime placed = local.atZone(offset == null ? zone : ZoneId.of(Ascii.toUpperCase(offset)));
        long first = placed.toInstant().toEpochMilli();
        return first <= previous ? placed.withLaterOffsetAtOverlap().toInstant().toEpochMilli() : first;
    }
}
