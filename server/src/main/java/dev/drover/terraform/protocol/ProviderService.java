package dev.drover.terraform.protocol;

import static java.util.Objects.requireNonNull;

import dev.drover.hcl.Complaint;
import dev.drover.hcl.Value;
import dev.drover.resources.FieldPath;
import dev.drover.tfplugin.ProviderGrpc;
import dev.drover.tfplugin.Wire;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Translates Terraform's calls for a {@link Plugin}. They arrive on a network thread, and most take less time than
 * a hand-over to another would. Those that may wait for the server get a thread of their own.
 */
public final class ProviderService extends ProviderGrpc.ProviderImplBase {
    private static final Logger LOG = LoggerFactory.getLogger(ProviderService.class);
    private static final Wire.Nothing NOTHING = Wire.Nothing.getDefaultInstance();

    private final Plugin plugin;

    public ProviderService(Plugin plugin) {
        this.plugin = plugin;
    }

    @Override
    public void getProviderSchema(Wire.Nothing call, StreamObserver<Wire.SchemaReply> reply) {
        send(reply, WireSchemas.describe(plugin));
    }

    @Override
    public void getResourceIdentitySchemas(Wire.Nothing call, StreamObserver<Wire.Nothing> reply) {
        send(reply, NOTHING);
    }

    @Override
    public void getFunctions(Wire.Nothing call, StreamObserver<Wire.FunctionsReply> reply) {
        send(
                reply,
                Wire.FunctionsReply.newBuilder()
                        .putAllFunctions(WireSchemas.describe(plugin).getFunctionsMap())
                        .build());
    }

    @Override
    public void validateProviderConfig(Wire.Nothing call, StreamObserver<Wire.Nothing> reply) {
        send(reply, NOTHING);
    }

    @Override
    public void configureProvider(Wire.ConfigureCall call, StreamObserver<Wire.DiagnosticsReply> reply) {
        plugin.configure(
                WireValues.unpack(call.getConfig(), plugin.settingsSchema().type()));
        send(reply, Wire.DiagnosticsReply.getDefaultInstance());
    }

    @Override
    public void validateResourceConfig(Wire.ConfigCall call, StreamObserver<Wire.DiagnosticsReply> reply) {
        Plugin.ResourceType type = resource(call.getTypeName());
        List<Complaint> complaints = type.validate(unpack(call.getConfig(), type));
        send(
                reply,
                Wire.DiagnosticsReply.newBuilder()
                        .addAllDiagnostics(diagnostics(complaints))
                        .build());
    }

    @Override
    public void upgradeResourceState(Wire.UpgradeCall call, StreamObserver<Wire.StateReply> reply) {
        Value state = WireValues.fromJson(
                call.getRawState().getJson(),
                resource(call.getTypeName()).schema().type());
        send(
                reply,
                Wire.StateReply.newBuilder().setState(WireValues.pack(state)).build());
    }

    @Override
    public void readResource(Wire.ReadCall call, StreamObserver<Wire.StateReply> reply) {
        sendLater(reply, () -> {
            Plugin.ResourceType type = resource(call.getTypeName());
            return stateReply(type.read(unpack(call.getCurrentState(), type), call.getPrivate()));
        });
    }

    @Override
    public void planResourceChange(Wire.PlanCall call, StreamObserver<Wire.PlanReply> reply) {
        Plugin.ResourceType type = resource(call.getTypeName());
        Value config = unpack(call.getConfig(), type);
        Value prior = unpack(call.getPriorState(), type);
        Plugin.Planned planned = type.plan(prior, config);
        Wire.PlanReply.Builder result = Wire.PlanReply.newBuilder()
                .setPlannedState(WireValues.pack(planned.state()))
                .setPlannedPrivate(call.getPriorPrivate())
                .addAllDiagnostics(diagnostics(planned.complaints()));
        planned.replacedBy().forEach(name -> result.addRequiresReplace(path(FieldPath.ROOT.field(name))));
        Optional<Supplier<List<Complaint>>> check = type.serverCheck(prior, config, planned);
        if (check.isEmpty() || planned.complaints().stream().anyMatch(Complaint::isError)) {
            send(reply, result.build());
        } else {
            sendLater(
                    reply,
                    () -> result.addAllDiagnostics(diagnostics(check.get().get()))
                            .build());
        }
    }

