package dev.drover.compute;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Problem;
import dev.drover.resources.Refusal;
import dev.drover.v1.FieldRules;
import java.util.List;
import java.util.Map;

/** From Compute's JSON to a message. */
final class FromJson {
    private FromJson() {}

    /** Sets the builder's fields, and returns it. */
    @CanIgnoreReturnValue
    static <B extends Message.Builder> B merge(JsonObject json, B message, FieldPath at) {
        Map<String, FieldDescriptor> fields =
                Maps.uniqueIndex(message.getDescriptorForType().getFields(), FieldDescriptor::getJsonName);
        JsonObject extras = new JsonObject();
        json.asMap().forEach((name, sent) -> {
            FieldDescriptor field = fields.get(name);
            FieldRules rules = field == null ? FieldRules.getDefaultInstance() : Fields.rules(field);
            if (sent.isJsonNull() || rules.getOutput() || name.equals("calculated")) {
                return;
            }
            if (rules.getDroverOnly()) {
                throw Refusal.invalid(List.of(Problem.of(
                        at.field(name),
                        "set",
                        "Compute Engine has no such field. Set it through Drover's provider or gRPC.")));
            }
            if (field != null && !rules.getExtras()) {
                set(message, field, Forms.of(field).read().apply(sent, at.field(name)), at.field(name));
            } else if (fields.containsKey("extras")) {
                extras.add(name, Json.withoutNulls(sent));
            } else if (!Json.isEmpty(sent)) {
                throw Json.refusal(
                        sent,
                        at.field(name),
                        "Drover does not know this field, so it could not act on it. Correct its name, or leave it out.");
            }
        });
        if (fields.containsKey("extras")) {
            // Present even if empty, or an update would keep the earlier ones.
            Fields.set(message, "extras", extras.isEmpty() ? "" : extras.toString());
        }
        return message;
    }

    private static void set(Message.Builder message, FieldDescriptor field, JsonElement json, FieldPath at) {
        if (json.isJsonNull()
                || (field.getJavaType() == FieldDescriptor.JavaType.ENUM && json.equals(new JsonPrimitive("")))) {
            return;
        }
        if (field.isMapField()) {
            FieldDescriptor valueField = field.getMessageType().findFieldByName("value");
            Json.object(json, at).asMap().forEach((key, value) -> {
                if (!value.isJsonNull()) {
                    Message.Builder entry = Fields.set(message.newBuilderForField(field), "key", key);
                    message.addRepeatedField(
                            field,
                            entry.setField(valueField, value(entry, valueField, value, at.key(key)))
                                    .build());
                }
            });
        } else if (field.isRepeated()) {
            List<JsonElement> items = Json.items(json, at);
            for (int i = 0; i < items.size(); i++) {
                message.addRepeatedField(field, value(message, field, items.get(i), at.index(i)));
            }
        } else {
            message.setField(field, value(message, field, json, at));
        }
    }

    private static Object value(Message.Builder owner, FieldDescriptor field, JsonElement json, FieldPath at) {
        try {
            return switch (field.getJavaType()) {
                case MESSAGE ->
                    merge(Json.object(json, at), owner.newBuilderForField(field), at)
                            .build();
                case BOOLEAN -> Json.truth(json, at);
                case INT -> Json.number(json, at).intValueExact();
                case LONG -> Json.number(json, at).longValueExact();
                case FLOAT, DOUBLE -> Json.number(json, at).doubleValue();
                case ENUM -> choice(field.getEnumType(), json, at);
                case STRING, BYTE_STRING -> Json.text(json, at);
            };
        } catch (ArithmeticException _) {
            throw Json.refusal(json, at, "Write a whole number of at most " + Integer.MAX_VALUE + ".");
        }
    }

    private static EnumValueDescriptor choice(EnumDescriptor type, JsonElement json, FieldPath at) {
        List<String> choices = Fields.choices(type);
        String name = Json.text(json, at);
        if (choices.contains(name)) {
            return type.findValueByName(name);
        }
        throw Json.refusal(json, at, "Write one of " + String.join(", ", choices) + ".");
    }
}
