package dev.drover.trace;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.drover.resources.BadInput;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the numbers of one column, whose decimal mark any of its cells may settle. */
final class Amounts {
    private static final Pattern BLANK = Pattern.compile("(?i)|-|nan|n/?a|#n/a|null|none|undefined");
    private static final Pattern WITH_POINT = form(',', '.');
    private static final Pattern WITH_COMMA = form('.', ',');

    /** What a dashboard writes after a number. */
    private static final Pattern UNIT =
            Pattern.compile("(?<=\\d) ?(%|[kK]|M|Mil|Bil)? ?(?:[a-z]{0,8}/(?:s|m|min)|[rqm]ps)?$");

    private static final Map<String, Integer> POWERS = Map.of("%", -2, "k", 3, "K", 3, "M", 6, "Mil", 6, "Bil", 9);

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
        String number = withoutUnit(cell);
        return WITH_POINT.matcher(number).matches()
                || WITH_COMMA.matcher(number).matches();
    }

    static boolean isBlank(String cell) {
        return BLANK.matcher(cell).matches();
    }

    static double fromPercent(double percent) {
        return shift(percent, -2);
    }

    /** In decimal, so that 1.1 K is the same number as 1100. */
    private static double shift(double value, int power) {
        return power == 0 || !Double.isFinite(value)
                ? value
                : BigDecimal.valueOf(value).scaleByPowerOfTen(power).doubleValue();
    }

    private static String withoutUnit(String cell) {
        return cell.isEmpty() || Character.isDigit(cell.charAt(cell.length() - 1))
                ? cell
                : UNIT.matcher(cell).replaceFirst("");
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
        boolean point = WITH_POINT.matcher(withoutUnit(cell)).matches();
        if (point != WITH_COMMA.matcher(withoutUnit(cell)).matches()) {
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
        String number = withoutUnit(cell);
        if ((comma ? WITH_COMMA : WITH_POINT).matcher(number).matches()) {
            double value = Double.parseDouble(com.google.common.base.CharMatcher.anyOf((comma ? "." : ",") + " '\u2019")
                    .removeFrom(number)
                    .replace(',', '.'));
            Matcher unit = UNIT.matcher(cell);
            return number.length() < cell.length() && unit.find()
                    ? shift(value, POWERS.getOrDefault(Strings.nullToEmpty(unit.group(1)), 0))
                    : value;
        }
        if (isBlank(cell)) {
            return Double.NaN;
        }
        throw new BadInput(
                "line " + line + " has '" + Ascii.truncate(cell, 60, "...")
                        + "' where the load should be. Write a number with no unit, and with the same decimal mark as the other rows.");
    }
}
