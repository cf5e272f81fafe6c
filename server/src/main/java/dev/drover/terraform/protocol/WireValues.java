package dev.drover.terraform.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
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
            return type.conform(from(unpacker.unpackValue()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Value from(org.msgpack.value.Value value) {
        return switch (value.getValueType()) {
            case NIL -> Missing.NULL;
            // Whatever its code: newer versions attach what is already known about the value.
            case EXTENSION -> Missing.UNKNOWN;
            case BOOLEAN -> new Value.Bool(value.asBooleanValue().getBoolean());
            case INTEGER -> new Value.Num(new BigDecimal(value.asIntegerValue().asBigInteger()));
            case FLOAT -> new Value.Num(BigDecimal.valueOf(value.asFloatValue().toDouble()));
            case STRING, BINARY -> new Value.Text(new String(value.asRawValue().asByteArray(), UTF_8));
            case ARRAY ->
                new Value.Seq(value.asArrayValue().list().stream()
                        .map(WireValues::from)
                        .toList());
            case MAP ->
                new Value.Obj(value.asMapValue().entrySet().stream()
                        .collect(toMap(entry -> from(entry.getKey()).textOrEmpty(), entry -> from(entry.getValue()))));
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
