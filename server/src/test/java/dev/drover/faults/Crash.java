package dev.drover.faults;

/** The server dies here. It is an error, so that nothing in the server catches it. */
final class Crash extends Error {
    Crash() {
        super(null, null, false, false);
    }
}
