package dev.drover.compute;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.drover.http.Reply;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import dev.drover.resources.Refusal;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Building and reading JSON trees. What reads one refuses a wrong type, and names the field. */
final class Json {
    private static final int DEEPEST = 32;
    private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

    private Json() {}

    /** An object from names and values in turn. */
    static JsonObject of(Object... members) {
        return with(new JsonObject(), members);
    }

    @CanIgnoreReturnValue
    static JsonObject with(JsonObject object, Object... members) {
        for (int i = 0; i < members.length; i += 2) {
            object.add(
                    (String) members[i],
                    members[i + 1] instanceof JsonElement value ? value : GSON.toJsonTree(members[i + 1]));
        }
        return object;
    }

    static <T> JsonArray array(Iterable<T> items, Function<? super T, ? extends JsonElement> view) {
        JsonArray array = new JsonArray();
        items.forEach(item -> array.add(view.apply(item)));
        return array;
    }

    static Reply reply(int status, JsonObject body) {
        return new Reply(status, "application/json; charset=UTF-8", GSON.toJson(body) + "\n");
    }

    /** An empty body is an empty object. */
    static JsonObject parse(String body) {
        if (body.isBlank()) {
            return new JsonObject();
        }
        JsonReader reader = new JsonReader(new StringReader(body));
        reader.setStrictness(Strictness.STRICT);
        reader.setNestingLimit(DEEPEST);
        try {
            if (JsonParser.parseReader(reader) instanceof JsonObject object
                    && reader.peek() == JsonToken.END_DOCUMENT) {
                return object;
            }
        } catch (JsonParseException | IOException _) {
            // Reported below, with the place that the reader reached.
        }
        throw Failure.unreadable("Invalid JSON payload received%s. Send one JSON object, nested at most %d deep."
                .formatted(Ascii.truncate(reader.toString().replace("JsonReader", ""), 200, "..."), DEEPEST));
    }

    static JsonObject object(JsonElement value, FieldPath at) {
        if (value instanceof JsonObject object) {
            return object;
        }
        throw refusal(value, at, "Write an object.");
    }

    /** Without its nulls, which some clients send for an empty list. */
    static List<JsonElement> items(@Nullable JsonElement value, FieldPath at) {
        if (value == null || value.isJsonNull()) {
            return List.of();
        }
        if (value instanceof JsonArray array) {
            return array.asList().stream().filter(item -> !item.isJsonNull()).toList();
        }
        throw refusal(value, at, "Write an array.");
    }

    static String text(@Nullable JsonElement value, FieldPath at) {
        if (value instanceof JsonPrimitive text && text.isString()) {
            return text.getAsString();
        }
        throw refusal(value, at, "Write a string.");
    }

    static boolean truth(JsonElement value, FieldPath at) {
        if (value instanceof JsonPrimitive truth && truth.isBoolean()) {
            return truth.getAsBoolean();
        }
        throw refusal(value, at, "Write true or false.");
    }

    /** Clients send numbers both bare and as strings. */
    static BigDecimal number(JsonElement value, FieldPath at) {
        try {
            if (value instanceof JsonPrimitive number) {
                return number.getAsBigDecimal();
            }
        } catch (NumberFormatException _) {
            // Reported below, like any other type.
        }
        throw refusal(value, at, "Write a number.");
    }

    static Refusal refusal(@Nullable JsonElement value, FieldPath at, String remedy) {
        Object shown = value instanceof JsonPrimitive primitive ? primitive.getAsString() : value;
        return Refusal.invalid(List.of(Problem.of(at, shown, remedy)));
    }

    /** Whether it holds nothing but nulls and empty strings. */
    static boolean isEmpty(@Nullable JsonElement value) {
        return switch (value) {
            case JsonObject object -> object.asMap().values().stream().allMatch(Json::isEmpty);
            case JsonArray array -> array.asList().stream().allMatch(Json::isEmpty);
            case JsonPrimitive primitive -> primitive.getAsString().isEmpty();
            case null, default -> true;
        };
    }

    static JsonElement withoutNulls(JsonElement value) {
        if (value instanceof JsonObject object) {
            JsonObject kept = new JsonObject();
            object.asMap().forEach((name, member) -> {
                if (!member.isJsonNull()) {
                    kept.add(name, withoutNulls(member));
                }
            });
            return kept;
        }
        return value.isJsonArray() ? array(items(value, FieldPath.ROOT), Json::withoutNulls) : value;
    }
}
