package dev.drover.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.state.Ending;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every driver must do. A driver's own test extends this. */
public abstract class DriverContract {
    private final BlockingQueue<Driver.Report> reports = new LinkedBlockingQueue<>();
    private final List<Driver.Run> runs = new ArrayList<>();

    protected Driver driver;

    protected abstract Driver open(DriverContext context);

    @BeforeEach
    protected void restartServer() {
        if (driver != null) {
            driver.close();
        }
        reports.clear();
        driver = open(new DriverContext() {
            @Override
            public void report(Driver.Report report) {
                reports.add(report);
            }

            @Override
            public void reportAt(Instant time, Driver.Report report) {
                report(report);
            }
        });
    }

    @AfterEach
    void stopEverything() throws InterruptedException {
        restartServer();
        for (Driver.Run run : runs) {
            driver.stop(run, Duration.ZERO, Ending.DELETE);
            next(Driver.Stopped.class);
        }
        driver.close();
    }

    protected Driver.Launch launch(int incarnation, InstanceProperties.Builder properties) {
        Driver.Run run = new Driver.Run(
                "projects/p/zones/z/instanceGroupManagers/g",
                "projects/p/zones/z/instances/worker",
                ProcessHandle.current().pid(),
                incarnation);
        runs.addFirst(run);
        return new Driver.Launch(run, Zone.newBuilder().setName("z").build(), properties.build(), Instant.EPOCH, false);
    }

    protected Driver.Launch sleeper(int incarnation) {
        return launch(incarnation, InstanceProperties.newBuilder().addAllCommand(List.of("sleep", "600")));
    }

    @CanIgnoreReturnValue
    protected <R extends Driver.Report> R next(Class<R> type) throws InterruptedException {
        Driver.Report report = reports.poll(20, TimeUnit.SECONDS);
        assertThat(report).isInstanceOf(type);
        return type.cast(report);
    }

    protected List<Driver.Measured> measurements() {
        return reports.stream()
                .filter(Driver.Measured.class::isInstance)
                .map(Driver.Measured.class::cast)
                .toList();
    }

    @CanIgnoreReturnValue
    protected Driver.Started start(Driver.Launch launch) throws InterruptedException {
        driver.start(launch);
        return next(Driver.Started.class);
    }

    @Test
    void aRepeatedStartReportsTheSameRun() throws InterruptedException {
        Driver.Started first = start(sleeper(1));
        assertThat(first.run()).isEqualTo(sleeper(1).run());
        assertThat(start(sleeper(1))).isEqualTo(first);
    }

    @Test
    void aLaterServerAdoptsTheRun() throws InterruptedException {
        Driver.Started first = start(sleeper(1));
        restartServer();
        assertThat(start(sleeper(1))).isEqualTo(first);
    }

    @Test
    void aStopThatFollowsAStartAtOnceIsNotAnExit() throws InterruptedException {
        Driver.Launch launch = sleeper(1);
        driver.start(launch);
        driver.stop(launch.run(), Duration.ofSeconds(10), Ending.DELETE);
        next(Driver.Started.class);
        assertThat(next(Driver.Stopped.class)).isEqualTo(new Driver.Stopped(launch.run(), Ending.DELETE));
    }

    @Test
    void aSuspendedRunResumesAsItselfUnderALaterServer() throws InterruptedException {
        Driver.Started first = start(sleeper(1));
        driver.suspend(sleeper(1));
        next(Driver.Suspended.class);
        restartServer();
        assertThat(start(sleeper(1))).isEqualTo(first);
    }

    @Test
    void stoppingWhatNeverStartedSucceeds() throws InterruptedException {
        driver.stop(sleeper(1).run(), Duration.ZERO, Ending.STOP);
        assertThat(next(Driver.Stopped.class).ending()).isEqualTo(Ending.STOP);
    }

    @Test
    void theNextIncarnationStartsUnderTheSameName() throws InterruptedException {
        driver.stop(start(sleeper(1)).run(), Duration.ZERO, Ending.STOP);
        next(Driver.Stopped.class);
        assertThat(start(sleeper(2)).run().incarnation()).isEqualTo(2);
    }
}
