package dev.drover.cli;

import dev.drover.client.DataDir;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --data-dir} and {@code --emulate}: which of this machine's servers a command means. */
class LocalServer {
    @Option(names = "--data-dir", paramLabel = "DIR", description = "The server's data directory.")
    private @Nullable Path dataDir;

    @Option(names = "--emulate", description = "The emulator, not the real server.")
    private boolean emulate;

    boolean isEmulator() {
        return emulate;
    }

    boolean isChosen() {
        return dataDir != null || emulate;
    }

    /** In the order in which to look for a running server. */
    List<DataDir> candidates() {
        if (dataDir != null) {
            return List.of(new DataDir(dataDir));
        }
        return emulate
                ? List.of(DataDir.standard(Terminal.get().environment(), true))
                : DataDir.standard(Terminal.get().environment());
    }

    /** The first candidate in which a server runs, or else the first. */
    DataDir find() {
        List<DataDir> candidates = candidates();
        return candidates.stream()
                .filter(dir -> dir.runningServer().isPresent())
                .findFirst()
                .orElse(candidates.getFirst());
    }
}
