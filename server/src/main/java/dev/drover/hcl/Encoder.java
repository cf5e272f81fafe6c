package dev.drover.hcl;

import static java.util.stream.Collectors.toMap;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.Fields;
import java.util.List;

/** From a message to the value that Terraform sees. */
final class Encoder {
    private Encoder() {}

    static Value.Obj encode(Block block, Message message) {
        return block.build(member -> member.isLocal() ? member.absent() : encode(member, message));
    }

    private static Value encode(Member member, Message message) {
        Message owner = message;
        for (FieldDescriptor step : member.route().subList(0, member.route().size() - 1)) {
            owner = (Message) owner.getField(step);
        }
        List<?> values = Fields.values(owner, member.field());
        if (values.isEmpty()) {
            return member.absent();
        }
        return switch (member.type()) {
            case ValueType.Primitive.STRING -> Value.of(values.getFirst().toString());
            case ValueType.Primitive _ -> Value.of(values.getFirst());
            case ValueType.MapOf _ ->
                new Value.Obj(values.stream()
                        .map(Message.class::cast)
                        .collect(toMap(
                                entry -> Fields.text(entry, "key"), entry -> Value.of(Fields.get(entry, "value")))));
            default ->
                member.type()
                        .collect(values.stream()
                                .map(value -> value instanceof Message nested
                                        ? encode(member.nested().orElseThrow(), nested)
                                        : Value.of(value))
                                .toList());
        };
    }
}
