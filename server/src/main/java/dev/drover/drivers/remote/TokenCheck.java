package dev.drover.drivers.remote;

import dev.drover.client.Connection;
import dev.drover.control.access.Secrets;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.function.Predicate;

/**
 * Lets a call to a driver through only with a token that passes a test.
 *
 * @param refusal what the caller is told otherwise
 */
public record TokenCheck(Predicate<String> accepts, String refusal) implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (accepts.test(Secrets.presented(headers.get(Connection.AUTHORIZATION)))) {
            return next.startCall(call, headers);
        }
        call.close(Status.UNAUTHENTICATED.withDescription(refusal), new Metadata());
        return new ServerCall.Listener<>() {};
    }
}
