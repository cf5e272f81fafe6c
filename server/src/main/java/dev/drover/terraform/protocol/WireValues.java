package dev.drover.terraform.protocol;

import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;

/** Values as Terraform sends them: MessagePack, or JSON for stored state. */
final class WireValues {
    private static final int BUFFER_BYTES = 512;
    private static final MessagePack.PackerConfig PACKER = new MessagePack.PackerConfig().withBufferSize(BUFFER_BYTES);

    private WireValues() {}

    static Value unpack(Wire.Packed packed, ValueType type) {
        if (packed.getMsgpack().isEmpty()) {
            return Missing.NULL;
        }
        try (MessageUnpacker unpacker =
                MessagePack.newDefaultUnpacker(packed.getMsgpack().toByteArray())) {
            return type.conform(read(unpacker));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Value read(MessageUnpacker in) throws IOException {
        return switch (in.getNextFormat().getValueType()) {
            case NIL -> {
                in.unpackNil();
                yield Missing.NULL;
            }
            // Whatever its code: newer versions attach what is already known about the value.
            case EXTENSION -> {
                in.skipValue();
                yield Missing.UNKNOWN;
            }
            case BOOLEAN -> new Value.Bool(in.unpackBoolean());
            case INTEGER -> new Value.Num(new BigDecimal(in.unpackBigInteger()));
            case FLOAT -> new Value.Num(BigDecimal.valueOf(in.unpackDouble()));
            case STRING, BINARY -> new Value.Text(in.unpackString());
            case ARRAY -> {
                List<Value> items = new ArrayList<>();
                for (int left = in.unpackArrayHeader(); left > 0; left--) {
                    items.add(read(in));
                }
                yield new Value.Seq(items);
            }
            case MAP -> {
                Map<String, Value> entries = new HashMap<>();
                for (int left = in.unpackMapHeader(); left > 0; left--) {
                    entries.put(in.unpackString(), read(in));
                }
                yield new Value.Obj(entries);
            }
        };
    }

    static Value fromJson(ByteString json, ValueType type) {
        return type.conform(Value.ofJson(JsonParser.parseString(json.toStringUtf8())));
    }

    static Wire.Packed pack(Value value) {
        try (MessageBufferPacker packer = PACKER.newBufferPacker()) {
            write(value, packer);
            return Wire.Packed.newBuilder()
                    .setMsgpack(ByteString.copyFrom(packer.toByteArray()))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(Value value, MessageBufferPacker packer) throws IOException {
        switch (value) {
            case Missing missing when missing.isNull() -> packer.packNil();
            case Missing _ -> packer.packExtensionTypeHeader((byte) 0, 1).writePayload(new byte[1]);
            case Value.Bool(boolean truth) -> packer.packBoolean(truth);
            case Value.Text(String text) -> packer.packString(text);
            // As text, because 0.6 as a double is not the 0.6 that the user wrote.
            case Value.Num(BigDecimal number) -> packer.packString(number.toString());
            case Value.Seq _, Value.Bag _ -> {
                packer.packArrayHeader(value.elements().size());
                for (Value item : value.elements()) {
                    write(item, packer);
                }
            }
            case Value.Obj(Map<String, Value> entries) -> {
                packer.packMapHeader(entries.size());
                for (Map.Entry<String, Value> entry : entries.entrySet()) {
                    packer.packString(entry.getKey());
                    write(entry.getValue(), packer);
                }
            }
        }
    }
}
