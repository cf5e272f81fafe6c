package dev.drover.terraform.protocol;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.drover.hcl.Block;
import dev.drover.hcl.Member;
import dev.drover.hcl.Member.Mode;
import dev.drover.hcl.ValueType;
import dev.drover.tfplugin.Wire;
import java.util.List;

/** Schemas and function signatures as Terraform reads them. */
final class WireSchemas {
    /** Raise it, and migrate in {@code upgradeResourceState}, when stored state stops fitting by member name. */
    static final int STATE_VERSION = 0;

    private WireSchemas() {}

    static Wire.SchemaReply describe(Plugin plugin) {
        Wire.SchemaReply.Builder reply = Wire.SchemaReply.newBuilder()
                .setProvider(schema(plugin.settingsSchema()))
                // Google's modules name themselves in a provider_meta block, which Terraform refuses unless it is
                // declared.
                .setProviderMeta(schema(
                        new Block(List.of(Member.local("module_name", Mode.OPTIONAL, ValueType.Primitive.STRING)))))
                .setServerCapabilities(Wire.SchemaReply.Capabilities.newBuilder()
                        .setPlanDestroy(true)
                        .setGetProviderSchemaOptional(true));
        plugin.resources().forEach((name, type) -> reply.putResourceSchemas(name, schema(type.schema())));
        plugin.dataSources().forEach((name, source) -> reply.putDataSourceSchemas(name, schema(source.schema())));
        plugin.functions().forEach((name, function) -> reply.putFunctions(name, function(function)));
        return reply.build();
    }

    private static Wire.Schema schema(Block block) {
        return Wire.Schema.newBuilder()
                .setVersion(STATE_VERSION)
                .setBlock(block(block))
                .build();
    }

    private static Wire.Block block(Block block) {
        Wire.Block.Builder wire = Wire.Block.newBuilder();
        for (Member member : block.members()) {
            Mode mode = member.mode();
            if (member.isBlock()) {
                wire.addBlockTypesBuilder()
                        .setTypeName(member.name())
                        .setBlock(block(member.nested().orElseThrow()))
                        .setNesting(nesting(member.type()))
                        .setMinItems(mode == Mode.REQUIRED ? 1 : 0)
                        .setMaxItems(member.maxItems());
            } else {
                wire.addAttributesBuilder()
                        .setName(member.name())
                        .setType(type(member.type()))
                        .setRequired(mode == Mode.REQUIRED)
                        .setOptional(mode == Mode.OPTIONAL || mode == Mode.DEFAULTED)
                        .setComputed(mode == Mode.COMPUTED || mode == Mode.DEFAULTED)
                        .setSensitive(
                                member.name().equals("token") || member.rules().getDiscarded());
            }
        }
        return wire.build();
    }

    private static Wire.NestedBlock.Nesting nesting(ValueType type) {
        return switch (type) {
            case ValueType.ListOf _ -> Wire.NestedBlock.Nesting.LIST;
            case ValueType.SetOf _ -> Wire.NestedBlock.Nesting.SET;
            default -> Wire.NestedBlock.Nesting.SINGLE;
        };
    }

    private static Wire.Function function(Plugin.PureFunction function) {
        Wire.Function.Builder wire = Wire.Function.newBuilder().setSummary(function.summary());
        function.parameters()
                .forEach(parameter ->
                        wire.addParametersBuilder().setName(parameter.name()).setType(type(parameter.type())));
        wire.getResultBuilder().setType(type(function.result()));
        return wire.build();
    }

    private static ByteString type(ValueType type) {
        return ByteString.copyFromUtf8(json(type));
    }

    private static String json(ValueType type) {
        return switch (type) {
            case ValueType.Primitive primitive -> '"' + Ascii.toLowerCase(primitive.name()) + '"';
            case ValueType.ListOf(ValueType element) -> "[\"list\"," + json(element) + "]";
            case ValueType.SetOf(ValueType element) -> "[\"set\"," + json(element) + "]";
            case ValueType.MapOf(ValueType element) -> "[\"map\"," + json(element) + "]";
            case ValueType.ObjectOf(Block block) ->
                block.members().stream()
                        .map(member -> '"' + member.name() + "\":" + json(member.type()))
                        .collect(joining(",", "[\"object\",{", "}]"));
        };
    }
}
