package dev.drover.resources;

import java.math.BigDecimal;
import java.util.Optional;

/** Numbers as people and scripts write them in a sample. */
public final class Numbers {
    private Numbers() {}

    /** Plain decimals only: Java's own parser would read "5d" and "0x1p3" too. */
    public static Optional<Double> parse(String text) {
        try {
            return Optional.of(new BigDecimal(text).doubleValue());
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }
}
