package dev.drover.bench;

import static java.util.Objects.requireNonNull;

import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.protocol.ProviderService;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/**
 * The floor that Terraform's own work sets: a provider with Drover's schema that is already running, needs no TLS, and
 * answers each call from memory with what Drover's provider once answered.
 */
final class RecordedProvider implements ServerInterceptor {
    static final String SOURCE = "drover.internal/floor/drover";

    private final Map<List<Object>, Object> answers = new ConcurrentHashMap<>();
    private volatile boolean recording;

    /** Adds the variable by which Terraform finds it. */
    RecordedProvider(Map<String, String> environment) throws IOException {
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .executor(Executors.newVirtualThreadPerTaskExecutor())
                .addService(new ProviderService(new DroverPlugin(Map.copyOf(environment))))
                .intercept(this)
                .build()
                .start();
        environment.put("TF_REATTACH_PROVIDERS", """
                {"%s": {"Protocol": "grpc", "ProtocolVersion": 6, "Pid": %d, "Test": true,
                        "Addr": {"Network": "tcp", "String": "127.0.0.1:%d"}}}""".formatted(
                        SOURCE, ProcessHandle.current().pid(), server.getPort()));
    }

    void record(Bench.Work work) throws Exception {
        answers.clear();
        recording = true;
        work.run();
        recording = false;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        call.request(1);
        return new ServerCall.Listener<>() {
            @Override
            @SuppressWarnings("unchecked") // The key holds the method.
            public void onMessage(Q request) {
                List<Object> key = List.of(call.getMethodDescriptor().getFullMethodName(), request);
                if (!recording) {
                    call.sendHeaders(new Metadata());
                    call.sendMessage((R) requireNonNull(answers.get(key), "The recording lacks a call"));
                    call.close(Status.OK, new Metadata());
                    return;
                }
                ServerCall.Listener<Q> real = next.startCall(
                        new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
                            @Override
                            public void sendMessage(R answer) {
                                answers.put(key, answer);
                                super.sendMessage(answer);
                            }
                        },
                        headers);
                real.onMessage(request);
                real.onHalfClose();
            }
        };
    }
}
