package dev.drover.rehearse.standin;

import com.google.protobuf.ByteString;
import dev.drover.client.Transports;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;

/** gRPC over Unix sockets. Their folder is private, so they need no TLS. */
final class Sockets {
    private static final int LARGEST_MESSAGE = 256 << 20;
    private static final EventLoopGroup NETWORK =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("stand-in", true), NioIoHandler.newFactory());

    private static final MethodDescriptor.Marshaller<ByteString> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(ByteString message) {
            return message.newInput();
        }

        @Override
        public ByteString parse(InputStream message) {
            try {
                return ByteString.readFrom(message);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    private Sockets() {}

    static NettyServerBuilder listen(Path socket) {
        return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(NETWORK)
                .workerEventLoopGroup(NETWORK)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .flowControlWindow(Transports.WINDOW)
                .maxInboundMessageSize(LARGEST_MESSAGE);
    }

    static ManagedChannel connect(Path socket) {
        return NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(NETWORK)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .usePlaintext()
                .flowControlWindow(Transports.WINDOW)
                .maxInboundMessageSize(LARGEST_MESSAGE)
                .build();
    }

    /** A method whose messages stay as bytes, so that fields which Drover does not know pass through. */
    static MethodDescriptor<ByteString, ByteString> method(String fullName, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setFullMethodName(fullName)
                .setType(type)
                .build();
    }
}
