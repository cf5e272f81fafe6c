package dev.drover.compute;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.drover.resources.Refusal;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One request, taken apart. A part that its URL lacks is empty.
 *
 * @param location {@code global}, {@code aggregated}, {@code zones/ZONE} or {@code regions/REGION}
 * @param action what follows the name, such as {@code resize}
 */
record Call(
        String verb,
        String url,
        Links links,
        String location,
        String collection,
        String name,
        String action,
        Map<String, String> query,
        JsonObject body) {
    private static final Pattern URL = Pattern.compile("/compute/(v1|beta)/projects/([^/]+)"
            + "(?:/(global|aggregated|(?:zones|regions)/[^/]+)(?=/[^/]))?(?:/([^/]+))?(?:/([^/]+))?(?:/(.+?))?/?");

    static Call of(String verb, String url, Map<String, String> query, String body) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw Failure.notImplemented(verb + " " + url);
        }
        IntFunction<String> part = group -> requireNonNullElse(parts.group(group), "");
        return new Call(
                verb,
                url,
                new Links(part.apply(1), part.apply(2)),
                part.apply(3),
                part.apply(4),
                part.apply(5),
                part.apply(6),
                query,
                Json.parse(body));
    }

    /** A standard method's name, or else the HTTP verb and the action. */
    String method() {
        if (!action.isEmpty()) {
            return collection.equals("images") && name.equals("family") ? verb + " getFromFamily" : verb + " " + action;
        }
        return switch (verb) {
            case "GET" -> name.isEmpty() ? "list" : "get";
            case "POST" -> name.isEmpty() ? "insert" : "POST " + name;
            case "PATCH" -> "patch";
            case "PUT" -> "update";
            default -> Ascii.toLowerCase(verb);
        };
    }

    /** Some methods that only read are posted. */
    boolean isRead() {
        return verb.equals("GET") || method().startsWith("POST list") || method().equals("POST wait");
    }

    String methodName() {
        return method().substring(method().indexOf(' ') + 1);
    }

    String scope() {
        return location.replaceFirst("/.*", "");
    }

    boolean isAggregated() {
        return location.equals("aggregated");
    }

    /** The path of the project, or of its location. */
    String parent() {
        return "projects/" + links.project() + (location.isEmpty() || isAggregated() ? "" : "/" + location);
    }

    String path() {
        return parent() + "/" + collection + "/" + name;
    }

    /** The same call about another resource in the same location. */
    Call about(String otherCollection, String otherName) {
        return new Call(verb, url, links, location, otherCollection, otherName, action, query, body);
    }

    String parameter(String parameter) {
        return query.getOrDefault(parameter, "");
    }

    OptionalInt number(String parameter) {
        String text = parameter(parameter);
        if (text.isEmpty()) {
            return OptionalInt.empty();
        }
        Integer number = com.google.common.primitives.Ints.tryParse(text);
        if (number == null || number < 0) {
            throw Failure.parameter(parameter, text, "Write a whole number of 0 or more.");
        }
        return OptionalInt.of(number);
    }

    /** A member that the body must have. */
    JsonElement member(String member) {
        JsonElement value = body.get(member);
        if (value == null || value.isJsonNull()) {
            throw Refusal.invalid(member, null, "Set it.");
        }
        return value;
    }
}
