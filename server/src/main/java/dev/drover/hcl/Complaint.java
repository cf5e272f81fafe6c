package dev.drover.hcl;

import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import org.jspecify.annotations.Nullable;

/** An error or a warning to show, at a place in the configuration. */
public record Complaint(boolean isError, String summary, String detail, FieldPath at) {
    public static Complaint error(String summary, String detail) {
        return new Complaint(true, summary, detail, FieldPath.ROOT);
    }

    public static Complaint invalid(Spelling spelling, String detail) {
        return new Complaint(true, "Invalid " + spelling.name(), detail, spelling.pointer());
    }

    /** About an attribute that no message has. */
    public static Complaint invalid(String name, @Nullable Object value, String remedy) {
        FieldPath path = FieldPath.of(name);
        return invalid(
                new Spelling(path, value == null ? FieldPath.ROOT : path),
                Problem.of(path, value, remedy).describe(name));
    }

    public static Complaint warning(String summary, String detail, FieldPath at) {
        return new Complaint(false, summary, detail, at);
    }
}
