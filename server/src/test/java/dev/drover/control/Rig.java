package dev.drover.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.drover.control.access.Owner;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Page;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.MetricSource;
import dev.drover.control.ports.Prober;
import dev.drover.control.ports.Revocations;
import dev.drover.control.ports.ZoneReport;
import dev.drover.control.state.History;
import dev.drover.drivers.SimDriver;
import dev.drover.resources.Kind;
import dev.drover.state.Ending;
import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.Health;
import dev.drover.v1.ListRequest;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.PrometheusQuery;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** The real control plane on a fake clock, a memory store and the sim driver, run on the test's own thread. */
public final class Rig {
    public static final Instant START = Instant.parse("2027-01-04T00:00:00Z");

    public static final String TOKEN = "right";

    public final MemoryStore store = new MemoryStore();
    /** What the driver has running, by instance id. */
    public final Map<Long, Driver.Launch> runs = new LinkedHashMap<>();
    /** Zones in which the driver fails every start. */
    public final Set<String> brokenZones = new HashSet<>();

    /** Where to send the answers to the Prometheus queries that are being polled. */
    public final Map<String, Consumer<MetricSource.Answer>> queries = new HashMap<>();

    /** Zones whose drivers do not answer. */
    public final Set<String> unreachableZones = new HashSet<>();

    public final Revocations revocations = Revocations.inMemory();
    public final List<Ending> endings = new ArrayList<>();

    public ControlPlane plane;
    public int starts;
    public Duration lastGrace;
    public String host = "here";

    private final Map<Long, Consumer<Health.State>> probes = new HashMap<>();
    private final Set<Long> sick = new HashSet<>();
    private final Set<Driver.Run> dead = new HashSet<>();
    public final boolean emulated;
    private final Random random;
    public DriverContext context;
    private Instant wallClock = START;
    private long elapsedNanos;
    /** For the next restart. */
    public long heapBytes = 1L << 30;

    /** An emulator's clock is stopped. Any other follows {@link #pass} and {@link #stepClock}. */
    public Rig(boolean emulated, long seed) {
        this.emulated = emulated;
        random = new Random(seed);
        restart();
    }

    public void restart() {
        plane = new ControlPlane(
                store,
                new ControlPlane.Setting(
                        emulated,
                        History.LIMIT,
                        Optional.of(START).filter(_ -> emulated),
                        () -> wallClock,
                        () -> elapsedNanos,
                        random,
                        host,
                        () -> List.of(Owner.of(host, TOKEN)),
                        (given, _) -> drivers(given),
                        prober(),
                        metrics(),
                        revocations,
                        new Faults(() -> wallClock),
                        heapBytes));
        plane.loop.runUntilIdle();
    }

    private MetricSource metrics() {
        return new MetricSource() {
            @Override
            public Runnable poll(PrometheusQuery query, Consumer<MetricSource.Answer> onAnswer) {
                queries.put(query.getQuery(), onAnswer);
                return () -> queries.remove(query.getQuery(), onAnswer);
            }

            @Override
            public void close() {}
        };
    }

    public void report(ManagedInstance instance, Function<Driver.Run, Driver.Report> report) {
        context.report(report.apply(runs.get(instance.getId()).run()));
        plane.loop.runUntilIdle();
    }

    private Prober prober() {
        probes.clear();
        return new Prober() {
            @Override
            public Runnable watch(Prober.Target target, Consumer<Health.State> onChange) {
                long id = target.endpoint().getPid();
                probes.put(id, onChange);
                onChange.accept(
                        sick.contains(id)
                                        || !runs.containsKey(id)
                                        || runs.get(id).properties().containsEnv("SICK")
                                ? Health.State.UNHEALTHY
                                : Health.State.HEALTHY);
                return () -> probes.remove(id, onChange);
            }

            @Override
            public void close() {}
        };
    }

    /** Until it is recreated. One whose template has the variable SICK is never healthy. */
    public void sicken(ManagedInstance instance) {
        sick.add(instance.getId());
        probes.get(instance.getId()).accept(Health.State.TIMEOUT);
    }

    /** Its driver stops answering, and its instances live on. */
    public void cutOff(String zone) {
        unreachableZones.add(zone);
        describe(zone);
        plane.loop.runUntilIdle();
    }

    /** Its driver stops answering, and its instances end and fail their checks. */
    public void kill(String zone) {
        cutOff(zone);
        for (Driver.Run run : runsIn(zone)) {
            dead.add(run);
            runs.remove(run.id());
            Optional.ofNullable(probes.get(run.id())).ifPresent(probe -> probe.accept(Health.State.TIMEOUT));
        }
        plane.loop.runUntilIdle();
    }

    public void reconnect(String zone) {
        unreachableZones.remove(zone);
        describe(zone);
        plane.loop.runUntilIdle();
    }

    public void cure(ManagedInstance instance) {
        sick.remove(instance.getId());
        probes.get(instance.getId()).accept(Health.State.HEALTHY);
    }

    public List<Driver.Run> runsIn(String zone) {
        return runs.values().stream()
                .map(Driver.Launch::run)
                .filter(run -> run.zone().equals(zone))
                .toList();
    }

    private void describe(String zone) {
        context.report(
                zone,
                unreachableZones.contains(zone)
                        ? new ZoneReport.Unreachable("The cable is out")
                        : new ZoneReport.Surveyed(runsIn(zone)));
    }

