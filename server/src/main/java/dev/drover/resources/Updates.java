package dev.drover.resources;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.util.FieldMaskUtil;
import java.util.LinkedHashMap;
import java.util.Map;

/** How a request to update a resource combines with the stored one. */
public final class Updates {
    private static final FieldMaskUtil.MergeOptions REPLACE = new FieldMaskUtil.MergeOptions()
            .setReplaceMessageFields(true)
            .setReplaceRepeatedFields(true)
            .setReplacePrimitiveFields(true);

    private Updates() {}

    /** The stored resource with the masked fields replaced. */
    static Message patch(Message stored, Message request, FieldMask mask) {
        for (String path : mask.getPathsList()) {
            if (!FieldMaskUtil.isValid(stored.getDescriptorForType(), path)) {
                throw Refusal.invalid(
                        "update_mask", path, "Name a field, such as 'description'; a list or map is replaced whole.");
            }
        }
        Message.Builder result = stored.toBuilder();
        FieldMaskUtil.merge(mask, request, result, REPLACE);
        return result.build();
    }

    /** The request, with the stored values of the {@code kept} fields that it leaves out. */
    public static Message keep(Message stored, Message request) {
        Message.Builder result = request.toBuilder();
        for (FieldDescriptor field : stored.getDescriptorForType().getFields()) {
            if (!Fields.isSet(stored, field)) {
                continue;
            }
            if (Fields.rules(field).getKept() && !Fields.isSet(request, field)) {
                result.setField(field, stored.getField(field));
            } else if (Fields.isSingleMessage(field)
                    && !Fields.rules(field).getFallback().isEmpty()) {
                result.setField(field, keep((Message) stored.getField(field), (Message) request.getField(field)));
            }
        }
        return result.build();
    }

    /** The immutable fields in which two normalized resources differ, with their new values. */
    public static Map<FieldPath, Object> immutableChanges(Message before, Message after) {
        Map<FieldPath, Object> changes = new LinkedHashMap<>();
        collectChanges(before, after, FieldPath.ROOT, changes);
        return changes;
    }

    private static void collectChanges(Message before, Message after, FieldPath at, Map<FieldPath, Object> changes) {
        for (FieldDescriptor field : before.getDescriptorForType().getFields()) {
            Object value = after.getField(field);
            if (Fields.rules(field).getImmutable()) {
                if (!value.equals(before.getField(field))) {
                    changes.put(at.field(field.getName()), value);
                }
            } else if (Fields.isSingleMessage(field)) {
                collectChanges((Message) before.getField(field), (Message) value, at.field(field.getName()), changes);
            }
        }
    }
}
