package dev.drover.http;

import com.google.common.collect.ImmutableMap;
import com.google.gson.Gson;
import dev.drover.resources.Refusal;
import java.util.Map;

public record Reply(int status, String contentType, String body, Map<String, String> headers) {

    public Reply(int status, String contentType, String body) {
        this(status, contentType, body, Map.of());
    }

    public Reply with(Map<String, String> more) {
        return new Reply(
                status,
                contentType,
                body,
                ImmutableMap.<String, String>builder()
                        .putAll(headers)
                        .putAll(more)
                        .buildKeepingLast());
    }

    public static Reply seeOther(String location) {
        return text(303, "").with(Map.of("Location", location));
    }

    public static Reply text(int status, String text) {
        return new Reply(status, "text/plain; charset=utf-8", text.isEmpty() ? "" : text + "\n");
    }

    static Reply json(Object value) {
        return new Reply(200, "application/json", new Gson().toJson(value) + "\n");
    }

    public static Reply of(Refusal refusal) {
        return text(
                switch (refusal.code()) {
                    case INVALID -> 400;
                    case NOT_FOUND -> 404;
                    case ALREADY_EXISTS, IN_USE, NOT_READY, CONDITION_NOT_MET, STALE -> 409;
                    case UNAVAILABLE, NO_LEADER -> 503;
                    case OVERLOADED -> 429;
                    case FULL -> 507;
                    case UNAUTHENTICATED -> 401;
                    case FORBIDDEN -> 403;
                },
                refusal.getMessage());
    }
}
