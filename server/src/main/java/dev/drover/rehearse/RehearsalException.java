package dev.drover.rehearse;

/** Why a configuration cannot be rehearsed, and what to do. */
public final class RehearsalException extends RuntimeException {
    RehearsalException(String message) {
        super(message);
    }
}
