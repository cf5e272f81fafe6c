package dev.drover.resources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.MessageOrBuilder;
import dev.drover.v1.FieldRules;
import dev.drover.v1.RulesProto;
import java.util.List;

/** Reads and writes fields by name, for the code that treats all resources alike. */
public final class Fields {
    private Fields() {}

    public static FieldRules rules(FieldDescriptor field) {
        return field.getOptions().getExtension(RulesProto.rules);
    }

    /** Empty if the field is unset, or if this kind of message lacks it. */
    public static String text(MessageOrBuilder message, String name) {
        FieldDescriptor field = message.getDescriptorForType().findFieldByName(name);
        return field == null ? "" : (String) message.getField(field);
    }

    public static Object get(MessageOrBuilder message, String name) {
        return message.getField(message.getDescriptorForType().findFieldByName(name));
    }

    @CanIgnoreReturnValue
    public static Message.Builder set(Message.Builder builder, String name, Object value) {
        return builder.setField(builder.getDescriptorForType().findFieldByName(name), value);
    }

    public static boolean isSet(MessageOrBuilder message, FieldDescriptor field) {
        return field.isRepeated() ? message.getRepeatedFieldCount(field) > 0 : message.hasField(field);
    }

    /** A list's elements or a map's entries; for any other field its value, if set. */
    public static List<?> values(MessageOrBuilder message, FieldDescriptor field) {
        if (field.isRepeated()) {
            return (List<?>) message.getField(field);
        }
        return message.hasField(field) ? List.of(message.getField(field)) : List.of();
    }

    /** Equal for equal messages. The text form sorts map entries, which the wire form does not. */
    public static String digest(MessageOrBuilder message) {
        return Hashing.farmHashFingerprint64()
                .hashString(com.google.protobuf.TextFormat.printer().printToString(message), UTF_8)
                .toString();
    }

    public static boolean holdsMessages(FieldDescriptor field) {
        return field.getJavaType() == FieldDescriptor.JavaType.MESSAGE;
    }

    public static boolean isSingleMessage(FieldDescriptor field) {
        return holdsMessages(field) && !field.isRepeated();
    }

    /** The names that a user may write, which leaves out the placeholder at 0. */
    public static List<String> choices(EnumDescriptor type) {
        return type.getValues().stream()
                .skip(1)
                .map(EnumValueDescriptor::getName)
                .toList();
    }
}
