package dev.drover.drivers;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.List;

/** Hides secrets in output. A secret of several lines is hidden line by line. */
public final class SecretMask {
    /** Longest first, so that one which contains another is hidden whole. */
    private final List<String> lines;

    public SecretMask(Collection<String> secrets) {
        lines = secrets.stream()
                .flatMap(String::lines)
                .filter(line -> !line.isBlank())
                .sorted(comparingInt(String::length).reversed())
                .toList();
    }

    public String apply(String output) {
        String masked = output;
        for (String line : lines) {
            masked = masked.replace(line, "(secret)");
        }
        return masked;
    }

    public int longest() {
        return lines.isEmpty() ? 0 : lines.getFirst().length();
    }
}
