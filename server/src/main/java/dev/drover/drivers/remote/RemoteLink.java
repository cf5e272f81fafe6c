package dev.drover.drivers.remote;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import dev.drover.client.Connection;
import dev.drover.client.Target;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.driver.v1.DriverNotice;
import dev.drover.driver.v1.DriverOrder;
import dev.drover.driver.v1.InstanceDriverGrpc;
import dev.drover.drivers.Reconnecting;
import dev.drover.resources.Refusal;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.RemoteSettings;
import dev.drover.v1.Zone;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One zone's call to a driver that runs elsewhere. */
public final class RemoteLink implements Reconnecting.Link {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final int LONGEST_TASK = 60;
    private static final int RUNS_IN_AN_ORDER = 2000;

    private final Zone zone;
    private final DriverContext context;
    private final Authority authority;
    private final Function<Run, Map<String, String>> credentials;
    private final Connection connection;
    private final CompletableFuture<Void> surveyed = new CompletableFuture<>();
    private final CompletableFuture<Void> broken = new CompletableFuture<>();
    private final ClientCallStreamObserver<DriverOrder> orders;
    /** Each is made only when the connection can take it, so that a thousand large ones do not fill the memory. */
    private final Queue<Supplier<DriverOrder.Builder>> unsent = new ArrayDeque<>();

    /** Where a zone's settings say that its driver is. */
    public static Target target(Zone zone) throws IOException {
        RemoteSettings remote = zone.getRemote();
        return new Target(remote.getEndpoint(), Reconnecting.readToken(remote.getTokenFile()), remote.getCaFile());
    }

    public RemoteLink(
            Zone zone,
            Target target,
            DriverContext context,
            Authority authority,
            Function<Run, Map<String, String>> credentials) {
        this.zone = zone;
        this.context = context;
        this.authority = authority;
        this.credentials = credentials;
        connection = new Connection(target);
        orders = (ClientCallStreamObserver<DriverOrder>)
                InstanceDriverGrpc.newStub(connection.channel()).drive(new Notices());
    }

    private final class Notices implements ClientResponseObserver<DriverOrder, DriverNotice> {
        @Override
        public void beforeStart(ClientCallStreamObserver<DriverOrder> call) {
            call.setOnReadyHandler(RemoteLink.this::flush);
        }

        @Override
        public void onNext(DriverNotice notice) {
            // A driver is believed only about its own zone.
            Predicate<Run> own = run -> run.zone().equals(zone.getName());
            Wire.report(
                            notice,
                            HostAndPort.fromString(connection.target().endpoint())
                                    .getHost())
                    .filter(report -> own.test(report.run()))
                    .ifPresent(context::report);
            if (notice.hasSurvey()) {
                surveyed.complete(null);

                context.report(
                        zone.getName(),
                        new ZoneReport.Surveyed(
                                notice.getSurvey().getRunsList().stream()
                                        .map(Wire::run)
                                        .filter(own)
                                        .toList(),
                                Optional.of(notice.getSurvey())
                                        .filter(DriverNotice.Survey::hasKept)
                                        .map(survey ->
                                                Set.copyOf(survey.getKept().getNamesList())),
                                notice.getSurvey().getRestrictions()));
            } else if (notice.hasFault()) {
                context.report(
                        zone.getName(),
                        new ZoneReport.Fault(
                                Ascii.truncate(notice.getFault().getTask(), LONGEST_TASK, "..."),
                                notice.getFault().getMessage()));
            }
        }

        @Override
        public void onError(Throwable failure) {
            broken.completeExceptionally(failure);
        }

        @Override
        public void onCompleted() {
            onError(new EOFException("it ended the call"));
        }
    }

    @Override
    public void follow() throws IOException, InterruptedException {
        attach(zone);
        try {
            CompletableFuture.anyOf(surveyed, broken).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            broken.get();
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(describe(e), e);
        }
    }

    private String describe(Exception failure) {
        Throwable cause = Throwables.getRootCause(failure);
        String why = cause instanceof ConnectException
                ? "nothing accepts the connection"
                : requireNonNullElse(cause.getMessage(), "it sent no survey");
        String endpoint = connection.target().endpoint();
        if (!zone.hasRemote()) {
            return "Its processes belong to the server '" + zone.getHost() + "' at " + endpoint + ", which failed: "
                    + why;
        }
        Status status = Status.fromThrowable(failure);
        if (status.getCode() == Status.Code.ALREADY_EXISTS) {
            return "The driver at " + endpoint + " refuses: " + status.getDescription();
        }
        return "The driver at " + endpoint + " failed: " + why
                + (surveyed.isDone() ? "" : ". Check that it runs, and the token_file and ca_file");
    }

    private synchronized void send(Supplier<DriverOrder.Builder> order) {
        unsent.add(order);
        flush();
    }

    private synchronized void flush() {
        while (!unsent.isEmpty() && orders.isReady()) {
            orders.onNext(unsent.remove().get().build());
        }
    }

    @Override
    public void attach(Zone same) {
        send(() -> DriverOrder.newBuilder().setAttach(caller(same)));
    }

    private DriverOrder.Attach caller(Zone same) {
        return DriverOrder.Attach.newBuilder()
                .setZone(same)
                .setStoreId(authority.storeId())
                .setEpoch(authority.epoch())
                .build();
    }

    @Override
    public void release(Zone same) {
        release(connection, caller(same));
    }

    /** A driver that does not bind its zones to stores has nothing to release. */
    public static void release(Connection driver, DriverOrder.Attach caller) {
        try {
            var _ = InstanceDriverGrpc.newBlockingStub(driver.channel())
                    .withDeadlineAfter(PATIENCE)
                    .release(caller);
        } catch (StatusRuntimeException e) {
            if (e.getStatus().getCode() != Status.Code.UNIMPLEMENTED) {
                throw new Refusal(Refusal.Code.UNAVAILABLE, "The driver did not release the zone: " + e.getMessage());
            }
        }
    }

    @Override
    public void start(Launch launch) {
        Map<String, String> own = credentials.apply(launch.run());
        send(() -> DriverOrder.newBuilder().setStart(Wire.spec(launch).putAllCredentials(own)));
    }

    @Override
    public void suspend(Launch launch) {
        send(() -> DriverOrder.newBuilder().setSuspend(Wire.spec(launch)));
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        send(() -> DriverOrder.newBuilder().setStop(Wire.stop(run, grace, ending)));
    }

    @Override
    public void measure(List<Run> runs) {
        for (List<Run> some : Lists.partition(runs, RUNS_IN_AN_ORDER)) {
            send(() -> DriverOrder.newBuilder()
                    .setMeasure(DriverOrder.Measure.newBuilder().addAllRuns(Lists.transform(some, Wire::key))));
        }
    }

    @Override
    public String output(Launch launch) {
        try {
            return InstanceDriverGrpc.newBlockingStub(connection.channel())
                    .withDeadlineAfter(PATIENCE)
                    .readOutput(Wire.spec(launch).build())
                    .getText();
        } catch (StatusRuntimeException e) {
            throw new Refusal(Refusal.Code.UNAVAILABLE, describe(e));
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
