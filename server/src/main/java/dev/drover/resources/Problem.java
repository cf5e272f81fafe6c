package dev.drover.resources;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;

/**
 * One thing wrong with a resource.
 *
 * @param value the bad value, or null if the field is missing
 * @param remedy why it is wrong and what to do, in whole sentences
 */
public record Problem(FieldPath path, @Nullable String value, String remedy) {
    private static final int LONGEST_QUOTE = 200;

    public static Problem of(FieldPath path, @Nullable Object value, String remedy) {
        return new Problem(path, value == null ? null : Ascii.truncate(value.toString(), LONGEST_QUOTE, "..."), remedy);
    }

    /** The whole message, given the interface's own name for the field. */
    public String describe(String field) {
        return value == null
                ? "Required field '%s' not specified. %s".formatted(field, remedy)
                : "Invalid value for field '%s': '%s'. %s".formatted(field, value, remedy);
    }
}
