package dev.drover.drivers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.resources.Refusal;
import dev.drover.state.Ending;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What every driver must do, tried on a real one with a few instances, which it deletes again. */
public final class Contract implements AutoCloseable {
    /** A driver did something other than it must. */
    public static final class Breach extends RuntimeException {
        Breach(String message) {
            super(message);
        }
    }

    public interface Clause {
        void check(Contract contract) throws InterruptedException;
    }

    public static final Map<String, Clause> CLAUSES = ImmutableMap.of(
            "A repeated start reports the same run", Contract::repeatedStart,
            "A later server finds the run, and adopts it", Contract::adoption,
            "A stop that follows a start at once is not an exit", Contract::startThenStop,
            "A suspended run resumes as itself under a later server", Contract::suspension,
            "Stopping what never started succeeds", Contract::stopOfNothing,
            "A stopped run is in no survey, and the next incarnation starts", Contract::nextIncarnation,
            "An abandoned run keeps running", Contract::abandonment);

    private final Function<DriverContext, Driver> open;
    private final Zone zone;
    private final InstanceProperties lasting;
    private final Duration patience;
    private final long id = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    private final Set<Driver.Run> runs = new LinkedHashSet<>();
    private BlockingQueue<Object> reports = new LinkedBlockingQueue<>();
    private @Nullable Driver driver;

    /**
     * @param open called again for each later server
     * @param lasting an instance that runs until it is stopped
     */
    public Contract(Function<DriverContext, Driver> open, Zone zone, InstanceProperties lasting, Duration patience) {
        this.open = open;
        this.zone = zone;
        this.lasting = lasting;
        this.patience = patience;
    }

    public Driver driver() throws InterruptedException {
        if (driver == null) {
            restartServer();
        }
        return requireNonNull(driver);
    }

    /** Returns the runs that the new server's survey has. */
    @CanIgnoreReturnValue
    public List<Driver.Run> restartServer() throws InterruptedException {
        Optional.ofNullable(driver).ifPresent(Driver::close);
        BlockingQueue<Object> own = new LinkedBlockingQueue<>();
        reports = own;
        driver = open.apply(new DriverContext() {
            @Override
            public void report(Driver.Report report) {
                own.add(report);
            }

            @Override
            public void report(String name, ZoneReport report) {
                if (report instanceof ZoneReport.Surveyed || report instanceof ZoneReport.Unreachable) {
                    own.add(report);
                }
            }
        });
        driver.attach(zone);
        return next(ZoneReport.Surveyed.class).runs();
    }

    public Driver.Launch launch(int incarnation, InstanceProperties properties) {
        String place = "projects/contract/zones/" + zone.getName();
        Driver.Run run =
                new Driver.Run(place + "/instanceGroupManagers/g", place + "/instances/worker", id, incarnation);
        runs.add(run);
        return new Driver.Launch(run, zone, () -> properties, Instant.EPOCH, Driver.Data.DISCARD);
    }

    public Driver.Launch lasting(int incarnation) {
        return launch(incarnation, lasting);
    }

    /** A start may be reported any number of times. */
    @CanIgnoreReturnValue
    public <R> R next(Class<R> type) throws InterruptedException {
        Object report;
        do {
            report = reports.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
        } while (report instanceof Driver.Started && !type.isInstance(report));
        if (report instanceof ZoneReport.Unreachable(String why)) {
            throw new Refusal(Refusal.Code.UNAVAILABLE, why + ".");
        }
        if (!type.isInstance(report)) {
            throw new Breach("Expected " + type.getSimpleName() + ", but got "
                    + requireNonNullElse(report, "nothing in " + patience.toSeconds() + " s"));
        }
        return type.cast(report);
    }

    /** The reports that have come and not been read. */
    public List<Object> unread() {
        return List.copyOf(reports);
    }

    @CanIgnoreReturnValue
    public Driver.Started start(Driver.Launch launch) throws InterruptedException {
        driver().start(launch);
        Driver.Started started = next(Driver.Started.class);
        expect(launch.run(), started.run());
        return started;
    }

    public void stop(Driver.Run run, Duration grace, Ending ending) throws InterruptedException {
        driver().stop(run, grace, ending);
        expect(new Driver.Stopped(run, ending), next(Driver.Stopped.class));
    }

    private static void expect(Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new Breach("Expected " + expected + ", but got " + found);
        }
    }

    private void expectSurvey(List<Driver.Run> alive) throws InterruptedException {
        expect(alive, restartServer().stream().filter(run -> run.id() == id).toList());
    }

    private void repeatedStart() throws InterruptedException {
        expect(start(lasting(1)), start(lasting(1)));
    }

    private void adoption() throws InterruptedException {
        Driver.Started first = start(lasting(1));
        expectSurvey(List.of(first.run()));
        expect(first, start(lasting(1)));
    }

    private void startThenStop() throws InterruptedException {
        driver().start(lasting(1));
        stop(lasting(1).run(), Duration.ofSeconds(10), Ending.DELETE);
    }

    private void suspension() throws InterruptedException {
        Driver.Started first = start(lasting(1));
        driver().suspend(lasting(1));
        next(Driver.Suspended.class);
        restartServer();
        expect(first, start(lasting(1)));
    }

    private void stopOfNothing() throws InterruptedException {
        stop(lasting(1).run(), Duration.ZERO, Ending.STOP);
    }

    private void nextIncarnation() throws InterruptedException {
        stop(start(lasting(1)).run(), Duration.ZERO, Ending.STOP);
        expectSurvey(List.of());
        start(lasting(2));
    }

    private void abandonment() throws InterruptedException {
        stop(start(lasting(1)).run(), Duration.ZERO, Ending.ABANDON);
        expectSurvey(List.of(lasting(1).run()));
    }

    @Override
    public void close() {
        try {
            restartServer();
            for (Driver.Run run : List.copyOf(runs).reversed()) {
                stop(run, Duration.ZERO, Ending.DELETE);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } finally {
            Optional.ofNullable(driver).ifPresent(Driver::close);
        }
    }
}
