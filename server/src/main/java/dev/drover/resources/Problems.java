package dev.drover.resources;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects every problem of one resource, passing over the values that are not known yet. */
public final class Problems {
    private final Set<FieldPath> unknown = new HashSet<>();
    private final Set<Problem> found = new LinkedHashSet<>();

    public void markUnknown(FieldPath path) {
        unknown.add(path);
    }

    /** Whether these values, and all that is inside them, are known. A rule across fields asks before it judges. */
    public boolean known(FieldPath... paths) {
        return unknown.isEmpty()
                || Arrays.stream(paths)
                        .allMatch(path ->
                                unknown.stream().noneMatch(other -> path.startsWith(other) || other.startsWith(path)));
    }

    /** Reports a problem, unless the value at that path is unknown. */
    public void add(FieldPath path, @Nullable Object value, String remedy) {
        if (unknown.stream().noneMatch(path::startsWith)) {
            found.add(Problem.of(path, value, remedy));
        }
    }

    public List<Problem> list() {
        return List.copyOf(found);
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw Refusal.invalid(list());
        }
    }
}
