package dev.drover.hcl;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Terraform value: {@link Missing}, or known. */
public sealed interface Value permits Missing, Value.Text, Value.Num, Value.Bool, Value.Seq, Value.Bag, Value.Obj {

    record Text(String text) implements Value {}

    record Num(BigDecimal number) implements Value {
        public Num {
            number = number.stripTrailingZeros();
        }
    }

    record Bool(boolean truth) implements Value {}

    /** A list. */
    record Seq(List<Value> items) implements Value {}

    /** A set. It may hold equal items, since two unknown ones may yet differ. */
    record Bag(ImmutableMultiset<Value> items) implements Value {}

    /** An object or a map. */
    record Obj(Map<String, Value> entries) implements Value {
        public Obj with(String name, Value value) {
            Map<String, Value> changed = new LinkedHashMap<>(entries);
            changed.put(name, value);
            return new Obj(changed);
        }
    }

    /** From a scalar, or maps and lists of them. What is no number or truth value becomes its text. */
    static Value of(Object plain) {
        return switch (plain) {
            case Boolean truth -> new Bool(truth);
            case Number number -> new Num(new BigDecimal(number.toString()));
            case List<?> items -> new Seq(items.stream().map(Value::of).toList());
            case Map<?, ?> entries ->
                new Obj(entries.entrySet().stream()
                        .collect(toMap(entry -> entry.getKey().toString(), entry -> of(entry.getValue()))));
            default -> new Text(plain.toString());
        };
    }

    /** Numbers and strings are alike until {@link ValueType#conform} gives them a type. */
    static Value ofJson(@Nullable JsonElement json) {
        return switch (json) {
            case JsonObject object -> new Obj(Maps.transformValues(object.asMap(), Value::ofJson));
            case JsonArray array ->
                new Seq(array.asList().stream().map(Value::ofJson).toList());
            case JsonPrimitive truth when truth.isBoolean() -> new Bool(truth.getAsBoolean());
            case JsonPrimitive text -> new Text(text.getAsString());
            case null, default -> Missing.NULL;
        };
    }

    default boolean isNull() {
        return this == Missing.NULL;
    }

    default boolean isUnknown() {
        return this == Missing.UNKNOWN;
    }

    /** An object's attribute; null if this is no object. */
    default Value get(String name) {
        return this instanceof Obj(Map<String, Value> entries)
                ? entries.getOrDefault(name, Missing.NULL)
                : Missing.NULL;
    }

    /** The items of a list or set; none for anything else. */
    default List<Value> elements() {
        return switch (this) {
            case Seq(List<Value> items) -> items;
            case Bag(ImmutableMultiset<Value> items) -> items.asList();
            default -> List.of();
        };
    }

    /** Empty unless this is known text. */
    default String textOrEmpty() {
        return this instanceof Text(String text) ? text : "";
    }

    default boolean isWhollyKnown() {
        return this instanceof Obj(Map<String, Value> entries)
                ? entries.values().stream().allMatch(Value::isWhollyKnown)
                : !isUnknown() && elements().stream().allMatch(Value::isWhollyKnown);
    }
}
