package dev.drover.http;

import com.google.gson.Gson;
import dev.drover.resources.Refusal;

public record Reply(int status, String contentType, String body) {
    public static final String FAULT = "This is a fault in Drover; the server's log has the details.";

    static Reply text(int status, String text) {
        return new Reply(status, "text/plain; charset=utf-8", text.isEmpty() ? "" : text + "\n");
    }

    static Reply json(Object value) {
        return new Reply(200, "application/json", new Gson().toJson(value) + "\n");
    }

    static Reply of(Refusal refusal) {
        return text(
                switch (refusal.code()) {
                    case INVALID -> 400;
                    case NOT_FOUND -> 404;
                    case ALREADY_EXISTS, IN_USE, NOT_READY, CONDITION_NOT_MET, STALE -> 409;
                    case UNAVAILABLE -> 503;
                },
                refusal.getMessage());
    }
}
