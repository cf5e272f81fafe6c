package dev.drover.rehearse;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.drover.resources.BadInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The outline of a configuration in Terraform's JSON syntax, where only its type says how many labels a block has. */
final class JsonConfig implements ConfigFile {
    private static final Map<String, Map<String, Integer>> LABELS_WITHIN = Map.of(
            "",
            Map.of(
                    "resource",
                    2,
                    "data",
                    2,
                    "ephemeral",
                    2,
                    "action",
                    2,
                    "provider",
                    1,
                    "module",
                    1,
                    "check",
                    1,
                    "terraform",
                    0,
                    "removed",
                    0),
            "terraform",
            Map.of("required_providers", 0),
            "check",
            Map.of("data", 2),
            "resource",
            Map.of("provisioner", 1, "lifecycle", 0),
            "data",
            Map.of("lifecycle", 0),
            "removed",
            Map.of("provisioner", 1));

    private final JsonElement root;
    private final List<Item> items;

    JsonConfig(String text) {
        try {
            root = JsonParser.parseString(text);
        } catch (JsonParseException _) {
            throw new BadInput("it is not valid JSON");
        }
        items = objects(root).flatMap(object -> body("", object).stream()).toList();
    }

    @Override
    public List<Item> items() {
        return items;
    }

    /** Of members with the same name this has only the last, so Terraform sees no more than was checked. */
    @Override
    public String text() {
        return new GsonBuilder()
                .serializeNulls()
                .disableHtmlEscaping()
                .setPrettyPrinting()
                .create()
                .toJson(root);
    }

    private static List<Item> body(String owner, JsonObject object) {
        List<Item> found = new ArrayList<>();
        object.asMap().forEach((type, value) -> {
            Runnable removal = () -> object.remove(type);
            Integer labels = LABELS_WITHIN.getOrDefault(owner, Map.of()).get(type);
            if (labels != null) {
                addBlocks(type, List.of(), labels, value, removal, found);
            } else if (!type.equals("//")) {
                found.add(new Item(type, List.of(), value.toString(), List.of(), removal));
            }
        });
        return found;
    }

    private static void addBlocks(
            String type, List<String> labels, int left, JsonElement value, Runnable removal, List<Item> found) {
        objects(value).forEach(object -> {
            if (left == 0) {
                found.add(new Item(type, labels, "", body(type, object), removal));
            } else {
                object.asMap()
                        .forEach((label, inner) -> addBlocks(
                                type,
                                Stream.concat(labels.stream(), Stream.of(label)).toList(),
                                left - 1,
                                inner,
                                // Blocks of this type with other labels stay.
                                () -> object.remove(label),
                                found));
            }
        });
    }

    private static Stream<JsonObject> objects(JsonElement value) {
        return (value instanceof JsonArray array ? array.asList().stream() : Stream.of(value))
                .filter(JsonElement::isJsonObject)
                .map(JsonElement::getAsJsonObject);
    }
}
