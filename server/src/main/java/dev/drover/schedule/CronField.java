package dev.drover.schedule;

import com.google.common.base.Splitter;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One field of the dialect, which expands its text to the values that it allows. */
enum CronField {
    MINUTE("minute", 0, 59, "0-59"),
    HOUR("hour", 0, 23, "0-23"),
    DAY_OF_MONTH("day of month", 1, 31, "1-31"),
    MONTH("month", 1, 12, "1-12 or Jan-Dec"),
    DAY_OF_WEEK("day of week", 0, 7, "0-6, 1-7 or Sun-Sat"),
    YEAR("year", 2000, 2036, "2000-2036, or * for every year");

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final List<String> DAYS = List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");
    private static final int LATE_SUNDAY = 7;
    private static final Pattern TERM = Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/(\\d{1,4}))?");
    private static final Pattern QUARTZ_LETTERS = Pattern.compile("(?i)\\d*(L|W|LW)|(sun|mon|tue|wed|thu|fri|sat)L");

    private final String label;
    private final int first;
    private final int last;
    private final String allowed;

    CronField(String label, int first, int last, String allowed) {
        this.label = label;
        this.first = first;
        this.last = last;
        this.allowed = allowed;
    }

    /** Sunday comes out as 0. */
    BitSet expand(String text) {
        BitSet values = new BitSet();
        for (String term : Splitter.on(',').split(text)) {
            addTerm(term, values);
        }
        if (this == DAY_OF_WEEK && values.get(LATE_SUNDAY)) {
            values.clear(LATE_SUNDAY);
            values.set(0);
        }
        return values;
    }

    private void addTerm(String term, BitSet values) {
        if (term.contains("?")) {
            throw refuse(term, "uses ?, which is not supported. Write * instead");
        }
        if (term.contains("#")) {
            throw refuse(term, "uses #, which is not supported. Write each date as a schedule of its own");
        }
        Matcher parts = TERM.matcher(term);
        if (!parts.matches()) {
            throw refuse(term, "is not a value, range or step. Write *, 5, 1-5, */2 or a list of these");
        }
        String step = parts.group(3);
        int from = parts.group(1) == null ? first : value(parts.group(1));
        int lastOfPeriod = this == DAY_OF_WEEK && from == 0 ? LATE_SUNDAY - 1 : last;
        int to = parts.group(1) == null || step != null ? lastOfPeriod : from;
        if (parts.group(2) != null) {
            to = rangeEnd(term, from, parts.group(2));
        }
        int stride = step == null ? 1 : Integer.parseInt(step);
        if (stride == 0) {
            throw refuse(term, "has a step of 0. Write a step of 1 or more");
        }
        for (int value = from; value <= to; value += stride) {
            values.set(value);
        }
    }

    private int rangeEnd(String term, int from, String end) {
        int to = this == DAY_OF_WEEK && end.equalsIgnoreCase("sun") ? LATE_SUNDAY : value(end);
        boolean sundayTwice = from == 0 || (from == LATE_SUNDAY && !end.equals("7"));
        if (this == DAY_OF_WEEK && to == LATE_SUNDAY && sundayTwice) {
            throw refuse(term, "has Sunday at both ends. Write Sun-Sat for every day, or Sun for one");
        }
        if (to < from) {
            int lastName = this == DAY_OF_WEEK ? LATE_SUNDAY - 1 : last;
            throw refuse(
                    term,
                    "runs backward. Write it as a list of two ranges, such as %d-%d,%d-%d"
                            .formatted(from, Math.max(from, lastName), first, to));
        }
        return to;
    }

    private int value(String text) {
        List<String> names = this == MONTH ? MONTHS : this == DAY_OF_WEEK ? DAYS : List.of();
        int named = names.indexOf(text.toLowerCase(Locale.ROOT));
        if (named >= 0) {
            return first + named;
        }
        if (QUARTZ_LETTERS.matcher(text).matches()) {
            throw refuse(
                    text, "uses L or W, which are not supported. Write the days themselves, such as 28-31 or Mon-Fri");
        }
        Integer number = com.google.common.primitives.Ints.tryParse(text);
        if (number == null || number < first || number > last) {
            throw refuse(text, "is not allowed. Write " + allowed);
        }
        return number;
    }

    private ScheduleException refuse(String text, String why) {
        return new ScheduleException("The %s '%s' %s.".formatted(label, text, why));
    }
}
