package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.ResidentHost;
import dev.drover.shim.CommandShim;
import io.grpc.Context;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** The resident process that runs the commands which only call a server, and so spares each its start-up. */
public final class CommandHost {
    private CommandHost() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        new ResidentHost(args, CommandHost::serve).serve();
    }

    private static void serve(ResidentHost.Launch launch) throws IOException {
        DataOutputStream frames =
                new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(launch.toShim())));
        send(frames, CommandShim.TAKEN, 0, new byte[0]);
        Terminal terminal =
                new Terminal(stream(frames, CommandShim.OUT), stream(frames, CommandShim.ERR), launch.environment());
        try (Context.CancellableContext calls = Context.ROOT.withCancellation()) {
            Thread.startVirtualThread(() -> cancelAtEnd(launch.fromShim(), calls));
            AtomicInteger status = new AtomicInteger();
            ScopedValue.where(Terminal.OF_SHIM, terminal)
                    .run(calls.wrap(
                            () -> status.set(Drover.execute(launch.arguments().toArray(String[]::new)))));
            send(frames, CommandShim.EXIT, status.get(), new byte[0]);
        }
    }

    /** As after Ctrl-C. */
    private static void cancelAtEnd(InputStream fromShim, Context.CancellableContext calls) {
        try {
            fromShim.transferTo(OutputStream.nullOutputStream());
            calls.cancel(null);
        } catch (IOException e) {
            calls.cancel(e);
        }
    }

    private static PrintStream stream(DataOutputStream frames, int type) {
        return new PrintStream(
                new OutputStream() {
                    @Override
                    public void write(int oneByte) throws IOException {
                        write(new byte[] {(byte) oneByte}, 0, 1);
                    }

                    @Override
                    public void write(byte[] bytes, int from, int length) throws IOException {
                        send(frames, type, length, Arrays.copyOfRange(bytes, from, from + length));
                    }
                },
                true,
                UTF_8);
    }

    private static void send(DataOutputStream frames, int type, int number, byte[] bytes) throws IOException {
        frames.writeByte(type);
        frames.writeInt(number);
        frames.write(bytes);
        frames.flush();
    }
}
