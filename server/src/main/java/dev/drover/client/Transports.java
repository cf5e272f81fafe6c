package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.grpc.Attributes;
import io.grpc.ChannelCredentials;
import io.grpc.EquivalentAddressGroup;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusOr;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens a channel to one endpoint, or to whichever of several are up. */
public final class Transports {
    private static final int LARGEST_REPLY = 256 << 20;
    private static final String SCHEME = "drover";

    /** The least that gRPC allows. It is how a frozen server is noticed. */
    public static final int KEEPALIVE_SEC = 10;

    /** HTTP/2's, in bytes. Left to itself, gRPC would size it with a ping for nearly every short call. */
    public static final int WINDOW = 1 << 20;

    static {
        NameResolverRegistry.getDefaultRegistry().register(new Listed());
    }

    private Transports() {}

    /** @param endpoints each as HOST:PORT, with commas between them */
    public static ManagedChannel open(String endpoints, String caFile) {
        // Plain text never leaves the machine, not even for a proxy.
        boolean plain =
                caFile.isEmpty() && addresses(endpoints).stream().allMatch(address -> isLoopback(address.getHost()));
        ChannelCredentials credentials = plain
                ? InsecureChannelCredentials.create()
                : TlsChannelCredentials.newBuilder()
                        .trustManager(Tls.trust(caFile))
                        .build();
        return NettyChannelBuilder.forTarget(SCHEME + ":///" + URLEncoder.encode(endpoints, UTF_8), credentials)
                .defaultLoadBalancingPolicy("round_robin")
                .keepAliveTime(KEEPALIVE_SEC, TimeUnit.SECONDS)
                .keepAliveTimeout(KEEPALIVE_SEC / 2, TimeUnit.SECONDS)
                .maxInboundMessageSize(LARGEST_REPLY)
                .flowControlWindow(WINDOW)
                .build();
    }

    static List<HostAndPort> addresses(String endpoints) {
        return Splitter.on(',')
                .trimResults()
                .splitToStream(endpoints)
                .map(Transports::address)
                .toList();
    }

    private static HostAndPort address(String endpoint) {
        try {
            HostAndPort address = HostAndPort.fromString(endpoint);
            if (address.hasPort() && address.getHost().matches("[\\w.:-]+")) {
                return address;
            }
        } catch (IllegalArgumentException _) {
            // Reported below, like a missing port.
        }
        throw new ClientException(
                "The endpoint '" + endpoint + "' is not HOST:PORT. Write one such as 127.0.0.1:8470.");
    }

    public static boolean isLoopback(String host) {
        return host.equals("localhost")
                || (InetAddresses.isInetAddress(host)
                        && InetAddresses.forString(host).isLoopbackAddress());
    }

    private static final class Listed extends NameResolverProvider {
        @Override
        protected boolean isAvailable() {
            return true;
        }

        @Override
        protected int priority() {
            return 0;
        }

        @Override
        public String getDefaultScheme() {
            return SCHEME;
        }

        @Override
        public NameResolver newNameResolver(URI target, NameResolver.Args args) {
            List<HostAndPort> addresses =
                    addresses(target.getPath().substring(1).replace('+', ' '));
            return new NameResolver() {
                private @Nullable Listener2 listener;

                @Override
                public String getServiceAuthority() {
                    return SCHEME;
                }

                @Override
                public void start(Listener2 given) {
                    listener = given;
                    refresh();
                }

                @Override
                public void refresh() {
                    Thread.startVirtualThread(() -> requireNonNull(listener)
                            .onResult(ResolutionResult.newBuilder()
                                    .setAddressesOrError(StatusOr.fromValue(addresses.stream()
                                            .map(Listed::resolved)
                                            .toList()))
                                    .build()));
                }

                @Override
                public void shutdown() {}
            };
        }

        /** Each is held to the certificate for its own name. */
        private static EquivalentAddressGroup resolved(HostAndPort address) {
            return new EquivalentAddressGroup(
                    new InetSocketAddress(address.getHost(), address.getPort()),
                    Attributes.newBuilder()
                            .set(EquivalentAddressGroup.ATTR_AUTHORITY_OVERRIDE, address.toString())
                            .build());
        }
    }
}
