package dev.drover.cli;

import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.Channel;
import io.grpc.netty.shaded.io.netty.channel.ChannelHandlerContext;
import io.grpc.netty.shaded.io.netty.channel.ChannelInboundHandlerAdapter;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Limits the connections of each port, so that clients can never use up the descriptors that instances and the store need. */
final class Connections {
    private static final int MOST = 4096;
    private static final int MOST_THREADS = 4;
    private static final Pattern FILE_LIMIT = Pattern.compile("Max open files +(\\d+)");

    final int most;
    private final Consumer<String> onFull;

    Connections(Consumer<String> onFull) throws IOException {
        this.onFull = onFull;
        most = FILE_LIMIT
                .matcher(Files.readString(Path.of("/proc/self/limits")))
                .results()
                .mapToInt(files -> Math.clamp(Long.parseLong(files.group(1)) / 4, 1, MOST))
                .findFirst()
                .orElse(MOST);
    }

    void full(String port) {
        onFull.accept("The " + port + " port has its limit of " + most + " connections. Close idle ones"
                + (most < MOST
                        ? ", or raise the limit on open files, of which each port gets a quarter."
                        : ", or have clients share theirs."));
    }

    /** gRPC has no such limit of its own, so its listening socket is given one. */
    NettyServerBuilder limit(NettyServerBuilder server) {
        EventLoopGroup threads = new MultiThreadIoEventLoopGroup(
                Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS),
                new DefaultThreadFactory("grpc", true),
                NioIoHandler.newFactory());
        // Netty and gRPC start their threads on first use, when the machine may have no more to give.
        threads.forEach(thread -> thread.execute(() -> {}));
        return server.bossEventLoopGroup(threads)
                .workerEventLoopGroup(threads)
                .executor(Executors.newVirtualThreadPerTaskExecutor())
                .handshakeTimeout(5, TimeUnit.SECONDS)
                .channelFactory(() -> {
                    NioServerSocketChannel socket = new NioServerSocketChannel();
                    socket.pipeline().addFirst(new Counter());
                    return socket;
                });
    }

    private final class Counter extends ChannelInboundHandlerAdapter {
        private final AtomicInteger open = new AtomicInteger();

        @Override
        public void channelRead(ChannelHandlerContext context, Object accepted) {
            Channel connection = (Channel) accepted;
            if (open.get() >= most) {
                connection.unsafe().closeForcibly();
                full("gRPC");
                return;
            }
            open.incrementAndGet();
            context.fireChannelRead(connection);
            var _ = connection.closeFuture().addListener(_ -> open.decrementAndGet());
        }
    }
}
