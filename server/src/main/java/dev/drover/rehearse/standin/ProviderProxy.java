package dev.drover.rehearse.standin;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.drover.resources.Paths;
import io.grpc.Attributes;
import io.grpc.HandlerRegistry;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerTransportFilter;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one provider's place on a socket. */
final class ProviderProxy extends HandlerRegistry {
    interface Session {
        ByteString answer(String method, ByteString request) throws IOException;
    }

    private static final Attributes.Key<Session> SESSION = Attributes.Key.create("session");

    private ProviderProxy() {}

    /** @param sessions makes one for each connection */
    static Server serve(Path socket, Supplier<Session> sessions) throws IOException {
        return Sockets.listen(socket)
                .addTransportFilter(new ServerTransportFilter() {
                    @Override
                    public Attributes transportReady(Attributes connection) {
                        return connection.toBuilder()
                                .set(SESSION, sessions.get())
                                .build();
                    }
                })
                .fallbackHandlerRegistry(new ProviderProxy())
                .build()
                .start();
    }

    @Override
    public @Nullable ServerMethodDefinition<?, ?> lookupMethod(String fullName, @Nullable String authority) {
        if (!fullName.startsWith("tfplugin")) {
            return null;
        }
        return ServerMethodDefinition.create(
                Sockets.method(fullName, MethodDescriptor.MethodType.UNARY), (call, headers) -> {
                    Session session = requireNonNull(call.getAttributes().get(SESSION));
                    return ServerCalls.<ByteString, ByteString>asyncUnaryCall(
                                    (request, reply) -> answer(session, Paths.name(fullName), request, reply))
                            .startCall(call, headers);
                });
    }

    private static void answer(Session session, String method, ByteString request, StreamObserver<ByteString> reply) {
        try {
            reply.onNext(session.answer(method, request));
            reply.onCompleted();
        } catch (StatusRuntimeException e) {
            reply.onError(e);
        } catch (IOException | RuntimeException e) {
            reply.onError(io.grpc.Status.INTERNAL
                    .withDescription("Drover's stand-in failed: " + e)
                    .asException());
        }
    }
}