    private Map<Zone.Driver, Driver> drivers(DriverContext given) {
        context = given;
        Driver sim = new SimDriver(new DriverContext() {
            @Override
            public void report(Driver.Report report) {
                given.report(report);
            }

            @Override
            public void report(String zone, ZoneReport report) {
                given.report(zone, report);
            }

            // Puts the instance's id where its pid would be, so that the prober can tell instances apart.
            @Override
            public void reportAt(Instant time, Driver.Report report) {
                given.reportAt(
                        time,
                        new Driver.Started(
                                report.run(),
                                Endpoint.newBuilder().setPid(report.run().id()).build(),
                                Duration.ZERO));
            }
        });
        Driver recording = Reflection.newProxy(Driver.class, (_, method, arguments) -> {
            if (method.getName().equals("attach")) {
                describe(((Zone) arguments[0]).getName());
                return null;
            }
            if (arguments[0] instanceof Driver.Launch launch && method.getName().equals("start")) {
                if (dead.contains(launch.run())
                        || ((brokenZones.contains(launch.zone().getName())
                                        || launch.properties().containsEnv("BROKEN"))
                                && !runs.containsKey(launch.run().id()))) {
                    given.report(new Driver.Exited(
                            launch.run(),
                            ErrorDetail.newBuilder().setCode("START_FAILED").build(),
                            false));
                    return null;
                }
                Driver.Launch earlier = runs.put(launch.run().id(), launch);
                assertThat(earlier == null || earlier.run().equals(launch.run()))
                        .as("%s is doubled", launch.run())
                        .isTrue();
                starts += earlier == null ? 1 : 0;
            } else if (method.getName().equals("stop")) {
                runs.remove(((Driver.Run) arguments[0]).id());
                sick.remove(((Driver.Run) arguments[0]).id());
                endings.add((Ending) arguments[2]);
                lastGrace = (Duration) arguments[1];
            }
            return method.invoke(sim, arguments);
        });
        return Maps.toMap(EnumSet.allOf(Zone.Driver.class), _ -> recording);
    }

    @CanIgnoreReturnValue
    public <T> T run(CompletableFuture<T> call) {
        plane.loop.runUntilIdle();
        assertThat(call).isDone();
        try {
            return call.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw e;
        }
    }

    public void pass(Duration time) {
        if (emulated) {
            run(plane.emulator.moveClock(now -> now.plus(time)));
        } else {
            elapsedNanos += time.toNanos();
            stepClock(time);
        }
    }

    public void stepClock(Duration step) {
        wallClock = wallClock.plus(step);
        plane.loop.runUntilIdle();
    }

    public void exit(ManagedInstance instance, boolean withSuccess) {
        context.report(new Driver.Exited(
                runs.remove(instance.getId()).run(),
                ErrorDetail.newBuilder().setCode("INSTANCE_EXITED").build(),
                withSuccess));
        plane.loop.runUntilIdle();
    }

    public static String groupPath(String name) {
        return "projects/default/regions/r/instanceGroupManagers/" + name;
    }

    public List<ManagedInstance> instances(String path) {
        List<ManagedInstance> all = new ArrayList<>();
        GroupPageRequest.Builder request = GroupPageRequest.newBuilder().setPath(path);
        do {
            Page<ManagedInstance> page = run(plane.groups.listInstances(request.build()));
            all.addAll(page.items());
            request.setPageToken(page.nextToken());
        } while (!request.getPageToken().isEmpty());
        return all;
    }

    /** Sees the instances after every commit, which is every state that a driver or a client can see. */
    public void onEveryCommit(Consumer<Collection<ManagedInstance>> check) {
        Map<String, ManagedInstance> instances = new HashMap<>();
        run(plane.watchers.watch("", events -> {
            for (WatchEvent event : events) {
                instances.compute(
                        event.getPath(), (_, _) -> event.hasManagedInstance() ? event.getManagedInstance() : null);
            }
            check.accept(instances.values());
            return true;
        }));
    }

    /** Creates a resource from text, or lays the text over the stored one of that name. Lists in the text replace. */
    @CanIgnoreReturnValue
    public <T extends Message> T put(Catalog<T> catalog, String name, String whenNew, String text) {
        Optional<T> stored = find(catalog, name);
        T base = stored.orElseGet(() -> parse(catalog.kind(), "name: '" + name + "' " + whenNew));
        T resource = catalog.kind().cast(overlay(base, parse(catalog.kind(), text)));
        return run(
                stored.isPresent()
                        ? catalog.update(resource, FieldMask.getDefaultInstance())
                        : catalog.create(resource, ""));
    }

    public <T extends Message> Optional<T> find(Catalog<T> catalog, String name) {
        return run(catalog.list(ListRequest.newBuilder().setName(name).build())).items().stream()
                .findFirst();
    }

    public static <T extends Message> T parse(Kind<T> kind, String text) {
        return kind.cast(parse(kind.prototype().newBuilderForType(), text).build());
    }

    @CanIgnoreReturnValue
    public static <B extends Message.Builder> B parse(B builder, String text) {
        try {
            TextFormat.merge(text, builder);
            return builder;
        } catch (TextFormat.ParseException e) {
            throw new AssertionError(text, e);
        }
    }

    private static Message overlay(Message base, Message top) {
        Message.Builder result = base.toBuilder();
        top.getAllFields()
                .forEach((field, value) -> result.setField(
                        field,
                        value instanceof Message inner ? overlay((Message) base.getField(field), inner) : value));
        return result.build();
    }
}
