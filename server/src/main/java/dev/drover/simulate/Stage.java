package dev.drover.simulate;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.ports.Prober;
import dev.drover.control.ports.Revocations;
import dev.drover.control.ports.Store;
import dev.drover.control.state.Footprint;
import dev.drover.drivers.SimDriver;
import dev.drover.resources.Kind;
import dev.drover.v1.Health;
import dev.drover.v1.PrometheusQuery;
import dev.drover.v1.Zone;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** An emulator on the caller's thread. Its seed is fixed, so the same calls give the same decisions. */
final class Stage implements Destination {
    final ControlPlane plane;

    Stage(Instant start) {
        plane = new ControlPlane(
                new ForgetfulStore(),
                new ControlPlane.Setting(
                        true,
                        // Nobody can ask a replay why it chose a zone or a victim.
                        /* decisionsKept= */ 0,
                        Optional.of(start),
                        InstantSource.fixed(start),
                        () -> 0,
                        new SplittableRandom(0),
                        "",
                        List::of,
                        (context, _) -> SimDriver.forEveryZone(context),
                        new Healthy(),
                        new NoMetrics(),
                        Revocations.inMemory(),
                        new Faults(InstantSource.fixed(start)),
                        Footprint.NO_LIMIT));
    }

    @CanIgnoreReturnValue
    <T> T run(Supplier<CompletableFuture<T>> request) {
        CompletableFuture<T> call = Caller.SERVER.call(request::get);
        plane.loop.runUntilIdle();
        if (call.isCompletedExceptionally()) {
            Throwables.throwIfUnchecked(call.exceptionNow());
        }
        return call.resultNow();
    }

    @Override
    public List<Zone> zones() {
        return List.copyOf(plane.catalogs.zones.table().all());
    }

    @Override
    public void put(Kind<?> kind, Message resource) {
        put(
                plane.catalogs.all().stream()
                        .filter(catalog -> catalog.kind().equals(kind))
                        .findFirst()
                        .orElseThrow(),
                resource);
    }

    /** Only a zone can be there already: any other is a second resource of one name. */
    private <T extends Message> void put(Catalog<T> catalog, Message message) {
        T resource = catalog.kind().cast(message);
        boolean exists =
                resource instanceof Zone && catalog.table().has(catalog.kind().path(resource));
        run(() -> exists ? catalog.update(resource, FieldMask.getDefaultInstance()) : catalog.create(resource, ""));
    }

    private static final class Healthy implements Prober {
        @Override
        public Runnable watch(Prober.Target target, Consumer<Health.State> onChange) {
            onChange.accept(Health.State.HEALTHY);
            return () -> {};
        }

        @Override
        public void close() {}
    }

    private static final class NoMetrics implements MetricSource {
        @Override
        public Runnable poll(PrometheusQuery query, Consumer<MetricSource.Answer> onAnswer) {
            throw new UnsupportedOperationException("An emulator queries nothing");
        }

        @Override
        public void close() {}
    }

    private static final class ForgetfulStore implements Store {
        @Override
        public long epoch() {
            return 0;
        }

        @Override
        public void load(String table, BiConsumer<String, byte[]> row) {}

        @Override
        public void commit(List<Write> writes) {}

        @Override
        public void close() {}
    }
}
