package dev.drover.drivers.nomad;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part of Nomad's JSON, in which what is absent or null reads as empty. */
record Tree(@Nullable JsonElement json) {
    Tree at(String... names) {
        JsonElement part = json;
        for (String name : names) {
            part = part instanceof JsonObject object ? object.get(name) : null;
        }
        return new Tree(part);
    }

    String text(String... names) {
        return at(names).json instanceof JsonPrimitive value ? value.getAsString() : "";
    }

    double number(String... names) {
        return at(names).json instanceof JsonPrimitive value ? value.getAsDouble() : 0;
    }

    Set<String> names(String... names) {
        return at(names).json instanceof JsonObject object ? object.keySet() : Set.of();
    }

    /** An array's elements, or an object's values. */
    List<Tree> parts(String... names) {
        return switch (at(names).json) {
            case JsonArray array -> array.asList().stream().map(Tree::new).toList();
            case JsonObject object ->
                object.asMap().values().stream().map(Tree::new).toList();
            case null, default -> List.of();
        };
    }
}
