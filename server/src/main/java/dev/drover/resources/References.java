package dev.drover.resources;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The resources that a resource names. */
public final class References {
    private References() {}

    /** The path of each, by the field that holds it. */
    public static Map<FieldPath, String> of(Message resource) {
        Map<FieldPath, String> found = new LinkedHashMap<>();
        collect(resource, FieldPath.ROOT, found);
        return found;
    }

    /** Reports a resource that is not in the project, and the zone or region, of the group that a field names. */
    static void checkBeside(Message resource, String field, Problems problems) {
        String group = Fields.text(resource, field);
        boolean located = problems.known(FieldPath.of("project"), FieldPath.of("zone"), FieldPath.of("region"));
        if (located
                && Paths.collection(group).equals(Kinds.GROUP.collection())
                && !group.equals(Kinds.GROUP.pathBeside(resource, Paths.name(group)))) {
            problems.add(
                    FieldPath.of(field),
                    group,
                    "Give this resource the same project, and the same zone or region, as its group.");
        }
    }

    private static void collect(Message message, FieldPath at, Map<FieldPath, String> found) {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            boolean refers = !Fields.rules(field).getRefersTo().isEmpty();
            if (field.isMapField() || !(refers || Fields.holdsMessages(field))) {
                continue;
            }
            List<?> values = Fields.values(message, field);
            for (int i = 0; i < values.size(); i++) {
                FieldPath path = field.isRepeated() ? at.field(field.getName()).index(i) : at.field(field.getName());
                if (refers) {
                    found.put(path, (String) values.get(i));
                } else {
                    collect((Message) values.get(i), path, found);
                }
            }
        }
    }
}
