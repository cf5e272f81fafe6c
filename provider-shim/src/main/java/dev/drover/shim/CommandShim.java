package dev.drover.shim;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;

/**
 * Has the resident command host run a command, and relays its output and exit status.
 *
 * <p>Its arguments are the build's id, the command that starts a host, {@code --}, and the user's arguments.
 */
public final class CommandShim implements HostLink.Conversation {
    /** Each frame from the host is one of these, a number, and for output that many bytes. */
    public static final int TAKEN = 0;

    public static final int OUT = 1;
    public static final int ERR = 2;
    public static final int EXIT = 3;

    private final byte[] request;
    private int status;

    private CommandShim(List<String> arguments) throws IOException {
        request = HostLink.request(arguments, List.of());
    }

    public static void main(String[] args) throws InterruptedException {
        List<String> all = Arrays.asList(args);
        int split = all.indexOf("--");
        try {
            CommandShim shim = new CommandShim(all.subList(split + 1, args.length));
            new HostLink("cli-" + args[0], all.subList(1, split)).run(shim);
            Runtime.getRuntime().halt(shim.status);
        } catch (IOException e) {
            System.err.println("drover: The command failed: " + e.getMessage()
                    + ". With DROVER_PLUGIN_HOST=off it needs no host.");
            System.exit(1);
        }
    }

    @Override
    public boolean relay(SocketChannel host) throws IOException {
        DataInputStream frames = new DataInputStream(new BufferedInputStream(Channels.newInputStream(host)));
        boolean taken = false;
        try {
            Channels.newOutputStream(host).write(request);
            // Output that nobody reads any more ends the command, as it would with no host.
            while (!System.out.checkError()) {
                int type = frames.readUnsignedByte();
                int number = frames.readInt();
                taken = true;
                if (type == EXIT) {
                    status = number;
                    break;
                }
                (type == ERR ? System.err : System.out).write(frames.readNBytes(number));
            }
        } catch (IOException e) {
            if (taken) {
                throw new IOException("its host ended, so what it did is unknown", e);
            }
        }
        return taken;
    }
}
