package dev.drover.compute;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.Fields;
import dev.drover.v1.FieldRules;
import java.util.List;
import java.util.Set;

/** From a message to Compute's JSON. */
final class ToJson {
    private static final Set<String> IMPLIED_BY_LINK = Set.of("path", "etag", "project");

    private final Links links;

    ToJson(Links links) {
        this.links = links;
    }

    JsonObject message(Message message) {
        JsonObject json = new JsonObject();
        message.getAllFields().forEach((field, value) -> {
            FieldRules rules = Fields.rules(field);
            if (rules.getExtras()) {
                JsonParser.parseString((String) value).getAsJsonObject().asMap().forEach(json.asMap()::putIfAbsent);
            } else if (!rules.getDroverOnly() && !IMPLIED_BY_LINK.contains(field.getName())) {
                json.add(field.getJsonName(), Forms.of(field).write().apply(field(field, value), links));
            }
        });
        return json;
    }

    private JsonElement field(FieldDescriptor field, Object value) {
        if (field.isMapField()) {
            JsonObject map = new JsonObject();
            for (Object entry : (List<?>) value) {
                map.add(Fields.text((Message) entry, "key"), value(field, Fields.get((Message) entry, "value")));
            }
            return map;
        }
        return field.isRepeated() ? Json.array((List<?>) value, item -> value(field, item)) : value(field, value);
    }

    private JsonElement value(FieldDescriptor field, Object value) {
        return switch (value) {
            case Message nested -> message(nested);
            case Boolean truth -> new JsonPrimitive(truth);
            case Long number -> new JsonPrimitive(number.toString());
            case Number number -> new JsonPrimitive(number);
            case EnumValueDescriptor choice -> new JsonPrimitive(choice.getName());
            default -> new JsonPrimitive(text(field, (String) value));
        };
    }

    private String text(FieldDescriptor field, String text) {
        return switch (field.getName()) {
            case "zone" -> links.zone(text);
            case "region" -> links.region(text);
            default -> Fields.rules(field).getRefersTo().isEmpty() ? text : links.of(text);
        };
    }
}
