package dev.drover.shim;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Hands a launch to the resident plugin host, prints the handshake that comes back, and waits until the host closes
 * the socket. Terraform starts it several times a command, so it loads as few classes as it can: no lambdas, no
 * streams.
 *
 * <p>Its arguments are the build's id, and then the command that starts a host.
 */
public final class Shim implements Runnable {
    public static final String COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

    private static final List<String> FORWARDED = List.of(
            "PLUGIN_CLIENT_CERT",
            "HOME",
            "XDG_STATE_HOME",
            "DROVER_ENDPOINT",
            "DROVER_TOKEN",
            "DROVER_PROJECT",
            "DROVER_REGION",
            "DROVER_ZONE");
    private static final int LONGEST_RUNTIME_DIR = 60;
    private static final int ATTEMPTS = 3;

    private final List<String> hostCommand;
    private final boolean ownHost = "off".equals(System.getenv("DROVER_PLUGIN_HOST"));
    private final Path folder = privateFolder();
    private final String key;

    private Shim(String[] args) throws IOException {
        hostCommand = Arrays.asList(args).subList(1, args.length);
        // A host in another network namespace would listen on a loopback that Terraform cannot reach.
        String network = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
        key = ownHost
                ? "once-" + Long.toHexString(new Random().nextLong())
                : args[0] + "-" + network.substring(network.indexOf('[') + 1, network.length() - 1);
    }

    public static void main(String[] args) throws InterruptedException {
        try {
            if (!COOKIE.equals(System.getenv("TF_PLUGIN_MAGIC_COOKIE"))) {
                throw new IOException("it is a Terraform provider, which Terraform or OpenTofu starts");
            }
            if (!System.getenv().getOrDefault("PLUGIN_PROTOCOL_VERSIONS", "6").contains("6")) {
                throw new IOException("it needs plugin protocol 6. Use Terraform 1.5 or later");
            }
            if (System.getenv("PLUGIN_CLIENT_CERT") == null) {
                throw new IOException("it needs mutual TLS. Unset TF_DISABLE_PLUGIN_TLS");
            }
            new Shim(args).launch();
        } catch (IOException e) {
            // Terraform shows the first line of standard output when that is no handshake.
            System.out.println("The Drover provider cannot start: " + e.getMessage());
            System.exit(1);
        }
    }

    private void launch() throws IOException, InterruptedException {
        // A host may close for idleness just as it is reached.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try (SocketChannel host = connect()) {
                if (ownHost) {
                    Files.deleteIfExists(file(".sock"));
                    Files.deleteIfExists(file(".log"));
                }
                if (relay(host)) {
                    return;
                }
            }
        }
        throw new IOException("its host refuses the launch. See " + file(".log"));
    }

    /** Returns whether the host took the launch. */
    private boolean relay(SocketChannel host) {
        boolean taken = false;
        try {
            host.write(ByteBuffer.wrap(request()));
            ByteBuffer reply = ByteBuffer.allocate(4096);
            while (host.read(reply.clear()) >= 0) {
                System.out.write(reply.array(), 0, reply.position());
                System.out.flush();
                if (!taken) {
                    taken = true;
                    Thread watcher = new Thread(this);
                    watcher.setDaemon(true);
                    watcher.start();
                }
            }
        } catch (IOException e) {
            System.err.println("The connection to the plugin host broke: " + e.getMessage());
        }
        return taken;
    }

    private static byte[] request() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (String name : FORWARDED) {
            String value = System.getenv(name);
            if (value != null) {
                out.writeUTF(name);
                out.writeUTF(value);
            }
        }
        out.writeUTF("");
        return bytes.toByteArray();
    }

    /** Exits if Terraform is killed, which ends the launch in the host too. */
    @Override
    public void run() {
        try {
            long terraform = Long.getLong("drover.parent");
            do {
                Thread.sleep(500);
            } while (ProcessHandle.current().parent().equals(ProcessHandle.of(terraform)));
            Runtime.getRuntime().halt(1);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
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

    /** Detached, with no environment and none of Terraform's pipes, since it outlives this launch and serves others. */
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
