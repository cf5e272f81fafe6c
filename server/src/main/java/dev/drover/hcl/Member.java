package dev.drover.hcl;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.resources.Fallbacks;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.v1.FieldRules;
import java.util.List;
import java.util.Optional;

/**
 * An attribute or a nested block.
 *
 * @param route the fields that lead to it from its block's message; none if only the provider knows it
 * @param maxItems for a block, or 0 for no limit
 */
public record Member(String name, Mode mode, ValueType type, List<FieldDescriptor> route, int maxItems) {
    public enum Mode {
        REQUIRED,
        OPTIONAL,
        /** Optional, with a value that the provider or the server supplies. */
        DEFAULTED,
        COMPUTED
    }

    /** One that the server does not store. */
    public static Member local(String name, Mode mode, ValueType type) {
        return new Member(name, mode, type, List.of(), 0);
    }

    public boolean isLocal() {
        return route.isEmpty();
    }

    public FieldDescriptor field() {
        return route.getLast();
    }

    public FieldRules rules() {
        return isLocal() ? FieldRules.getDefaultInstance() : Fields.rules(field());
    }

    /** The shape of the objects that it holds, if it holds objects. */
    public Optional<Block> nested() {
        ValueType element = switch (type) {
            case ValueType.ListOf(ValueType inner) -> inner;
            case ValueType.SetOf(ValueType inner) -> inner;
            default -> type;
        };
        return element instanceof ValueType.ObjectOf(Block block) ? Optional.of(block) : Optional.empty();
    }

    public boolean isBlock() {
        return mode != Mode.COMPUTED && nested().isPresent();
    }

    /** Whether it is a map of messages, whose blocks carry the key as their {@code name}. */
    public boolean isKeyed() {
        return isBlock() && !isLocal() && field().isMapField();
    }

    /** What Terraform holds when the user wrote nothing. */
    public Value absent() {
        return isBlock() && !(type instanceof ValueType.ObjectOf) ? type.collect(List.of()) : Missing.NULL;
    }

    /** Its fixed default, or null. */
    public Value fallback() {
        return rules().getFallback().isEmpty() ? Missing.NULL : Value.of(Fallbacks.of(field()));
    }

    /**
     * Its path in the message, given its block's. A map entry's key counts as {@code name}, and its value as the entry.
     */
    FieldPath pathFrom(FieldPath block) {
        FieldPath path = block;
        for (FieldDescriptor step : route) {
            if (!step.getContainingType().getOptions().getMapEntry()) {
                path = path.field(step.getName());
            } else if (step.getNumber() == 1) {
                path = path.field("name");
            }
        }
        return path;
    }
}
