package dev.drover.grpc;

import dev.drover.client.Connection;
import dev.drover.resources.Refusal;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes a call to the leader, with its token. A slow reader slows the leader, which then drops it. */
record Forwarder<Q, R>(io.grpc.Channel leader) implements ServerCallHandler<Q, R> {
    private static final Metadata.Key<String> FORWARDED =
            Metadata.Key.of("drover-forwarded", Metadata.ASCII_STRING_MARSHALLER);

    @Override
    public ServerCall.Listener<Q> startCall(ServerCall<Q, R> client, Metadata headers) {
        if (headers.containsKey(FORWARDED)) {
            return Replies.refuse(client, Refusal.leaderLost());
        }
        headers.put(FORWARDED, "1");
        ClientCall<Q, R> onward = leader.newCall(client.getMethodDescriptor(), CallOptions.DEFAULT);
        AtomicBoolean paused = new AtomicBoolean();
        Runnable resume = () -> {
            if (client.isReady() && paused.getAndSet(false)) {
                onward.request(1);
            }
        };
        onward.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onHeaders(Metadata received) {
                        client.sendHeaders(received);
                    }

                    @Override
                    public void onMessage(R message) {
                        client.sendMessage(message);
                        paused.set(true);
                        resume.run();
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        if (!status.isOk() && Connection.isLost(status.asRuntimeException(trailers))) {
                            var _ = Replies.refuse(client, Refusal.leaderLost());
                        } else {
                            client.close(status, trailers);
                        }
                    }
                },
                headers);
        onward.request(1);
        client.request(1);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(Q message) {
                onward.sendMessage(message);
                client.request(1);
            }

            @Override
            public void onHalfClose() {
                onward.halfClose();
            }

            @Override
            public void onCancel() {
                onward.cancel("The client has gone", null);
            }

            @Override
            public void onReady() {
                resume.run();
            }
        };
    }
}
