package dev.drover.schedule;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;

/** IANA time zone names, from the Java runtime's own data. */
public final class TimeZones {
    private static final SortedSet<String> NAMES = new TreeSet<>(ZoneId.getAvailableZoneIds());

    private TimeZones() {}

    /**
     * Empty text means UTC.
     *
     * @throws ScheduleException for any other text that is not a zone's name
     */
    public static ZoneId parse(String name) {
        if (name.isEmpty() || NAMES.contains(name)) {
            return name.isEmpty() ? ZoneOffset.UTC : ZoneId.of(name);
        }
        String city = letters(name);
        throw new ScheduleException(NAMES.stream()
                .filter(known -> letters(known).equals(city))
                .findFirst()
                .map(known -> "This is not an IANA time zone. Did you mean '" + known + "'?")
                .orElse("This is not an IANA time zone. Write one such as 'UTC' or 'America/New_York'."));
    }

    /** The last part's letters in order, which survive a wrong case, a missing continent and swapped letters. */
    private static String letters(String name) {
        String city = name.substring(name.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
        return Arrays.toString(
                city.chars().filter(c -> c != ' ' && c != '_').sorted().toArray());
    }
}
