package dev.drover.cli;

import com.google.common.base.Throwables;
import dev.drover.client.Tls;
import dev.drover.client.Transports;
import io.grpc.InsecureServerCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a server or an agent listens, and with which certificate. */
final class Listening {
    interface Listener<T> {
        T open(InetSocketAddress address) throws IOException;
    }

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "127.0.0.1 by default. Any but loopback needs --tls-cert.")
    private String address = "127.0.0.1";

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "The certificate and its chain, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its key, if that file does not hold it too.")
    private @Nullable Path key;

    String address() {
        return address;
    }

    /** Empty without TLS. */
    String certificateFile() {
        return certificate == null ? "" : certificate.toAbsolutePath().toString();
    }

    String keyFile() {
        return key == null ? certificateFile() : key.toString();
    }

    boolean isSecure() {
        return certificate != null;
    }

    void check() {
        if (!isSecure() && (key != null || !Transports.isLoopback(address))) {
            throw new CommandFailure((key != null ? "--tls-key" : "--listen " + address)
                    + " needs TLS, since whoever reads a token can run code. Add --tls-cert.");
        }
    }

    NettyServerBuilder grpc(InetSocketAddress at, Connections connections) {
        return connections
                .limit(NettyServerBuilder.forAddress(
                        at,
                        isSecure()
                                ? TlsServerCredentials.newBuilder()
                                        .keyManager(Tls.keys(certificateFile(), keyFile()))
                                        .build()
                                : InsecureServerCredentials.create()))
                .flowControlWindow(Transports.WINDOW)
                .permitKeepAliveTime(Transports.KEEPALIVE_SEC / 2, TimeUnit.SECONDS);
    }

    /** @param option the one that gave the port */
    <T> T on(String option, int port, Listener<T> listener) {
        try {
            return listener.open(new InetSocketAddress(InetAddress.getByName(address), port));
        } catch (IOException | IllegalArgumentException e) {
            throw new CommandFailure("Port %d of %s cannot be used (%s). Choose another with %s, or 0 for any free one."
                    .formatted(port, address, Throwables.getRootCause(e).getMessage(), option));
        }
    }
}
