package dev.drover.shim;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;

/**
 * Hands a launch to the resident plugin host, prints the handshake that comes back, and waits until the host closes
 * the socket. Terraform starts it several times a command, so it loads as few classes as it can: no lambdas, no
 * streams.
 *
 * <p>Its arguments are the build's id, and then the command that starts a host.
 */
public final class Shim implements Runnable, HostLink.Conversation {
    public static final String COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

    private static final List<String> FORWARDED = List.of("PLUGIN_CLIENT_CERT");
    private final HostLink link;

    private Shim(String[] args) throws IOException {
        link = new HostLink(args[0], Arrays.asList(args).subList(1, args.length));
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
            Shim shim = new Shim(args);
            shim.link.run(shim);
        } catch (IOException e) {
            // Terraform shows the first line of standard output when that is no handshake.
            System.out.println("The Drover provider cannot start: " + e.getMessage());
            System.exit(1);
        }
    }

    /** Once the host has taken the launch, this does not return: the JVM ends with it. */
    @Override
    public boolean relay(SocketChannel host) {
        boolean taken = false;
        try {
            host.write(ByteBuffer.wrap(HostLink.request(List.of(), FORWARDED)));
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
        if (taken) {
            // An orderly exit, or even closing the socket, would keep Terraform waiting 10 ms longer.
            Runtime.getRuntime().halt(0);
        }
        return taken;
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
}
