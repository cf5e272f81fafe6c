package dev.drover.grpc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.MessageLite;
import dev.drover.control.ByteBudget;
import dev.drover.resources.Refusal;
import io.grpc.Context;
import io.grpc.ForwardingServerCall;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts each call's request as it arrives, and a read's reply until it is sent, and refuses the call past their budget. */
public final class RequestMeter extends ServerStreamTracer.Factory implements ServerInterceptor {
    private static final Context.Key<Tracer> TRACER = Context.key("request-meter");

    private static final Pattern READ = Pattern.compile("/(Get|List|Read|Explain)");

    private final ByteBudget budget = new ByteBudget(Runtime.getRuntime().maxMemory());

    private static final class Tracer extends ServerStreamTracer {
        private final ByteBudget.Share share;
        /** Set until the call's only message has arrived, or its handler has ended it. */
        private @Nullable ServerCall<?, ?> waiting;

        private boolean refused;

        Tracer(ByteBudget.Share share) {
            this.share = share;
        }

        @Override
        public Context filterContext(Context context) {
            return context.withValue(TRACER, this);
        }

        synchronized void meter(ServerCall<?, ?> call) {
            waiting = call;
        }

        @Override
        public synchronized void inboundWireSize(long bytes) {
            ServerCall<?, ?> call = waiting;
            if (call != null) {
                try {
                    share.receive(bytes);
                } catch (Refusal refusal) {
                    refuse(call, refusal);
                }
            }
        }

        /** Returns whether the reply may be sent. */
        synchronized boolean reserve(ServerCall<?, ?> call, MessageLite reply) {
            try {
                share.send(reply.getSerializedSize());
            } catch (Refusal refusal) {
                refuse(call, refusal);
            }
            return !refused;
        }

        private void refuse(ServerCall<?, ?> call, Refusal refusal) {
            waiting = null;
            refused = true;
            var _ = Replies.refuse(call, refusal);
        }

        /** Returns whether the call may go on. */
        synchronized boolean arrived() {
            waiting = null;
            return !refused;
        }

        @Override
        public void streamClosed(Status status) {
            var _ = arrived();
            share.close();
        }
    }

    @Override
    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        return new Tracer(budget.open());
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (!call.getMethodDescriptor().getType().clientSendsOneMessage()) {
            return next.startCall(call, headers);
        }
        Tracer tracer = requireNonNull(TRACER.get());
        tracer.meter(call);
        // A write has been made by the time that it is answered, so only a read's reply can be refused.
        boolean isRead =
                READ.matcher(call.getMethodDescriptor().getFullMethodName()).find();
        ServerCall.Listener<Q> handler = next.startCall(
                new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
                    @Override
                    public void sendMessage(R reply) {
                        if (!isRead || tracer.reserve(call, (MessageLite) reply)) {
                            super.sendMessage(reply);
                        }
                    }

                    @Override
                    public void close(Status status, Metadata trailers) {
                        if (tracer.arrived()) {
                            super.close(status, trailers);
                        }
                    }
                },
                headers);
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(handler) {
            @Override
            public void onMessage(Q request) {
                if (tracer.arrived()) {
                    super.onMessage(request);
                }
            }

            @Override
            public void onHalfClose() {
                if (tracer.arrived()) {
                    super.onHalfClose();
                }
            }
        };
    }
}
