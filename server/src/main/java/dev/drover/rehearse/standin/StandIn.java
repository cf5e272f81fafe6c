package dev.drover.rehearse.standin;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.msgpack.value.Value;

/** Plans, applies and reads one type of any provider, from its schema alone. Terraform's state is all that it keeps. */
final class StandIn {
    /** What a stand-in keeps in a resource's private state. */
    private record Memo(String suffix, String configHash) {
        private static final Pattern FORM = Pattern.compile("\\{\"drover_stand_in\":\"(\\w*):(\\w*)\"}");

        static Optional<Memo> read(ByteString bytes) {
            return FORM.matcher(bytes.toStringUtf8())
                    .results()
                    .findFirst()
                    .map(memo -> new Memo(memo.group(1), memo.group(2)));
        }

        /** JSON, as a real provider expects to find there. */
        ByteString bytes() {
            return ByteString.copyFromUtf8("{\"drover_stand_in\":\"" + suffix + ":" + configHash + "\"}");
        }
    }

    private static final int SUFFIX_LENGTH = 8;

    private final String type;
    private final Wire.Block schema;
    private final Value provider;
    private final Scene scene;

    /** @param provider the settings of the provider's block */
    StandIn(String type, Wire.Block schema, Value provider, Scene scene) {
        this.type = type;
        this.schema = schema;
        this.provider = provider;
        this.scene = scene;
    }

    static boolean made(ByteString privateState) {
        return Memo.read(privateState).isPresent();
    }

    Wire.PlanReply plan(Wire.PlanCall call) throws IOException {
        Optional<Memo> memo = Memo.read(call.getPriorPrivate());
        boolean unchanged = memo.filter(each -> each.configHash().equals(hash(call.getConfig())))
                .isPresent();
        // A replacement is planned with the old private state, but with no prior state.
        boolean exists = !Packs.unpack(call.getPriorState()).isNilValue();
        Wire.PlanReply.Builder reply = Wire.PlanReply.newBuilder().setLegacyTypeSystem(true);
        if (!exists) {
            return reply.setPlannedState(Packs.pack(complete(Packs.unpack(call.getConfig()), "")))
                    .build();
        }
        return reply.setPlannedPrivate(call.getPriorPrivate())
                .setPlannedState(
                        unchanged
                                ? call.getPriorState()
                                : Packs.pack(complete(
                                        Packs.unpack(call.getConfig()),
                                        memo.map(Memo::suffix).orElse(""))))
                .build();
    }

    Wire.ApplyReply apply(Wire.ApplyCall call) throws IOException {
        Value planned = Packs.unpack(call.getPlannedState());
        Wire.ApplyReply.Builder reply = Wire.ApplyReply.newBuilder().setLegacyTypeSystem(true);
        if (planned.isNilValue()) {
            return reply.setNewState(call.getPlannedState()).build();
        }
        String hash = hash(call.getConfig());
        String suffix = Memo.read(call.getPlannedPrivate())
                .map(Memo::suffix)
                .orElseGet(() -> hash.substring(0, SUFFIX_LENGTH) + scene.countTwins(type + hash));
        Map<String, Value> state = Packs.members(complete(Packs.unpack(call.getConfig()), suffix));
        state.putAll(Maps.filterValues(Packs.members(planned), Packs::isWhollyKnown));
        return reply.setNewState(Packs.pack(Packs.object(state)))
                .setPrivate(new Memo(suffix, hash).bytes())
                .build();
    }

    /** A data source or an ephemeral resource. */
    Value lookUp(Wire.Packed config) throws IOException {
        Value given = Packs.unpack(config);
        return values(given, hash(config).substring(0, SUFFIX_LENGTH)).lookUp(schema, given);
    }

    /** Leaves out what a newer version of the provider no longer has. */
    Wire.StateReply upgrade(Wire.UpgradeCall call) {
        JsonElement state = JsonParser.parseString(call.getRawState().getJson().toStringUtf8());
        prune(schema, state);
        return Wire.StateReply.newBuilder()
                .setState(Wire.Packed.newBuilder().setJson(ByteString.copyFromUtf8(state.toString())))
                .build();
    }

    private static void prune(Wire.Block schema, JsonElement state) {
        if (state instanceof JsonArray items) {
            items.forEach(item -> prune(schema, item));
        } else if (state instanceof JsonObject object) {
            Set<String> names = new HashSet<>(Lists.transform(schema.getAttributesList(), Wire.Attribute::getName));
            for (Wire.NestedBlock block : schema.getBlockTypesList()) {
                names.add(block.getTypeName());
                if (object.get(block.getTypeName()) instanceof JsonArray items) {
                    prune(block.getBlock(), items);
                }
            }
            object.keySet().retainAll(names);
        }
    }

    private Value complete(Value config, String suffix) {
        return values(config, suffix).complete(schema, config);
    }

    private MadeUpValues values(Value config, String suffix) {
        return new MadeUpValues(
                Identity.of(type, config, provider, scene.defaults(), suffix),
                Roles.isActedOn(type),
                attribute -> scene.keysRead().get(type + "." + attribute));
    }

    private static String hash(Wire.Packed config) {
        return Hashing.farmHashFingerprint64()
                .hashBytes(config.getMsgpack().toByteArray())
                .toString();
    }
}
