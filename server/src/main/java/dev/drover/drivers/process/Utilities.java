package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Runs the system's small programs, for what Java has no call. */
final class Utilities {
    /** The one that systemd gives a service. */
    static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    private Utilities() {}

    /** Starts a command in a session of its own, with none of the server's variables, and no signal ignored or blocked. */
    static ProcessBuilder detached(List<String> command) {
        return clean(Stream.concat(Stream.of("/usr/bin/env", "--default-signal", "setsid"), command.stream())
                .toList());
    }

    private static ProcessBuilder clean(List<String> command) {
        ProcessBuilder process = new ProcessBuilder(command).redirectErrorStream(true);
        process.environment().clear();
        process.environment().put("PATH", PATH);
        return process;
    }

    /** Returns what the script printed, or throws it if the script fails. */
    @CanIgnoreReturnValue
    static String shell(String script, Object... arguments) throws IOException, InterruptedException {
        Process process = clean(Stream.concat(
                                Stream.of("/bin/sh", "-c", script, "drover"),
                                Stream.of(arguments).map(Object::toString))
                        .toList())
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.waitFor() != 0) {
            throw new IOException(Ascii.truncate(output, 300, "..."));
        }
        return output;
    }
}
