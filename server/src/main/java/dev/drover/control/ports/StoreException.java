package dev.drover.control.ports;

import org.jspecify.annotations.Nullable;

/** The store cannot be opened, read or written. The message says why. */
public final class StoreException extends RuntimeException {
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
