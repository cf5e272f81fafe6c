package dev.drover.trace;

import dev.drover.resources.BadInput;
import java.time.ZoneId;
import java.util.Set;

/**
 * What a CSV file cannot always say of itself. Empty text leaves it to the file.
 *
 * @param zone of the times that have no offset
 * @param column the heading of the load's column, or its number from 1
 * @param dateOrder {@code dmy} or {@code mdy}
 * @param decimal {@code .} or {@code ,}
 */
public record TraceFormat(ZoneId zone, String column, String dateOrder, String decimal) {
    public TraceFormat {
        if (!Set.of("", "dmy", "mdy").contains(dateOrder)
                || !Set.of("", ".", ",").contains(decimal)) {
            throw new BadInput("--date-order takes dmy or mdy, and --decimal a point or a comma.");
        }
    }
}
