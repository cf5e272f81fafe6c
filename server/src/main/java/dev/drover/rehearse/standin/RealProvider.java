package dev.drover.rehearse.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.drover.resources.BadInput;
import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.protocol.ProviderService;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running provider, called as Terraform would call it. */
final class RealProvider implements AutoCloseable {
    private static final String COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
    private static final Pattern HANDSHAKE = Pattern.compile("1\\|([56])\\|unix\\|([^|]+)\\|grpc.*");

    final int protocol;
    private final ManagedChannel channel;
    private final Runnable stop;

    private RealProvider(int protocol, Path socket, Runnable stop) {
        this.protocol = protocol;
        this.stop = stop;
        channel = Sockets.connect(socket);
    }

    /** @param folder a private one, for its socket */
    static RealProvider start(ProcessBuilder program, Path folder) throws IOException {
        program.environment()
                .putAll(Map.of(
                        "TF_PLUGIN_MAGIC_COOKIE",
                        COOKIE,
                        "PLUGIN_PROTOCOL_VERSIONS",
                        "5,6",
                        "TF_LOG_SDK",
                        "off",
                        "TMPDIR",
                        folder.toString()));
        Process process = program.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        Matcher handshake =
                HANDSHAKE.matcher(requireNonNullElse(process.inputReader(UTF_8).readLine(), ""));
        if (!handshake.matches()) {
            process.destroyForcibly();
            throw new BadInput(program.command().getFirst()
                    + " did not start as a provider does. Check that `terraform validate` works in your folder.");
        }
        RealProvider provider = new RealProvider(
                Integer.parseInt(handshake.group(1)), Path.of(handshake.group(2)), process::destroyForcibly);
        provider.discardOutput();
        return provider;
    }

    /** Drover's own provider, in this process. */
    static RealProvider startDrovers(Path socket) throws IOException {
        Server server = Sockets.listen(socket)
                .addService(new ProviderService(new DroverPlugin(Map.of())))
                .build()
                .start();
        return new RealProvider(6, socket, server::shutdownNow);
    }

    /** What a provider prints is sent to this stream, and it would block if nobody read it. */
    private void discardOutput() {
        ClientCall<ByteString, ByteString> output = channel.newCall(
                Sockets.method("plugin.GRPCStdio/StreamStdio", MethodDescriptor.MethodType.SERVER_STREAMING),
                CallOptions.DEFAULT);
        output.start(new ClientCall.Listener<>() {}, new io.grpc.Metadata());
        output.request(Integer.MAX_VALUE);
        output.sendMessage(ByteString.EMPTY);
        output.halfClose();
    }

    ByteString call(String method, ByteString request) {
        return ClientCalls.blockingUnaryCall(
                channel,
                Sockets.method("tfplugin" + protocol + ".Provider/" + method, MethodDescriptor.MethodType.UNARY),
                CallOptions.DEFAULT,
                request);
    }

    ByteString schema() {
        return call(protocol == 5 ? "GetSchema" : "GetProviderSchema", ByteString.EMPTY);
    }

    @Override
    public void close() {
        channel.shutdownNow();
        stop.run();
    }
}
