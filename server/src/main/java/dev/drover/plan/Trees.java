package dev.drover.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Walks JSON of which any part may be absent. */
final class Trees {
    private Trees() {}

    /** JSON null if there is none. A {@code true} stands for all that is below it, as in Terraform's marks. */
    static JsonElement at(JsonElement json, Object... steps) {
        JsonElement here = json;
        for (Object step : steps) {
            JsonElement next = here instanceof JsonObject object
                    ? object.get(step.toString())
                    : here instanceof JsonArray array && step instanceof Integer index && index < array.size()
                            ? array.get(index)
                            : isTrue(here) ? here : null;
            here = requireNonNullElse(next, com.google.gson.JsonNull.INSTANCE);
        }
        return here;
    }

    static List<JsonElement> items(JsonElement json) {
        return json instanceof JsonArray array ? array.asList() : List.of();
    }

    static Collection<JsonElement> children(JsonElement json) {
        return json instanceof JsonObject object ? object.asMap().values() : items(json);
    }

    static String text(JsonElement json) {
        return json.isJsonPrimitive() ? json.getAsString() : "";
    }

    static boolean isTrue(JsonElement json) {
        return json instanceof JsonPrimitive mark && mark.isBoolean() && mark.getAsBoolean();
    }

    static Stream<JsonElement> leaves(JsonElement json) {
        return json.isJsonPrimitive()
                ? Stream.of(json)
                : children(json).stream().flatMap(Trees::leaves);
    }

    static boolean hasMark(JsonElement json) {
        return leaves(json).anyMatch(Trees::isTrue);
    }
}
