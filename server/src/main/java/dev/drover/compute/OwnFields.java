package dev.drover.compute;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import java.util.HashMap;
import java.util.Map;

/** Carries the fields that only Drover has through a REST write. */
final class OwnFields {
    private OwnFields() {}

    static Message keep(Message stored, Message request) {
        Message.Builder result = request.toBuilder();
        stored.getAllFields().forEach((field, value) -> {
            if (Fields.rules(field).getDroverOnly()) {
                result.setField(field, value);
            } else if (Fields.isSingleMessage(field) && request.hasField(field)) {
                result.setField(field, keep((Message) value, (Message) request.getField(field)));
            } else if (field.isRepeated() && Fields.holdsMessages(field)) {
                Map<Object, Message> before = new HashMap<>();
                Fields.values(stored, field).forEach(item -> before.put(identity((Message) item), (Message) item));
                result.setField(
                        field,
                        Fields.values(request, field).stream()
                                .map(Message.class::cast)
                                .map(item -> keep(before.getOrDefault(identity(item), item), item))
                                .toList());
            }
        });
        return result.build();
    }

    /** An item's first field tells it from the others: a map's key, a metric's name or a backend's group. */
    private static Object identity(Message item) {
        FieldDescriptor first = item.getDescriptorForType().getFields().getFirst();
        Object value = item.getField(first);
        return Fields.rules(first).getRefersTo().isEmpty() ? value : Links.instanceGroup(Paths.ofLink((String) value));
    }
}
