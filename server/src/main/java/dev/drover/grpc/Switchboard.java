package dev.drover.grpc;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.resources.Refusal;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Sends each call where it belongs at the time: to this server's control plane, to the leader's, or nowhere. */
public final class Switchboard {
    /** Takes a method's full name. */
    private volatile Function<String, ServerCallHandler<?, ?>> route =
            refusing(new Refusal(Refusal.Code.NO_LEADER, "The server is starting. Try again."));

    /** Gives a server every method, which is how reflection learns of them. */
    @CanIgnoreReturnValue
    public io.grpc.ServerBuilder<?> install(io.grpc.ServerBuilder<?> server) {
        for (ServiceDescriptor descriptor : GrpcApi.DESCRIPTORS) {
            ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(descriptor);
            descriptor.getMethods().forEach(method -> add(service, method));
            server.addService(service.build());
        }
        return server;
    }

    @SuppressWarnings("unchecked") // A method's name settles its types.
    private <Q, R> void add(ServerServiceDefinition.Builder service, MethodDescriptor<Q, R> method) {
        service.addMethod(
                method,
                (call, headers) ->
                        ((ServerCallHandler<Q, R>) route.apply(method.getFullMethodName())).startCall(call, headers));
    }

    public void serve(List<ServerServiceDefinition> services) {
        Map<String, ServerCallHandler<?, ?>> handlers = new HashMap<>();
        services.forEach(service -> service.getMethods()
                .forEach(method ->
                        handlers.put(method.getMethodDescriptor().getFullMethodName(), method.getServerCallHandler())));
        route = name -> requireNonNull(handlers.get(name), name);
    }

    public void forwardTo(io.grpc.Channel leader) {
        route = _ -> new Forwarder<>(leader);
    }

    public void refuse(Refusal why) {
        route = refusing(why);
    }

    private static Function<String, ServerCallHandler<?, ?>> refusing(Refusal why) {
        ServerCallHandler<Object, Object> handler = (call, _) -> Replies.refuse(call, why);
        return _ -> handler;
    }
}
