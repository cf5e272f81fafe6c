package dev.drover.hcl;

import com.google.common.collect.Maps;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Problems;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** From Terraform's value to a message, noting what is unknown and what no message can hold. */
final class Decoder {
    private final Problems problems;

    Decoder(Problems problems) {
        this.problems = problems;
    }

    void decode(Block block, Value object, Message.Builder message, FieldPath at) {
        for (Member member : block.members()) {
            Value value = object.get(member.name());
            if (member.isLocal() || member.mode() == Member.Mode.COMPUTED || value.equals(member.absent())) {
                continue;
            }
            FieldPath path = member.pathFrom(at);
            if (value.isUnknown() || (!member.isBlock() && !value.isWhollyKnown())) {
                problems.markUnknown(path);
            } else {
                within(message, member.route(), owner -> set(member, value, owner, path));
            }
        }
    }

    /** Edits the message that holds the route's last field. */
    private static void within(Message.Builder message, List<FieldDescriptor> route, Consumer<Message.Builder> edit) {
        if (route.size() == 1) {
            edit.accept(message);
            return;
        }
        Message.Builder inner = ((Message) message.getField(route.getFirst())).toBuilder();
        within(inner, route.subList(1, route.size()), edit);
        message.setField(route.getFirst(), inner.build());
    }

    private void set(Member member, Value value, Message.Builder owner, FieldPath path) {
        FieldDescriptor field = member.field();
        if (member.isBlock()) {
            setBlocks(member, value.elements(), owner, path);
        } else if (value instanceof Value.Obj(Map<String, Value> entries)) {
            // As in Terraform's own maps, a null value is no entry.
            Maps.filterValues(entries, item -> !item.isNull())
                    .forEach((key, item) -> owner.addRepeatedField(
                            field,
                            Fields.set(
                                            Fields.set(owner.newBuilderForField(field), "key", key),
                                            "value",
                                            item.textOrEmpty())
                                    .build()));
        } else if (field.isRepeated()) {
            value.elements()
                    .forEach(item -> scalar(field, item, path).ifPresent(each -> owner.addRepeatedField(field, each)));
        } else {
            scalar(field, value, path).ifPresent(each -> owner.setField(field, each));
        }
    }

    private void setBlocks(Member member, List<Value> blocks, Message.Builder owner, FieldPath path) {
        FieldDescriptor field = member.field();
        Set<String> keys = new HashSet<>();
        for (int i = 0; i < blocks.size(); i++) {
            Value block = blocks.get(i);
            Message.Builder message = owner.newBuilderForField(field);
            FieldPath at = field.isRepeated() ? path.index(i) : path;
            if (member.isKeyed()) {
                String key = block.get("name") instanceof Value.Text(String name) ? name : "(not known yet " + i + ")";
                if (!keys.add(key)) {
                    problems.add(path, key, "Two blocks have this name. Rename one.");
                }
                at = path.key(key);
                Fields.set(message, "key", key);
            }
            if (block.isUnknown()) {
                problems.markUnknown(at);
            }
            decode(member.nested().orElseThrow(), block, message, at);
            if (field.isRepeated()) {
                owner.addRepeatedField(field, message.build());
            } else {
                owner.setField(field, message.build());
            }
        }
    }

    private Optional<Object> scalar(FieldDescriptor field, Value value, FieldPath path) {
        return switch (value) {
            case Value.Bool(boolean truth) -> Optional.of(truth);
            case Value.Num(BigDecimal number) -> number(field, number, path);
            case Value.Text(String text) ->
                field.getJavaType() == FieldDescriptor.JavaType.ENUM ? choice(field, text, path) : Optional.of(text);
            default -> refuse(path, "null", "A list cannot hold null. Remove it.");
        };
    }

    private Optional<Object> number(FieldDescriptor field, BigDecimal number, FieldPath path) {
        try {
            return switch (field.getJavaType()) {
                case INT -> Optional.of(number.intValueExact());
                case LONG -> Optional.of(number.longValueExact());
                default ->
                    Double.isFinite(number.doubleValue())
                            ? Optional.of(number.doubleValue())
                            : refuse(path, number.toString(), "Write a smaller number.");
            };
        } catch (ArithmeticException _) {
            return refuse(
                    path,
                    number.scale() < -30 ? number.toString() : number.toPlainString(),
                    "Write a whole number of at most " + Integer.MAX_VALUE + ".");
        }
    }

    private Optional<Object> choice(FieldDescriptor field, String text, FieldPath path) {
        List<String> choices = Fields.choices(field.getEnumType());
        if (text.isEmpty()) {
            return Optional.empty();
        }
        return choices.contains(text)
                ? Optional.of(field.getEnumType().findValueByName(text))
                : refuse(path, text, "Write one of " + String.join(", ", choices) + ".");
    }

    /** The value then counts as unknown, so that it causes no further problems. */
    private Optional<Object> refuse(FieldPath path, String value, String remedy) {
        problems.add(path, value, remedy);
        problems.markUnknown(path);
        return Optional.empty();
    }
}
