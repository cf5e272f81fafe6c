package dev.drover.client;

/** No server can be called. The message says what to do. */
public final class ClientException extends RuntimeException {
    public ClientException(String message) {
        super(message);
    }
}
