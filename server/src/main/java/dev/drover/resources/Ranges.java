package dev.drover.resources;

import dev.drover.v1.FieldRules;
import java.math.BigDecimal;

/** A field's numeric limits in words. */
public final class Ranges {
    private Ranges() {}

    /** Such as "from 0 to 3600"; "that is finite" if there is no limit. */
    public static String describe(FieldRules rules) {
        if (rules.hasMin()) {
            return rules.hasMax()
                    ? "from " + plain(rules.getMin()) + " to " + plain(rules.getMax())
                    : "of " + plain(rules.getMin()) + " or more";
        }
        if (rules.hasAbove()) {
            return "above " + plain(rules.getAbove()) + (rules.hasMax() ? " and at most " + plain(rules.getMax()) : "");
        }
        return "that is finite";
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
