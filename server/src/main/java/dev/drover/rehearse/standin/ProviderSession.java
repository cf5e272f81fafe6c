package dev.drover.rehearse.standin;

import static org.msgpack.value.ValueFactory.newNil;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import dev.drover.resources.Paths;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;

/**
 * One connection from Terraform, which is one use of one provider block. Each call goes to the real provider or to a
 * stand-in. Protocols 5 and 6 differ here only in the names of methods.
 */
final class ProviderSession {
    private static final String DATA = "data.";
    private static final Pattern MISSING = Pattern.compile("'(projects/[^']+)'\\. There is no such resource");
    private static final String EPHEMERAL = "ephemeral.";

    private final ProviderPool pool;
    private final Optional<Predicate<String>> realTypes;
    private final Scene scene;
    private volatile RealProvider real;
    private volatile Value settings = newNil();

    ProviderSession(ProviderPool pool, Optional<Predicate<String>> realTypes, Scene scene) {
        this.pool = pool;
        this.realTypes = realTypes;
        this.scene = scene;
        real = pool.first;
    }

    ByteString answer(String method, ByteString request) throws IOException {
        return switch (method) {
            case "GetSchema", "GetProviderSchema" -> schema().toByteString();
            case "GetResourceIdentitySchemas" -> scene.onlyReads() ? ByteString.EMPTY : real.call(method, request);
            case "Configure", "ConfigureProvider" -> configure(method, request);
            case "ValidateResourceTypeConfig", "ValidateResourceConfig" -> validate("", method, request);
            case "ValidateDataSourceConfig", "ValidateDataResourceConfig" -> validate(DATA, method, request);
            case "ValidateEphemeralResourceConfig" -> validate(EPHEMERAL, method, request);
            case "UpgradeResourceState" -> upgrade(method, request);
            case "PlanResourceChange" -> plan(method, request);
            case "ApplyResourceChange" -> apply(method, request);
            case "ReadResource" -> read(method, request);
            case "ReadDataSource" -> lookUp(method, request);
            case "OpenEphemeralResource" -> open(method, request);
            case "InvokeAction" ->
                Wire.ActionEvent.newBuilder()
                        .setCompleted(Wire.Nothing.getDefaultInstance())
                        .build()
                        .toByteString();
            case "PrepareProviderConfig",
                    "ValidateProviderConfig",
                    "RenewEphemeralResource",
                    "CloseEphemeralResource",
                    "ValidateActionConfig",
                    "PlanAction" -> ByteString.EMPTY;
            // These need no configuration, and reach nothing outside the provider.
            case "GetMetadata",
                    "GetFunctions",
                    "CallFunction",
                    "UpgradeResourceIdentity",
                    "MoveResourceState",
                    "Stop",
                    "StopProvider" -> real.call(method, request);
            default -> {
                String type = Wire.ImportCall.parseFrom(request).getTypeName();
                if (!method.equals("ImportResourceState") || !isReal(type)) {
                    throw io.grpc.Status.FAILED_PRECONDITION
                            .withDescription("In a rehearsal " + type
                                    + " is a stand-in, which has nothing to import or list. Apply it instead.")
                            .asRuntimeException();
                }
                yield real.call(method, request);
            }
        };
    }

    /** The copy's provider blocks have lost their credentials, so no setting can be required. */
    private Wire.LazySchemaReply schema() throws IOException {
        Wire.LazySchemaReply whole = pool.schema();
        Wire.LazySchemaReply.Builder schema = whole.toBuilder();
        Wire.Block.Builder block = schema.getProviderBuilder().getBlockBuilder();
        block.getAttributesBuilderList().stream()
                .filter(Wire.Attribute.Builder::getRequired)
                .forEach(attribute -> attribute.setRequired(false).setOptional(true));
        block.getBlockTypesBuilderList()
                .forEach(nested -> nested.clearMinItems().clearMaxItems());
        if (scene.onlyReads()) {
            // Terraform takes longer to decode all of Google's schemas than to plan.
            schema.clearResourceSchemas()
                    .putAllResourceSchemas(Maps.filterKeys(whole.getResourceSchemasMap(), scene.types()::contains))
                    .clearDataSourceSchemas()
                    .putAllDataSourceSchemas(Maps.filterKeys(whole.getDataSourceSchemasMap(), scene.types()::contains));
        }
        return schema.build();
    }

