package dev.drover.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a local server keeps its files, and how its clients find it there. */
public record DataDir(Path root) {
    /** What a running server tells local clients. */
    public record Notice(long pid, String endpoint, String url, boolean emulated, String caFile) {}

    public DataDir {
        root = root.toAbsolutePath().normalize();
    }

    /** Root's is not under its home, which the user that instances run as could not enter. */
    public static DataDir standard(Map<String, String> environment, boolean emulator) {
        String state = environment.getOrDefault("XDG_STATE_HOME", "");
        if (state.isEmpty()) {
            state = new UnixSystem().getUid() == 0
                    ? "/var/lib"
                    : environment.getOrDefault("HOME", System.getProperty("user.home")) + "/.local/state";
        }
        return new DataDir(Path.of(state, "drover", emulator ? "emulator" : "server"));
    }

    /** The real server's standard directory, then the emulator's. */
    public static List<DataDir> standard(Map<String, String> environment) {
        return List.of(standard(environment, false), standard(environment, true));
    }

    public Path tokenFile() {
        return root.resolve("token");
    }

    public Path noticeFile() {
        return root.resolve("running");
    }

    public Path sqliteFile() {
        return root.resolve("store/drover.db");
    }

    /** Outside the store, so that its loss is noticed. */
    public Path storeIdFile() {
        return root.resolve("store-id");
    }

    public Path postgresMark() {
        return root.resolve("uses-postgresql");
    }

    public boolean usesPostgres() {
        return Files.exists(postgresMark());
    }

    public Path revokedTokens() {
        return root.resolve("revoked-tokens");
    }

    /** An agent's. */
    public Path zoneOwners() {
        return root.resolve("zones");
    }

    public Path instances() {
        return root.resolve("instances");
    }

    public String token() {
        try {
            return Files.readString(tokenFile()).strip();
        } catch (IOException e) {
            throw new ClientException(
                    "The token in " + tokenFile() + " cannot be read. Run as the server's user, or set DROVER_TOKEN.");
        }
    }

    /** The notice file's text for this process. */
    public static String notice(String endpoint, String url, boolean emulated, String caFile) throws IOException {
        long pid = ProcessHandle.current().pid();
        return String.join(
                        "\n",
                        Long.toString(pid),
                        identity(pid),
                        endpoint,
                        url,
                        emulated ? "emulator" : "server",
                        caFile)
                + "\n";
    }

    /** Empty unless the server that left the notice still lives: by now its port may be someone else's. */
    public Optional<Notice> runningServer() {
        try {
            List<String> lines = Files.readAllLines(noticeFile());
            long pid = Long.parseLong(lines.getFirst());
            return lines.get(1).equals(identity(pid))
                    ? Optional.of(new Notice(
                            pid,
                            lines.get(2),
                            lines.get(3),
                            lines.get(4).equals("emulator"),
                            Iterables.get(lines, 5, "")))
                    : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** Differs for a later process with the same pid, and for a dead one that nobody has reaped. */
    private static String identity(long pid) throws IOException {
        String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
        List<String> fields = Splitter.on(' ').splitToList(stat.substring(stat.lastIndexOf(')') + 2));
        String boot =
                Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        return fields.getFirst().equals("Z") ? "" : boot + " " + fields.get(19);
    }
}
