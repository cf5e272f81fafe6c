package dev.drover.resources;

/** A file or an option that cannot be used. The message says why, and what to do. */
public final class BadInput extends RuntimeException {
    public BadInput(String message) {
        super(message);
    }
}
