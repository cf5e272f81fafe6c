package dev.drover.hcl;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;

/** A Terraform type. */
public sealed interface ValueType {
    enum Primitive implements ValueType {
        STRING,
        NUMBER,
        BOOL
    }

    record ListOf(ValueType element) implements ValueType {}

    record SetOf(ValueType element) implements ValueType {}

    record MapOf(ValueType element) implements ValueType {}

    record ObjectOf(Block block) implements ValueType {}

    /** A list or a set of these items, whichever this type is. */
    default Value collect(List<Value> items) {
        return this instanceof SetOf ? new Value.Bag(ImmutableMultiset.copyOf(items)) : new Value.Seq(items);
    }

    /**
     * Gives this type to a value that was read without one. An object gets exactly its block's members, so state that
     * an earlier schema wrote still fits.
     */
    default Value conform(Value value) {
        if (value instanceof Missing) {
            return value;
        }
        return switch (this) {
            case Primitive primitive ->
                primitive == Primitive.NUMBER && value instanceof Value.Text(String text)
                        ? new Value.Num(new BigDecimal(text))
                        : value;
            case ListOf(ValueType element) ->
                collect(value.elements().stream().map(element::conform).toList());
            case SetOf(ValueType element) ->
                collect(value.elements().stream().map(element::conform).toList());
            case MapOf(ValueType element) ->
                new Value.Obj(
                        new LinkedHashMap<>(Maps.transformValues(((Value.Obj) value).entries(), element::conform)));
            case ObjectOf(Block block) ->
                block.build(member -> value.get(member.name()).isNull()
                        ? member.absent()
                        : member.type().conform(value.get(member.name())));
        };
    }
}