    @Override
    public void applyResourceChange(Wire.ApplyCall call, StreamObserver<Wire.ApplyReply> reply) {
        sendLater(reply, () -> {
            Plugin.ResourceType type = resource(call.getTypeName());
            Plugin.Outcome outcome = type.apply(
                    unpack(call.getPriorState(), type),
                    unpack(call.getPlannedState(), type),
                    unpack(call.getConfig(), type),
                    call.getPlannedPrivate());
            return Wire.ApplyReply.newBuilder()
                    .setNewState(WireValues.pack(outcome.state()))
                    .setPrivate(outcome.privateState())
                    .addAllDiagnostics(diagnostics(outcome.complaints()))
                    .build();
        });
    }

    @Override
    public void importResourceState(Wire.ImportCall call, StreamObserver<Wire.ImportReply> reply) {
        sendLater(reply, () -> {
            Plugin.Outcome outcome = resource(call.getTypeName()).adopt(call.getId());
            Wire.ImportReply.Builder result =
                    Wire.ImportReply.newBuilder().addAllDiagnostics(diagnostics(outcome.complaints()));
            if (!outcome.state().isNull()) {
                result.addResourcesBuilder()
                        .setTypeName(call.getTypeName())
                        .setState(WireValues.pack(outcome.state()))
                        .setPrivate(outcome.privateState());
            }
            return result.build();
        });
    }

    @Override
    public void validateDataResourceConfig(Wire.ConfigCall call, StreamObserver<Wire.DiagnosticsReply> reply) {
        send(reply, Wire.DiagnosticsReply.getDefaultInstance());
    }

    @Override
    public void readDataSource(Wire.ConfigCall call, StreamObserver<Wire.StateReply> reply) {
        Plugin.DataSource source = requireNonNull(plugin.dataSources().get(call.getTypeName()));
        sendLater(
                reply,
                () -> stateReply(source.read(
                        WireValues.unpack(call.getConfig(), source.schema().type()))));
    }

    @Override
    public void callFunction(Wire.FunctionCall call, StreamObserver<Wire.FunctionReply> reply) {
        Plugin.PureFunction function = requireNonNull(plugin.functions().get(call.getName()));
        List<Value> arguments = IntStream.range(0, call.getArgumentsCount())
                .mapToObj(i -> WireValues.unpack(
                        call.getArguments(i), function.parameters().get(i).type()))
                .toList();
        Wire.FunctionReply.Builder result = Wire.FunctionReply.newBuilder();
        try {
            result.setResult(WireValues.pack(function.call(arguments)));
        } catch (Plugin.BadArgument e) {
            result.getErrorBuilder().setText(String.valueOf(e.getMessage())).setFunctionArgument(e.position);
        }
        send(reply, result.build());
    }

    @Override
    public void stopProvider(Wire.Nothing call, StreamObserver<Wire.Nothing> reply) {
        plugin.interrupt();
        send(reply, NOTHING);
    }

    private Plugin.ResourceType resource(String typeName) {
        return requireNonNull(plugin.resources().get(typeName), typeName);
    }

    private static Value unpack(Wire.Packed packed, Plugin.ResourceType type) {
        return WireValues.unpack(packed, type.schema().type());
    }

    private static Wire.StateReply stateReply(Plugin.Outcome outcome) {
        return Wire.StateReply.newBuilder()
                .setState(WireValues.pack(outcome.state()))
                .setPrivate(outcome.privateState())
                .addAllDiagnostics(diagnostics(outcome.complaints()))
                .build();
    }

    private static List<Wire.Diagnostic> diagnostics(List<Complaint> complaints) {
        return complaints.stream()
                .map(complaint -> Wire.Diagnostic.newBuilder()
                        .setSeverity(
                                complaint.isError() ? Wire.Diagnostic.Severity.ERROR : Wire.Diagnostic.Severity.WARNING)
                        .setSummary(complaint.summary())
                        .setDetail(complaint.detail())
                        .setAttribute(path(complaint.at()))
                        .build())
                .toList();
    }

    private static Wire.Path path(FieldPath path) {
        Wire.Path.Builder wire = Wire.Path.newBuilder();
        for (FieldPath.Step step : path.steps()) {
            switch (step) {
                case FieldPath.Field(String name) -> wire.addStepsBuilder().setAttributeName(name);
                case FieldPath.Index(int position) -> wire.addStepsBuilder().setElementKeyInt(position);
                case FieldPath.Key(String key) -> wire.addStepsBuilder().setElementKeyString(key);
            }
        }
        return wire.build();
    }

    private static <T> void sendLater(StreamObserver<T> reply, Supplier<T> answer) {
        Thread.ofVirtual()
                .uncaughtExceptionHandler((_, failure) -> {
                    LOG.error("A call failed", failure);
                    reply.onError(failure);
                })
                .start(() -> send(reply, answer.get()));
    }

    static <T> void send(StreamObserver<T> reply, T message) {
        reply.onNext(message);
        reply.onCompleted();
    }
}
