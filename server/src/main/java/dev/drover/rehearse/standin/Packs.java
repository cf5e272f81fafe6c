package dev.drover.rehearse.standin;

import static org.msgpack.value.ValueFactory.newNil;
import static org.msgpack.value.ValueFactory.newString;

import com.google.protobuf.ByteString;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;

/**
 * Terraform's values as MessagePack's own trees. These keep what {@link dev.drover.hcl.Value} would lose, such as the type
 * of a dynamic value.
 */
final class Packs {
    static final Value UNKNOWN = ValueFactory.newExtension((byte) 0, new byte[1]);

    private Packs() {}

    static Value unpack(Wire.Packed packed) throws IOException {
        if (packed.getMsgpack().isEmpty()) {
            return newNil();
        }
        try (MessageUnpacker unpacker =
                MessagePack.newDefaultUnpacker(packed.getMsgpack().toByteArray())) {
            return unpacker.unpackValue();
        }
    }

    static Wire.Packed pack(Value value) throws IOException {
        try (MessageBufferPacker packer = MessagePack.newDefaultBufferPacker()) {
            packer.packValue(value);
            return Wire.Packed.newBuilder()
                    .setMsgpack(ByteString.copyFrom(packer.toByteArray()))
                    .build();
        }
    }

    /** None unless it is an object or a map. */
    static Map<String, Value> members(Value value) {
        Map<String, Value> members = new TreeMap<>();
        if (value.isMapValue()) {
            value.asMapValue().entrySet().forEach(entry -> members.put(text(entry.getKey()), entry.getValue()));
        }
        return members;
    }

    static Value object(Map<String, Value> members) {
        ValueFactory.MapBuilder object = ValueFactory.newMapBuilder();
        members.forEach((name, value) -> object.put(newString(name), value));
        return object.build();
    }

    static Value get(Value object, String name) {
        return members(object).getOrDefault(name, newNil());
    }

    static List<Value> items(Value value) {
        return value.isArrayValue() ? value.asArrayValue().list() : List.of();
    }

    /** Empty unless it is known text. */
    static String text(Value value) {
        return value.isStringValue() ? value.asStringValue().asString() : "";
    }

    static boolean isWhollyKnown(Value value) {
        return !value.isExtensionValue()
                && items(value).stream().allMatch(Packs::isWhollyKnown)
                && members(value).values().stream().allMatch(Packs::isWhollyKnown);
    }
}