    private ByteString configure(String method, ByteString request) throws IOException {
        settings = Packs.unpack(Wire.ConfigureCall.parseFrom(request).getConfig());
        if (realTypes.isEmpty()) {
            return ByteString.EMPTY;
        }
        ProviderPool.Configured configured = pool.configure(method, request);
        real = configured.provider();
        return configured.reply();
    }

    /** Terraform validates once before it configures, and again with values filled in, of which some are made up. */
    private ByteString validate(String kind, String method, ByteString request) throws IOException {
        boolean checked = isReal(kind + Wire.ConfigCall.parseFrom(request).getTypeName())
                || (settings.isNilValue() && !scene.onlyReads());
        return checked ? real.call(method, request) : ByteString.EMPTY;
    }

    private ByteString upgrade(String method, ByteString request) throws IOException {
        Wire.UpgradeCall call = Wire.UpgradeCall.parseFrom(request);
        return isReal(call.getTypeName())
                ? real.call(method, request)
                : standIn("", call.getTypeName()).upgrade(call).toByteString();
    }

    private ByteString plan(String method, ByteString request) throws IOException {
        Wire.PlanCall call = Wire.PlanCall.parseFrom(request);
        boolean exists = !Packs.unpack(call.getPriorState()).isNilValue();
        if (!isReal(call.getTypeName()) || (exists && StandIn.made(call.getPriorPrivate()))) {
            return standIn("", call.getTypeName()).plan(call).toByteString();
        }
        scene.notePlanned(call.getTypeName(), Packs.text(Packs.get(Packs.unpack(call.getConfig()), "name")));
        return real.call(
                method,
                exists ? request : call.toBuilder().clearPriorPrivate().build().toByteString());
    }

    private ByteString apply(String method, ByteString request) throws IOException {
        Wire.ApplyCall call = Wire.ApplyCall.parseFrom(request);
        String type = call.getTypeName();
        Value config = Packs.unpack(call.getConfig());
        boolean creates = Packs.unpack(call.getPriorState()).isNilValue();
        if (!isReal(type)
                || StandIn.made(call.getPlannedPrivate())
                || (creates && Roles.isOtherVariant(type, config))) {
            return standIn("", type).apply(call).toByteString();
        }
        Withheld withheld = new Withheld(type, scene);
        Wire.ApplyCall shown = call.toBuilder()
                .setConfig(withheld.hide(call.getConfig()))
                .setPriorState(withheld.hide(call.getPriorState()))
                .setPlannedState(withheld.hide(call.getPlannedState()))
                .build();
        Wire.ApplyReply.Builder reply = applyAmongStandIns(method, shown).toBuilder();
        if (lacksOnlyBlocks(reply.getDiagnosticsList())) {
            // The read would have given these, and a null would be planned as a change.
            Map<String, Value> state = Packs.members(Packs.unpack(reply.getNewState()));
            Wire.Schema.parseFrom(pool.schema().getResourceSchemasOrThrow(type)).getBlock().getAttributesList().stream()
                    .filter(attribute -> attribute.getComputed()
                            && attribute.getType().toStringUtf8().startsWith("[\"list\""))
                    .forEach(attribute -> state.merge(
                            attribute.getName(),
                            ValueFactory.emptyArray(),
                            (given, empty) -> given.isNilValue() ? empty : given));
            reply.clearDiagnostics().setNewState(Packs.pack(Packs.object(state)));
        }
        return reply.setNewState(withheld.restore(
                        call.getPlannedState(), Spellings.keep(shown.getPlannedState(), reply.getNewState())))
                .build()
                .toByteString();
    }

