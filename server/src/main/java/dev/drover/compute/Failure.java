package dev.drover.compute;

import com.google.common.base.CaseFormat;
import com.google.gson.JsonArray;
import dev.drover.http.Reply;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import dev.drover.resources.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An error in Compute Engine's shape. */
final class Failure extends RuntimeException {
    private record Cause(String reason, String message) {}

    private final int status;
    private final transient List<Cause> causes;

    Failure(int status, String reason, String message) {
        this(status, List.of(new Cause(reason, message)));
    }

    private Failure(int status, List<Cause> causes) {
        this.status = status;
        this.causes = causes;
    }

    /** Never 404, which Terraform would read as "deleted". */
    static Failure notImplemented(String method) {
        return new Failure(501, "notImplemented", "Drover does not implement " + method + ".");
    }

    static Failure unreadable(String message) {
        return new Failure(400, "parseError", message);
    }

    static Failure parameter(String name, @Nullable String value, String remedy) {
        Problem problem = Problem.of(FieldPath.ROOT, value, remedy);
        return new Failure(400, reason(problem), problem.describe(name));
    }

    static Failure of(Refusal refusal) {
        String message = refusal.getMessage();
        return switch (refusal.code()) {
            case INVALID ->
                new Failure(
                        400,
                        refusal.problems().stream()
                                .map(problem -> new Cause(reason(problem), problem.describe(spell(problem.path()))))
                                .toList());
            case NOT_FOUND -> new Failure(404, "notFound", message);
            case ALREADY_EXISTS -> new Failure(409, "alreadyExists", message);
            case IN_USE -> new Failure(400, "resourceInUseByAnotherResource", message);
            case NOT_READY -> new Failure(400, "resourceNotReady", message);
            case CONDITION_NOT_MET, STALE -> new Failure(412, "conditionNotMet", message);
            case OVERLOADED -> new Failure(429, "rateLimitExceeded", message);
            case FULL -> new Failure(403, "quotaExceeded", message);
            case UNAUTHENTICATED -> new Failure(401, "authError", message);
            case FORBIDDEN -> new Failure(403, "forbidden", message);
            case UNAVAILABLE, NO_LEADER -> new Failure(503, "backendError", message);
        };
    }

    private static String reason(Problem problem) {
        return problem.value() == null ? "required" : "invalid";
    }

    private static String spell(FieldPath path) {
        FieldPath spelled = FieldPath.of("resource");
        for (FieldPath.Step step : path.steps()) {
            spelled = step instanceof FieldPath.Field(String name) && name.contains("_")
                    ? spelled.field(CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name))
                    : spelled.then(step);
        }
        return spelled.toString().replaceFirst("^resource\\.page(Token|Size)$", "page$1");
    }

    Reply reply() {
        JsonArray errors = Json.array(
                causes, cause -> Json.of("domain", "global", "reason", cause.reason(), "message", cause.message()));
        return Json.reply(
                status,
                Json.of(
                        "error",
                        Json.of("code", status, "message", causes.getFirst().message(), "errors", errors)));
    }
}
