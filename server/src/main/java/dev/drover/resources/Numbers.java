package dev.drover.resources;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;

/** Numbers as people and scripts write them in a sample. */
public final class Numbers {
    private Numbers() {}

    /** For people: with two decimals at most, and from 1,000 with none. */
    public static String show(double value) {
        return new java.text.DecimalFormat(
                        value < 1000 ? "0.##" : "#,##0", java.text.DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(value);
    }

    /** Plain decimals only: Java's own parser would read "5d" and "0x1p3" too. */
    public static Optional<Double> parse(String text) {
        try {
            return Optional.of(new BigDecimal(text).doubleValue());
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }
}