    /** A link may lead to what another configuration manages. The emulator then gets a plain one, and the call is repeated. */
    private Wire.ApplyReply applyAmongStandIns(String method, Wire.ApplyCall call) throws IOException {
        while (true) {
            Wire.ApplyReply reply = Wire.ApplyReply.parseFrom(real.call(method, call.toByteString()));
            Optional<String> missing = reply.getDiagnosticsList().stream()
                    .flatMap(diagnostic ->
                            MISSING.matcher(diagnostic.getSummary()).results())
                    .map(found -> found.group(1))
                    // One that this configuration makes is missing by a fault in the order, which is the user's to see.
                    .filter(path -> !scene.isPlanned(Paths.collection(path), Paths.name(path)))
                    .findFirst();
            if (missing.isEmpty() || !scene.provide(missing.get())) {
                return reply;
            }
        }
    }

    private ByteString read(String method, ByteString request) throws IOException {
        Wire.ReadCall call = Wire.ReadCall.parseFrom(request);
        if (isReal(call.getTypeName()) && !StandIn.made(call.getPrivate())) {
            Withheld withheld = new Withheld(call.getTypeName(), scene);
            Wire.Packed shown = withheld.hide(call.getCurrentState());
            Wire.StateReply reply = Wire.StateReply.parseFrom(real.call(
                    method, call.toBuilder().setCurrentState(shown).build().toByteString()));
            if (!lacksOnlyBlocks(reply.getDiagnosticsList())) {
                return reply.toBuilder()
                        .setState(withheld.restore(call.getCurrentState(), Spellings.keep(shown, reply.getState())))
                        .build()
                        .toByteString();
            }
        }
        return Wire.StateReply.newBuilder()
                .setState(call.getCurrentState())
                .setPrivate(call.getPrivate())
                .build()
                .toByteString();
    }

    /** Google's provider lists a reservation's blocks at a fixed address, which a rehearsal cannot reach. */
    private static boolean lacksOnlyBlocks(List<Wire.Diagnostic> diagnostics) {
        return diagnostics.size() == 1 && diagnostics.getFirst().getSummary().contains("/reservationBlocks");
    }

    /** What a data source looks for was made elsewhere, so an emulator may well lack it. */
    private ByteString lookUp(String method, ByteString request) throws IOException {
        Wire.ConfigCall call = Wire.ConfigCall.parseFrom(request);
        String type = call.getTypeName();
        if (isReal(DATA + type)) {
            ByteString reply = real.call(method, request);
            // Where nothing is found, some of Google's data sources give an error, and others nothing.
            Wire.StateReply found = Wire.StateReply.parseFrom(reply);
            if (!type.startsWith("google_")
                    || (found.getDiagnosticsList().stream()
                                    .noneMatch(each -> each.getSeverity() == Wire.Diagnostic.Severity.ERROR)
                            && !Packs.text(Packs.get(Packs.unpack(found.getState()), "id"))
                                    .isEmpty())) {
                return reply;
            }
        }
        Value state = standIn(DATA, type).lookUp(call.getConfig());
        if (Roles.isActedOn(type)) {
            var _ = scene.provide(Packs.text(Packs.get(state, "id")));
        }
        return Wire.StateReply.newBuilder().setState(Packs.pack(state)).build().toByteString();
    }

    private ByteString open(String method, ByteString request) throws IOException {
        Wire.ConfigCall call = Wire.ConfigCall.parseFrom(request);
        return isReal(EPHEMERAL + call.getTypeName())
                ? real.call(method, request)
                : Wire.OpenReply.newBuilder()
                        .setResult(Packs.pack(
                                standIn(EPHEMERAL, call.getTypeName()).lookUp(call.getConfig())))
                        .build()
                        .toByteString();
    }

    private boolean isReal(String type) {
        return realTypes.filter(types -> types.test(type)).isPresent();
    }

    private StandIn standIn(String kind, String type) throws IOException {
        ByteString schema = switch (kind) {
            case DATA -> pool.schema().getDataSourceSchemasOrThrow(type);
            case EPHEMERAL -> pool.schema().getEphemeralResourceSchemasOrThrow(type);
            default -> pool.schema().getResourceSchemasOrThrow(type);
        };
        scene.used().add(kind + type);
        return new StandIn(type, Wire.Schema.parseFrom(schema).getBlock(), settings, scene);
    }
}
