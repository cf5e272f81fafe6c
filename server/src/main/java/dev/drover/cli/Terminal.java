package dev.drover.cli;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/** Where the present command was typed: this process, or the shim for which the host runs it. */
record Terminal(PrintStream out, PrintStream err, Map<String, String> environment) {
    static final ScopedValue<Terminal> OF_SHIM = ScopedValue.newInstance();

    static Terminal get() {
        return OF_SHIM.isBound() ? OF_SHIM.get() : new Terminal(System.out, System.err, System.getenv());
    }

    /** A relative path is the user's, not the host's. */
    static Path path(String text) {
        return OF_SHIM.isBound() ? Path.of(get().setting("PWD")).resolve(text) : Path.of(text);
    }

    /** Empty if it is not set. */
    String setting(String name) {
        return environment.getOrDefault(name, "");
    }
}
