package dev.drover.trace;

import com.google.common.base.Ascii;
import dev.drover.resources.BadInput;
import java.util.regex.Pattern;

/** Reads the numbers of one column, whose decimal mark any of its cells may settle. */
final class Amounts {
    private static final Pattern BLANK = Pattern.compile("(?i)|-|nan|n/?a|#n/a|null|none|undefined");
    private static final Pattern WITH_POINT = form(',', '.');
    private static final Pattern WITH_COMMA = form('.', ',');

    private final boolean commaSeparated;
    private String decimal;
    private boolean studied;
    private String doubt = "";

    /** @param commaSeparated whether the file is, which those who write a decimal comma avoid */
    Amounts(TraceFormat format, boolean commaSeparated) {
        this.commaSeparated = commaSeparated;
        decimal = format.decimal();
    }

    private static Pattern form(char grouping, char mark) {
        return Pattern.compile(
                "[-+]?(?=[%2$s]?\\d)(?:\\d*|[1-9]\\d{0,2}(?:[%1$s '\u2019]\\d{3})+)(?:[%2$s]\\d*)?(?:[eE][-+]?\\d{1,3})?"
                        .formatted(grouping, mark));
    }

    static boolean isOne(String cell) {
        return WITH_POINT.matcher(cell).matches() || WITH_COMMA.matcher(cell).matches();
    }

    /** Whether {@link #study} must see the column before this cell is parsed. */
    boolean needsStudy(String cell) {
        return !studied && decimal.isEmpty() && hasMark(cell);
    }

    private static boolean hasMark(String cell) {
        return cell.indexOf('.') >= 0 || cell.indexOf(',') >= 0;
    }

    /** Returns whether the mark is settled. */
    boolean study(String cell, long line) {
        studied = true;
        if (!hasMark(cell)) {
            return false;
        }
        boolean point = WITH_POINT.matcher(cell).matches();
        if (point != WITH_COMMA.matcher(cell).matches()) {
            decimal = point ? "." : ",";
        } else if (point && doubt.isEmpty() && !(commaSeparated && cell.contains("."))) {
            doubt = "line " + line + " has the value '" + cell
                    + "', whose mark could be a decimal one or separate thousands. Add --decimal . or --decimal ,";
        }
        return !decimal.isEmpty();
    }

    /** NaN if the cell says that it has no value. */
    double parse(String cell, long line) {
        if (decimal.isEmpty() && !doubt.isEmpty()) {
            throw new BadInput(doubt);
        }
        boolean comma = decimal.equals(",");
        if ((comma ? WITH_COMMA : WITH_POINT).matcher(cell).matches()) {
            return Double.parseDouble(com.google.common.base.CharMatcher.anyOf((comma ? "." : ",") + " '\u2019")
                    .removeFrom(cell)
                    .replace(',', '.'));
        }
        if (BLANK.matcher(cell).matches()) {
            return Double.NaN;
        }
        throw new BadInput(
                "line " + line + " has '" + Ascii.truncate(cell, 60, "...")
                        + "' where the load should be. Write a number with no unit, and with the same decimal mark as the other rows.");
    }
}
