package dev.drover.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import dev.drover.control.OperationLog;
import dev.drover.resources.Paths;
import dev.drover.state.Operation;
import dev.drover.v1.ErrorDetail;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Every write answers with an operation. Only a group's deletion can still be running by then. */
final class Operations {
    private static final Pattern REQUEST_ID =
            Pattern.compile("(?![0-]*$)\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** The official provider polls a running operation only every 10 s, so a short wait saves it a long one. */
    private static final Duration REPLY_WAIT = Duration.ofSeconds(15);

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

    private final OperationLog log;

    Operations(OperationLog log) {
        this.log = log;
    }

    void addTo(Methods methods) {
        methods.add(
                "operations",
                Scope.ANY,
                "get",
                call -> view(log.get(call.path()).join(), call.links()));
        methods.add("operations", Scope.ANY, "POST wait", call -> view(await(call.path(), LONGEST_WAIT), call.links()));
        methods.add(
                "operations",
                Scope.ANY,
                "list",
                call -> Listings.of(
                        call,
                        "operation",
                        token -> log.list(call.parent(), token).join(),
                        Operation::getPath,
                        operation -> view(operation, call.links())));
    }

    /** @param change runs on the loop, all or nothing */
    JsonObject perform(Call call, String type, Supplier<OperationLog.Effect> change) {
        String path = call.parent() + "/operations/operation-" + name(call);
        Operation operation = log.perform(path, type, change).join();
        return view(operation.getRunning() ? await(path, REPLY_WAIT) : operation, call.links());
    }

    /** A repeated request gets the name that it had the first time. */
    private static String name(Call call) {
        String id = call.parameter("requestId");
        if (id.isEmpty()) {
            return UUID.randomUUID().toString();
        }
        if (!REQUEST_ID.matcher(id).matches()) {
            throw Failure.parameter("requestId", id, "Write a UUID that is not all zeros.");
        }
        return UUID.nameUUIDFromBytes(String.join(
                                " ",
                                id,
                                call.method(),
                                call.path(),
                                String.valueOf(call.body().get("name")))
                        .getBytes(UTF_8))
                .toString();
    }

    private Operation await(String path, Duration limit) {
        Operation begun = log.get(path).join();
        return log.whenDone(path)
                .completeOnTimeout(begun, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static JsonObject view(Operation operation, Links links) {
        String time = Instant.ofEpochMilli(operation.getStartedAt()).toString();
        JsonObject json = Json.of(
                "kind", "compute#operation",
                "id", Long.toString(operation.getId()),
                "name", Paths.name(operation.getPath()),
                "operationType", operation.getType(),
                "targetLink", links.of(operation.getTarget()),
                "targetId", Long.toString(operation.getTargetId()),
                "status", operation.getRunning() ? "RUNNING" : "DONE",
                "progress", operation.getRunning() ? 0 : 100,
                "insertTime", time,
                "startTime", time,
                "selfLink", links.of(operation.getPath()));
        String location = Links.location(operation.getPath());
        if (!location.equals("global")) {
            json.addProperty(location.startsWith("zones/") ? "zone" : "region", links.inProject(location));
        }
        if (operation.getWarningsCount() > 0) {
            json.add("warnings", Json.array(operation.getWarningsList(), Operations::warning));
        }
        return json;
    }

    /** gcloud looks for these two keys to tell which instances were skipped. */
    private static JsonObject warning(ErrorDetail warning) {
        return Json.of(
                "code",
                warning.getCode(),
                "message",
                warning.getMessage(),
                "data",
                List.of(
                        Json.of("key", "instance", "value", Paths.ofLink(warning.getInstance())),
                        Json.of("key", "validation_error", "value", warning.getMessage())));
    }
}
