package dev.drover.trace;

import dev.drover.resources.BadInput;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Set;

/**
 * What a file cannot always say of itself. Empty text leaves it to the file.
 *
 * @param zone of the times that have no offset
 * @param column the name of the series to read, or its number from 1
 * @param dateOrder {@code dmy} or {@code mdy}
 * @param decimal {@code .} or {@code ,}
 * @param sum whether several series are added up
 */
public record TraceFormat(ZoneId zone, String column, String dateOrder, String decimal, boolean sum) {
    public static final TraceFormat PLAIN = new TraceFormat(ZoneOffset.UTC, "", "", "", false);

    public TraceFormat {
        if (!Set.of("", "dmy", "mdy").contains(dateOrder)
                || !Set.of("", ".", ",").contains(decimal)) {
            throw new BadInput("--date-order takes dmy or mdy, and --decimal a point or a comma.");
        }
    }
}
