package dev.drover.drivers.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.drover.control.ports.Driver;
import dev.drover.state.Ending;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The same tests with a cgroup for each run, where this process can make them. */
@EnabledIf("canMakeCgroups")
class CgroupDriverTest extends ProcessDriverTest {
    static boolean canMakeCgroups() throws IOException {
        return Cgroups.own().exist();
    }

    @Override
    Cgroups cgroups() {
        return assertDoesNotThrow(Cgroups::own);
    }

    @Test
    void aProcessThatShedsEveryMarkEndsWithItsRunAndSoDoesTheCgroup() throws Exception {
        Driver.Launch launch = launch(
                1, shell("(setsid env -i prlimit --locks=unlimited sleep 600 & echo $!); echo ready; exec sleep 600"));
        contract.start(launch);
        ProcessHandle hidden = ProcessHandle.of(Long.parseLong(
                        outputOnceReady(launch).lines().findFirst().orElseThrow()))
                .orElseThrow();
        Path cgroup = files(launch).cgroup().orElseThrow().folder();

        contract.stop(launch.run(), Duration.ofSeconds(5), Ending.STOP);

        assertThat(hidden.info().commandLine()).isEmpty();
        assertThat(cgroup).doesNotExist();
    }

    @Test
    void theCpuOfOrphansThatHaveEndedCounts() throws Exception {
        Driver.Launch launch = launch(
                1, shell("(setsid sh -c 'ulimit -t 1; while :; do :; done' &) | cat; echo ready; exec sleep 600"));
        contract.start(launch);
        outputOnceReady(launch);

        assertThat(files(launch).cgroup().orElseThrow().cpuNanos()).isGreaterThan(800_000_000);
    }
}
