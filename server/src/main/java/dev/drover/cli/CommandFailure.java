package dev.drover.cli;

/** A command cannot do its job. The message says what to do. */
final class CommandFailure extends RuntimeException {
    CommandFailure(String message) {
        super(message);
    }
}
