package dev.drover.resources;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request that was refused, having changed nothing. */
public final class Refusal extends RuntimeException {
    /** Chosen by what the caller should do next. */
    public enum Code {
        INVALID,
        NOT_FOUND,
        ALREADY_EXISTS,
        IN_USE,
        /** The resource is being deleted. */
        NOT_READY,
        /** The request is well formed, but the state of things does not allow it. */
        CONDITION_NOT_MET,
        STALE,
        UNAVAILABLE,
        /** Too much is under way at once, so the same request may succeed shortly. */
        OVERLOADED,
        /** The server has no room for more until an operator makes some. */
        FULL,
        /** No server that leads has answered. A change may or may not have been made. */
        NO_LEADER,
        UNAUTHENTICATED,
        FORBIDDEN
    }

    /** What users are told of any failure that is no refusal. */
    public static final String FAULT = "This is a fault in Drover; the server's log has the details.";

    private final Code code;
    private final transient List<Problem> problems;

    public Refusal(Code code, String message) {
        this(code, message, List.of());
    }

    private Refusal(Code code, String message, List<Problem> problems) {
        super(message);
        this.code = code;
        this.problems = problems;
    }

    public static Refusal invalid(List<Problem> problems) {
        String message = problems.stream()
                .map(problem -> problem.describe(problem.path().toString()))
                .collect(joining("\n"));
        return new Refusal(Code.INVALID, message, problems);
    }

    public static Refusal invalid(String field, @Nullable Object value, String remedy) {
        return invalid(List.of(Problem.of(FieldPath.of(field), value, remedy)));
    }

    public static Refusal leaderLost() {
        return new Refusal(
                Code.NO_LEADER,
                "The leading server, or its database, cannot be reached. Instances are left alone. Try again in a few seconds; a change may or may not have been made.");
    }

    public static Refusal unreachable(String zone) {
        return new Refusal(Code.UNAVAILABLE, "The zone '" + zone + "' cannot be reached. See `drover zones list`.");
    }

    public static Refusal notFound(String path) {
        return new Refusal(Code.NOT_FOUND, "The resource '" + path + "' was not found");
    }

    public Code code() {
        return code;
    }

    public List<Problem> problems() {
        return problems;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
