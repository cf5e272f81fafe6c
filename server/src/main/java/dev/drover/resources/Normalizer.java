package dev.drover.resources;

import static java.util.Comparator.comparing;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.v1.FieldRules;
import java.util.stream.Stream;

/** Applies the field options that rewrite a resource: fallbacks, references, order and outputs. */
final class Normalizer {
    private final Message resource;

    Normalizer(Message resource) {
        this.resource = resource;
    }

    Message normalize(Message message) {
        Message.Builder result = message.newBuilderForType();
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            FieldRules rules = Fields.rules(field);
            if (rules.getOutput() || rules.getDiscarded()) {
                continue;
            }
            if (field.isRepeated()) {
                Stream<Object> values = Fields.values(message, field).stream().map(value -> value(field, rules, value));
                if (rules.getUnordered()) {
                    // What is only stored comes back in the order in which it was sent.
                    values = rules.getStoredOnly()
                            ? values.distinct()
                            : values.distinct().sorted(comparing(Object::toString));
                }
                values.forEachOrdered(value -> result.addRepeatedField(field, value));
            } else if (message.hasField(field) && !isBlank(message.getField(field), rules)) {
                result.setField(field, value(field, rules, message.getField(field)));
            } else if (!rules.getFallback().isEmpty() && isInScope(rules)) {
                result.setField(
                        field,
                        Fields.holdsMessages(field)
                                ? normalize((Message) message.getField(field))
                                : Fallbacks.of(field));
            }
        }
        return result.build();
    }

    private boolean isInScope(FieldRules rules) {
        boolean zonal = !Fields.text(resource, "zone").isEmpty();
        return rules.getOnly() != (zonal ? FieldRules.Scope.REGIONAL : FieldRules.Scope.ZONAL);
    }

    private static boolean isBlank(Object value, FieldRules rules) {
        return value instanceof EnumValueDescriptor choice
                ? choice.getNumber() == 0
                : value.equals("") && (rules.getKept() || !rules.getFallback().isEmpty());
    }

    private Object value(FieldDescriptor field, FieldRules rules, Object value) {
        if (value instanceof Message nested) {
            return normalize(nested);
        }
        if (value instanceof String text && !text.isEmpty()) {
            if (!rules.getRefersTo().isEmpty()) {

                return Paths.resolve(Paths.ofManager(text), Kinds.named(rules.getRefersTo()), resource);
            }
            // A zone or region may be given as its path or URL.
            if (rules.getIsName() && !field.getName().equals("name")) {
                return Paths.name(text);
            }
        }
        return value;
    }
}
