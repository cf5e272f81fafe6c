package dev.drover.grpc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.protobuf.Any;
import com.google.rpc.BadRequest;
import dev.drover.client.Connection;
import dev.drover.control.loop.ControlLoop;
import dev.drover.resources.Problem;
import dev.drover.resources.Refusal;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a call from a use case's future. */
final class Replies {
    private static final Logger LOG = LoggerFactory.getLogger(Replies.class);
    /** Keeps the encoding of replies off the control loop. */
    private static final Executor SENDER = Executors.newVirtualThreadPerTaskExecutor();
    /** Status details travel in headers, which clients cap at 8 KiB. */
    private static final int DETAIL_BUDGET = 3000;

    private static final int LONGEST_MESSAGE = 700;

    private Replies() {}

    static <T> void send(StreamObserver<T> reply, Supplier<? extends CompletableFuture<? extends T>> useCase) {
        send(reply, useCase, (T result) -> result);
    }

    static <R, T> void send(
            StreamObserver<T> reply, Supplier<? extends CompletableFuture<? extends R>> useCase, Function<R, T> view) {
        CompletableFuture<? extends R> result;
        try {
            result = useCase.get();
        } catch (RuntimeException e) {
            reply.onError(status(e));
            return;
        }
        ((ServerCallStreamObserver<T>) reply).setOnCancelHandler(() -> result.cancel(false));
        var _ = result.whenCompleteAsync(
                (value, failure) -> {
                    if (failure == null) {
                        reply.onNext(view.apply(value));
                        reply.onCompleted();
                    } else if (!result.isCancelled()) {
                        reply.onError(status(ControlLoop.causeOf(failure)));
                    }
                },
                SENDER);
    }

    /** Ends a call, and returns what ignores the rest of it. */
    static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, Refusal refusal) {
        StatusRuntimeException failure = status(refusal);
        call.close(failure.getStatus(), requireNonNull(failure.getTrailers()));
        return new ServerCall.Listener<>() {};
    }

    static StatusRuntimeException status(Throwable failure) {
        if (!(failure instanceof Refusal refusal)) {
            LOG.error("A call failed", failure);
            return Status.INTERNAL.withDescription(Refusal.FAULT).asRuntimeException();
        }
        Status.Code code = switch (refusal.code()) {
            case INVALID -> Status.Code.INVALID_ARGUMENT;
            case NOT_FOUND -> Status.Code.NOT_FOUND;
            case ALREADY_EXISTS -> Status.Code.ALREADY_EXISTS;
            case IN_USE, NOT_READY, CONDITION_NOT_MET -> Status.Code.FAILED_PRECONDITION;
            case OVERLOADED, FULL -> Status.Code.RESOURCE_EXHAUSTED;
            case STALE -> Status.Code.ABORTED;
            case UNAVAILABLE, NO_LEADER -> Status.Code.UNAVAILABLE;
            case UNAUTHENTICATED -> Status.Code.UNAUTHENTICATED;
            case FORBIDDEN -> Status.Code.PERMISSION_DENIED;
        };
        com.google.rpc.Status.Builder status = com.google.rpc.Status.newBuilder()
                .setCode(code.value())
                .setMessage(Ascii.truncate(refusal.getMessage(), LONGEST_MESSAGE, "..."));
        BadRequest.Builder details = BadRequest.newBuilder();
        int spent = 0;
        for (Problem problem : refusal.problems()) {
            String field = problem.path().toString();
            BadRequest.FieldViolation violation = BadRequest.FieldViolation.newBuilder()
                    .setField(field)
                    .setDescription(problem.describe(field))
                    .build();
            spent += violation.getSerializedSize();
            if (spent <= DETAIL_BUDGET) {
                details.addFieldViolations(violation);
            }
        }
        if (details.getFieldViolationsCount() > 0) {
            status.addDetails(Any.pack(details.build()));
        }
        Metadata trailers = new Metadata();
        if (refusal.code() == Refusal.Code.NO_LEADER) {
            trailers.put(Connection.NO_LEADER, "1");
        }
        return StatusProto.toStatusRuntimeException(status.build(), trailers);
    }
}
