package dev.drover.resources;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Descriptors.FieldDescriptor;

/** The fixed defaults of scalar fields. */
public final class Fallbacks {
    private Fallbacks() {}

    /** The field's {@code fallback} option as a value of its type. */
    public static Object of(FieldDescriptor field) {
        String text = Fields.rules(field).getFallback();
        return switch (field.getJavaType()) {
            case INT -> Integer.valueOf(text);
            case LONG -> Long.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case BOOLEAN -> Boolean.valueOf(text);
            case ENUM -> requireNonNull(field.getEnumType().findValueByName(text));
            default -> text;
        };
    }
}
