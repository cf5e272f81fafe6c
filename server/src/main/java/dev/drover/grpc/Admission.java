package dev.drover.grpc;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.control.access.Caller;
import dev.drover.control.access.Gate;
import dev.drover.resources.Refusal;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import org.jspecify.annotations.Nullable;

/** Lets a call through only with a token whose role allows it, and runs it as that caller. */
record Admission(Gate gate) implements ServerInterceptor {

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Caller known;
        try {
            known = gate.caller(headers.get(Connection.AUTHORIZATION));
        } catch (Refusal refusal) {
            return Replies.refuse(call, refusal);
        }
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            private @Nullable Caller allowed;
            private boolean refused;

            @Override
            public void onMessage(Q request) {
                try {
                    allowed = Permissions.check(known, call.getMethodDescriptor(), (Message) request);
                    super.onMessage(request);
                } catch (Refusal refusal) {
                    refused = true;
                    var _ = Replies.refuse(call, refusal);
                }
            }

            @Override
            public void onHalfClose() {
                if (!refused) {
                    requireNonNullElse(allowed, known).run(super::onHalfClose);
                }
            }
        };
    }
}
