package dev.drover.cli;

import dev.drover.client.Connection;
import io.grpc.StatusRuntimeException;

/** A failure that is reported in a line or two, with no stack trace. */
final class CommandFailure extends RuntimeException {
    static final int FAILED = 1;
    static final int NO_SERVER = 3;
    static final int BAD_TOKEN = 4;
    static final int NOT_FOUND = 5;
    static final int TIMED_OUT = 6;

    final int exitStatus;

    CommandFailure(String message) {
        this(FAILED, message);
    }

    CommandFailure(int exitStatus, String message) {
        super(message);
        this.exitStatus = exitStatus;
    }

    static CommandFailure of(Connection server, StatusRuntimeException failure) {
        int status = switch (failure.getStatus().getCode()) {
            case UNAUTHENTICATED, PERMISSION_DENIED -> BAD_TOKEN;
            case NOT_FOUND -> NOT_FOUND;
            case DEADLINE_EXCEEDED -> TIMED_OUT;
            default -> Connection.isLost(failure) ? NO_SERVER : FAILED;
        };
        return new CommandFailure(status, server.explain(failure));
    }
}
