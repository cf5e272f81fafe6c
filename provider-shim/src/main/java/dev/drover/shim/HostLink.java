package dev.drover.shim;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Reaches this user's resident host for one build, and starts it if none runs. */
final class HostLink {
    interface Conversation {
        /** Returns whether the host took the request. */
        boolean relay(SocketChannel host) throws IOException;
    }

    private static final List<String> CLIENT_SETTINGS = List.of(
            "HOME",
            "XDG_STATE_HOME",
            "DROVER_ENDPOINT",
            "DROVER_TOKEN",
            "DROVER_CA_FILE",
            "DROVER_PROJECT",
            "DROVER_REGION",
            "DROVER_ZONE");
    private static final int LONGEST_RUNTIME_DIR = 60;
    private static final int ATTEMPTS = 3;

    private final List<String> hostCommand;
    private final boolean ownHost = "off".equals(System.getenv("DROVER_PLUGIN_HOST"));
    private final Path folder = privateFolder();
    private final String key;

    HostLink(String build, List<String> hostCommand) throws IOException {
        this.hostCommand = hostCommand;
        // A host in another network namespace would have another loopback.
        String network = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
        key = ownHost
                ? "once-" + Long.toHexString(new Random().nextLong())
                : build + "-" + network.substring(network.indexOf('[') + 1, network.length() - 1);
    }

    void run(Conversation conversation) throws IOException, InterruptedException {
        // A host may close for idleness just as it is reached.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try (SocketChannel host = connect()) {
                if (ownHost) {
                    Files.deleteIfExists(file(".sock"));
                    Files.deleteIfExists(file(".log"));
                }
                if (conversation.relay(host)) {
                    return;
                }
            }
        }
        throw new IOException("its host refuses it. See " + file(".log"));
    }

    /** The arguments, the working directory, and the variables that a client reads, with some more. */
    static byte[] request(List<String> arguments, List<String> variables) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(arguments.size());
        for (String argument : arguments) {
            out.writeUTF(argument);
        }
        out.writeUTF("PWD");
        out.writeUTF(System.getProperty("user.dir"));
        for (List<String> names : List.of(CLIENT_SETTINGS, variables)) {
            for (String name : names) {
                String value = System.getenv(name);
                if (value != null) {
                    out.writeUTF(name);
                    out.writeUTF(value);
                }
            }
        }
        out.writeUTF("");
        return bytes.toByteArray();
    }

    private SocketChannel connect() throws IOException, InterruptedException {
        SocketChannel host = tryConnect();
        if (host != null) {
            return host;
        }
        if (ownHost) {
            return startHost();
        }
        try (FileChannel lock = FileChannel.open(file(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock _ = lock.lock()) {
            host = tryConnect();
            return host != null ? host : startHost();
        }
    }

    private @Nullable SocketChannel tryConnect() {
        try {
            return SocketChannel.open(UnixDomainSocketAddress.of(file(".sock")));
        } catch (IOException _) {
            return null;
        }
    }

    /** Detached, with no environment and none of the caller's pipes, since it outlives this launch and serves others. */
    private SocketChannel startHost() throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("setsid"));
        command.addAll(hostCommand);
        command.addAll(List.of(file(".sock").toString(), ownHost ? "once" : "resident"));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(new File("/"))
                .redirectInput(new File("/dev/null"))
                .redirectOutput(file(".log").toFile())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("LC_ALL", "C.UTF-8");
        Process process = builder.start();
        while (process.isAlive()) {
            SocketChannel host = tryConnect();
            if (host != null) {
                return host;
            }
            Thread.sleep(5);
        }
        throw new IOException("its host exited. See " + file(".log"));
    }

    private Path file(String ending) {
        return folder.resolve(key + ending);
    }

    /** Tokens pass through the socket in this folder, so it must be this user's alone. */
    private static Path privateFolder() throws IOException {
        Object uid = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        String runtime = System.getenv().getOrDefault("XDG_RUNTIME_DIR", "");
        // A socket's path has at most 107 bytes.
        boolean usable = !runtime.isEmpty() && runtime.length() <= LONGEST_RUNTIME_DIR && new File(runtime).canWrite();
        Path folder = Path.of(usable ? runtime : "/tmp", "drover-" + uid);
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        Map<String, Object> found = Files.readAttributes(folder, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
        if (!uid.equals(found.get("uid")) || ((int) requireNonNull(found.get("mode")) & 0077) != 0) {
            throw new IOException(folder + " is not this user's alone. Remove it, or set XDG_RUNTIME_DIR");
        }
        return folder;
    }
}
