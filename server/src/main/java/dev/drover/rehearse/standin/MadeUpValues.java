package dev.drover.rehearse.standin;

import static org.msgpack.value.ValueFactory.newArray;
import static org.msgpack.value.ValueFactory.newBoolean;
import static org.msgpack.value.ValueFactory.newInteger;
import static org.msgpack.value.ValueFactory.newNil;
import static org.msgpack.value.ValueFactory.newString;

import com.google.common.collect.Maps;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.drover.resources.GoogleRegions;
import dev.drover.tfplugin.Wire;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;

/** Completes one configuration with the values that its provider would have computed. */
final class MadeUpValues {
    /** What a stand-in must have to be found, even where nothing else may be made up. */
    private static final Set<String> IDENTIFYING = Set.of("id", "name", "project", "region", "zone");

    /** A data source fills these in as well, though many schemas call them only optional. */
    private static final Set<String> FOUND = Set.of("name", "project", "project_id", "region", "zone", "self_link");

    /** The field number by which protocol 5 marks an attribute as write-only. */
    private static final int WRITE_ONLY = 10;

    private final Optional<Identity> identity;
    private final boolean exact;
    private final Function<String, Collection<String>> keysRead;

    /**
     * @param identity without one, the values are unknown
     * @param exact whether settings that the configuration leaves out must stay out
     * @param keysRead gives the keys that the configuration looks up in an attribute that is a map
     */
    MadeUpValues(Optional<Identity> identity, boolean exact, Function<String, Collection<String>> keysRead) {
        this.identity = identity;
        this.exact = exact;
        this.keysRead = keysRead;
    }

    Value complete(Wire.Block schema, Value config) {
        return complete(schema, config, true);
    }

    Value lookUp(Wire.Block schema, Value config) {
        Map<String, Value> members = Packs.members(complete(schema, config));
        schema.getAttributesList().stream()
                .filter(attribute -> FOUND.contains(attribute.getName())
                        && attribute.getType().toStringUtf8().equals("\"string\""))
                .map(Wire.Attribute::getName)
                .forEach(name -> members.computeIfPresent(
                        name, (_, given) -> given.isNilValue() ? newString(text(name)) : given));
        return Packs.object(members);
    }

    private Value complete(Wire.Block schema, Value config, boolean top) {
        if (!config.isMapValue()) {
            return config;
        }
        Map<String, Value> members = Packs.members(config);
        for (Wire.Attribute attribute : schema.getAttributesList()) {
            members.put(
                    attribute.getName(),
                    attribute(attribute, members.getOrDefault(attribute.getName(), newNil()), top));
        }
        for (Wire.NestedBlock block : schema.getBlockTypesList()) {
            Value written = members.getOrDefault(block.getTypeName(), absent(block.getNesting()));
            members.put(
                    block.getTypeName(),
                    nested(
                            block.getBlock(),
                            block.getNesting(),
                            isComputed(block, written) ? one(block.getNesting()) : written));
        }
        return Packs.object(members);
    }

    /** A schema does not say which blocks the provider adds by itself. Those that hold outputs are taken to be. */
    private boolean isComputed(Wire.NestedBlock block, Value written) {
        return !exact
                && block.getMaxItems() == 1
                && written.equals(newArray())
                && block.getBlock().getAttributesList().stream()
                        .anyMatch(each -> each.getComputed() && !each.getOptional());
    }

    private Value attribute(Wire.Attribute attribute, Value written, boolean top) {
        if (attribute.getWriteOnly()
                || attribute
                        .getUnknownFields()
                        .getField(WRITE_ONLY)
                        .getVarintList()
                        .contains(1L)) {
            return newNil();
        }
        boolean open = written.isNilValue()
                && attribute.getComputed()
                && !(exact && attribute.getOptional() && !(top && IDENTIFYING.contains(attribute.getName())));
        if (open && identity.isEmpty()) {
            return Packs.UNKNOWN;
        }
        if (attribute.hasNestedType()) {
            Wire.Object object = attribute.getNestedType();
            return nested(
                    Wire.Block.newBuilder()
                            .addAllAttributes(object.getAttributesList())
                            .build(),
                    object.getNesting(),
                    open ? one(object.getNesting()) : written);
        }
        return open
                ? madeUp(
                        attribute.getName(),
                        JsonParser.parseString(attribute.getType().toStringUtf8()))
                : written;
    }

    private Value nested(Wire.Block schema, Wire.NestedBlock.Nesting nesting, Value written) {
        if (written.isArrayValue()) {
            return newArray(Packs.items(written).stream()
                    .map(item -> complete(schema, item, false))
                    .toList());
        }
        return nesting == Wire.NestedBlock.Nesting.MAP && written.isMapValue()
                ? Packs.object(Maps.transformValues(Packs.members(written), item -> complete(schema, item, false)))
                : complete(schema, written, false);
    }

    private static Value absent(Wire.NestedBlock.Nesting nesting) {
        return switch (nesting) {
            case LIST, SET -> newArray();
            case MAP, GROUP -> ValueFactory.emptyMap();
            default -> newNil();
        };
    }

    private static Value one(Wire.NestedBlock.Nesting nesting) {
        return absent(nesting).isArrayValue() ? newArray(ValueFactory.emptyMap()) : ValueFactory.emptyMap();
    }

    /** A list gets one item, so that {@code [0]} works. */
    private Value madeUp(String name, JsonElement type) {
        if (!(type instanceof JsonArray compound)) {
            return switch (type.getAsString()) {
                case "string" -> newString(text(name));
                case "number" -> newInteger(1);
                case "bool" -> newBoolean(false);
                default -> newNil();
            };
        }
        JsonElement inner = compound.get(1);
        return switch (compound.get(0).getAsString()) {
            case "list", "set" -> isZoneList(name) ? zones() : newArray(madeUp(name, inner));
            case "map" -> Packs.object(Maps.toMap(keysRead.apply(name), key -> madeUp(key, inner)));
            case "object" ->
                Packs.object(Maps.transformEntries(inner.getAsJsonObject().asMap(), this::madeUp));
            default ->
                newArray(inner.getAsJsonArray().asList().stream()
                        .map(item -> madeUp(name, item))
                        .toList());
        };
    }

    private String text(String name) {
        Collection<String> keys = keysRead.apply(name + Scene.AS_JSON);
        return keys.isEmpty()
                ? MadeUpText.of(name, identity.orElseThrow())
                : new Gson().toJson(Maps.toMap(keys, key -> MadeUpText.of(key, identity.orElseThrow())));
    }

    private boolean isZoneList(String name) {
        return name.equals("names") && identity.orElseThrow().type().endsWith("_zones");
    }

    private Value zones() {
        return newArray(GoogleRegions.zones(identity.orElseThrow().region()).stream()
                .map(ValueFactory::newString)
                .toList());
    }
}
