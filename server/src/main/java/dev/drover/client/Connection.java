package dev.drover.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.protobuf.Any;
import com.google.protobuf.Empty;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.rpc.BadRequest;
import dev.drover.v1.EmulatorGrpc;
import dev.drover.v1.Explanation;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.ListManagedInstancesResponse;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.ScalingGrpc;
import dev.drover.v1.ServerInfo;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.ZoneControlsGrpc;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.MetadataUtils;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A channel to one server. */
public final class Connection implements AutoCloseable {
    public static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** On a refusal from a server that cannot reach a leader, so that the call may be worth repeating. */
    public static final Metadata.Key<String> NO_LEADER =
            Metadata.Key.of("drover-no-leader", Metadata.ASCII_STRING_MARSHALLER);

    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    private final Target target;
    private final ManagedChannel transport;
    private final Channel channel;
    private final Supplier<ServerInfo> info;

    public Connection(Target target) {
        this.target = target;

        if (!TOKEN.matcher(target.token()).matches()) {
            throw new ClientException(
                    "The token has a space or a character that no token has. Copy it again from `drover env`.");
        }
        transport = Transports.open(target.endpoint(), target.caFile());
        Metadata headers = new Metadata();
        headers.put(AUTHORIZATION, "Bearer " + target.token());
        channel = ClientInterceptors.intercept(transport, MetadataUtils.newAttachHeadersInterceptor(headers));
        info = Suppliers.memoize(() -> ServersGrpc.newBlockingStub(channel)
                .withDeadlineAfter(30, TimeUnit.SECONDS)
                .describe(Empty.getDefaultInstance()));
    }

    public Channel channel() {
        return channel;
    }

    public Target target() {
        return target;
    }

    public ServerInfo info() {
        return info.get();
    }

    public <T extends Message> Resources<T> resources(T prototype) {
        return new Resources<>(channel, prototype);
    }

    public ManagedInstancesGrpc.ManagedInstancesBlockingStub instances() {
        return ManagedInstancesGrpc.newBlockingStub(channel);
    }

    public ScalingGrpc.ScalingBlockingStub scaling() {
        return ScalingGrpc.newBlockingStub(channel);
    }

    public ZoneControlsGrpc.ZoneControlsBlockingStub zoneControls() {
        return ZoneControlsGrpc.newBlockingStub(channel);
    }

    public EmulatorGrpc.EmulatorBlockingStub emulator() {
        return EmulatorGrpc.newBlockingStub(channel);
    }

    public Explanation explainGroup(String group) {
        return scaling().explain(GetRequest.newBuilder().setPath(group).build());
    }

    public List<ManagedInstance> instancesOf(String group) {
        List<ManagedInstance> all = new ArrayList<>();
        GroupPageRequest.Builder request = GroupPageRequest.newBuilder().setPath(group);
        do {
            ListManagedInstancesResponse page = instances().list(request.build());
            all.addAll(page.getItemsList());
            request.setPageToken(page.getNextPageToken());
        } while (!request.getPageToken().isEmpty());
        return all;
    }

    /** The fields that the server found wrong. */
    public static List<BadRequest.FieldViolation> violations(StatusRuntimeException failure) {
        List<BadRequest.FieldViolation> violations = new ArrayList<>();
        for (Any detail : requireNonNull(StatusProto.fromThrowable(failure)).getDetailsList()) {
            try {
                violations.addAll(detail.unpack(BadRequest.class).getFieldViolationsList());
            } catch (InvalidProtocolBufferException _) {
                // Another kind of detail.
            }
        }
        return violations;
    }

    private static boolean isAnswered(StatusRuntimeException failure) {
        Metadata trailers = failure.getTrailers();
        return trailers != null && !trailers.keys().isEmpty();
    }

    /** Whether the call ended with no answer from the leading server, which may or may not have acted on it. */
    public static boolean isLost(StatusRuntimeException failure) {
        Metadata trailers = failure.getTrailers();
        return (!isAnswered(failure) || requireNonNull(trailers).containsKey(NO_LEADER))
                && EnumSet.of(Status.Code.UNAVAILABLE, Status.Code.CANCELLED, Status.Code.UNKNOWN)
                        .contains(failure.getStatus().getCode());
    }

    public static Optional<String> tlsFault(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().anyMatch(javax.net.ssl.SSLException.class::isInstance)
                ? Optional.of(String.valueOf(Throwables.getRootCause(failure).getMessage()))
                : Optional.empty();
    }

    /** The same failure, described by {@link #explain}. */
    public StatusRuntimeException explained(StatusRuntimeException failure) {
        return failure.getStatus().withDescription(explain(failure)).asRuntimeException(failure.getTrailers());
    }

    /** What went wrong and what to do, for a person. */
    public String explain(StatusRuntimeException failure) {
        Status status = failure.getStatus();
        boolean answered = isAnswered(failure);
        if (tlsFault(failure).isPresent()) {
            return tlsFault(failure).get().startsWith("not an SSL")
                    ? target + " does not use TLS. Unset DROVER_CA_FILE, or give the server a certificate."
                    : "TLS with " + target + " failed: " + tlsFault(failure).get()
                            + ". Set DROVER_CA_FILE to what signed its certificate, and use a name that the certificate has.";
        }
        if (status.getCode() == Status.Code.UNAVAILABLE && !answered) {
            return "The server at " + target
                    + " cannot be reached. Check that it is running, and that DROVER_ENDPOINT is current"
                    + (target.caFile().isEmpty() ? "; with TLS on loopback, set DROVER_CA_FILE." : ".");
        }
        if (status.getCode() == Status.Code.INTERNAL && !answered) {
            return target
                    + " does not answer in gRPC. Set DROVER_ENDPOINT to the address that `drover env` prints for it.";
        }
        if (status.getCode() == Status.Code.UNAUTHENTICATED) {
            return "The server at " + target
                    + " refused the token, which is wrong, expired or revoked. Set DROVER_TOKEN to a current one; `drover env` prints the server's own.";
        }
        return requireNonNullElse(status.getDescription(), status.getCode().name());
    }

    @Override
    public void close() {
        transport.shutdownNow();
    }
}
