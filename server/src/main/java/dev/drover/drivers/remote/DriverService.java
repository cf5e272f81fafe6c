package dev.drover.drivers.remote;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.Empty;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.driver.v1.DriverNotice;
import dev.drover.driver.v1.DriverOrder;
import dev.drover.driver.v1.InstanceDriverGrpc;
import dev.drover.driver.v1.RunOutput;
import dev.drover.driver.v1.RunSpec;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Serves a driver of this process to servers elsewhere. */
public final class DriverService extends InstanceDriverGrpc.InstanceDriverImplBase
        implements DriverContext, AutoCloseable {
    private final Driver driver;
    private final ZoneOwners owners;

    /** The newest call for each zone. It stays when it ends, for its epoch. */
    private final Map<String, Call> calls = new HashMap<>();

    /** From an order to the start that it causes. */
    private final Cache<Driver.Run, Map<String, String>> credentials =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();

    public DriverService(
            ZoneOwners owners, BiFunction<DriverContext, Function<Driver.Run, Map<String, String>>, Driver> open) {
        this.owners = owners;
        driver = open.apply(this, run -> requireNonNullElse(credentials.asMap().remove(run), Map.of()));
    }

    @Override
    public StreamObserver<DriverOrder> drive(StreamObserver<DriverNotice> notices) {
        Call call = new Call(notices);
        ((ServerCallStreamObserver<DriverNotice>) notices).setOnCancelHandler(() -> call.ended = true);
        return call;
    }

    private final class Call implements StreamObserver<DriverOrder> {
        private final StreamObserver<DriverNotice> notices;
        private DriverOrder.Attach attached = DriverOrder.Attach.getDefaultInstance();
        private volatile boolean ended;

        Call(StreamObserver<DriverNotice> notices) {
            this.notices = notices;
        }

        @Override
        public void onNext(DriverOrder order) {
            synchronized (calls) {
                if (ended) {
                    return;
                }
                if (order.hasAttach()) {
                    attach(order.getAttach());
                } else if (attached.hasZone()) {
                    obey(order);
                } else {
                    end(Status.FAILED_PRECONDITION.withDescription("The first order must be `attach`"));
                }
            }
        }

        private void attach(DriverOrder.Attach attach) {
            Call earlier = calls.getOrDefault(attach.getZone().getName(), this);
            boolean sameStore = earlier.attached.getStoreId().equals(attach.getStoreId());
            Optional<String> refusal = refusal(attach);
            if (refusal.isPresent()) {
                end(Status.ALREADY_EXISTS.withDescription(refusal.get()));
            } else if (sameStore && earlier.attached.getEpoch() > attach.getEpoch()) {
                end(Status.ABORTED.withDescription("A later leader has this zone"));
            } else {
                if (!earlier.equals(this)) {
                    earlier.end(Status.ABORTED.withDescription("A later call has this zone"));
                }
                attached = attach;
                calls.put(attach.getZone().getName(), this);
                driver.attach(attach.getZone());
            }
        }

        private Optional<String> refusal(DriverOrder.Attach attach) {
            try {
                return owners.claim(attach);
            } catch (IOException e) {
                return Optional.of("It cannot record whose zone this is: " + e);
            }
        }

        private void obey(DriverOrder order) {
            switch (order.getOrderCase()) {
                case START -> {
                    Driver.Launch launch = Wire.launch(order.getStart());
                    credentials.put(launch.run(), order.getStart().getCredentialsMap());
                    driver.start(launch);
                }
                case SUSPEND -> driver.suspend(Wire.launch(order.getSuspend()));
                case STOP ->
                    driver.stop(
                            Wire.run(order.getStop().getRun()),
                            Duration.ofMillis(order.getStop().getGraceMillis()),
                            Wire.ending(order.getStop()));
                case MEASURE ->
                    driver.measure(order.getMeasure().getRunsList().stream()
                            .map(Wire::run)
                            .toList());
                case ATTACH, ORDER_NOT_SET -> {}
            }
        }

        private void end(Status why) {
            if (!ended) {
                ended = true;
                notices.onError(why.asRuntimeException());
            }
        }

        @Override
        public void onError(Throwable failure) {
            ended = true;
        }

        @Override
        public void onCompleted() {
            synchronized (calls) {
                end(Status.CANCELLED);
            }
        }
    }

    private void send(String zone, DriverNotice notice) {
        synchronized (calls) {
            Call call = calls.get(zone);
            if (call != null && !call.ended) {
                call.notices.onNext(notice);
            }
        }
    }

    @Override
    public void report(Driver.Report report) {
        send(report.run().zone(), Wire.notice(report));
    }

    @Override
    public void report(String zone, ZoneReport report) {
        if (report instanceof ZoneReport.Fault(String task, String message)) {
            // No server may be listening.
            LoggerFactory.getLogger(DriverService.class).info("{} failed in the zone {}: {}", task, zone, message);
        }
        Wire.notice(report).ifPresent(notice -> send(zone, notice));
    }

    @Override
    public void release(DriverOrder.Attach request, StreamObserver<Empty> reply) {
        try {
            synchronized (calls) {
                owners.release(request);
            }
            reply.onNext(Empty.getDefaultInstance());
            reply.onCompleted();
        } catch (IOException e) {
            reply.onError(Status.INTERNAL.withDescription(e.toString()).asRuntimeException());
        }
    }

    @Override
    public void readOutput(RunSpec spec, StreamObserver<RunOutput> reply) {
        reply.onNext(
                RunOutput.newBuilder().setText(driver.output(Wire.launch(spec))).build());
        reply.onCompleted();
    }

    @Override
    public void close() {
        synchronized (calls) {
            calls.values()
                    .forEach(call -> call.end(Status.UNAVAILABLE.withDescription("It has stopped driving this zone")));
        }
        driver.close();
    }
}
