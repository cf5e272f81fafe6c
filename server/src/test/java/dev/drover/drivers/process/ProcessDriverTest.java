package dev.drover.drivers.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.sun.security.auth.module.UnixSystem;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.drivers.DriverContract;
import dev.drover.drivers.SecretFiles;
import dev.drover.state.Ending;
import dev.drover.v1.InstanceProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, so these wait for real events. */
class ProcessDriverTest extends DriverContract {
    @TempDir
    Path folder;

    @Override
    protected Driver open(DriverContext context) {
        assertThat(folder.toFile().setExecutable(true, false)).isTrue();
        return new ProcessDriver(folder.resolve("instances"), folder.resolve("secrets"), _ -> Map.of(), context);
    }

    private static InstanceProperties.Builder shell(String script) {
        return InstanceProperties.newBuilder().addAllCommand(List.of("sh", "-c", script));
    }

    private Driver.Launch launch(int incarnation, InstanceProperties.Builder properties) {
        return contract.launch(incarnation, properties.build());
    }

    private RunFiles files(Driver.Launch launch) {
        return RunFiles.of(folder.resolve("instances"), launch.run());
    }

    private String outputOnceReady(Driver.Launch launch) throws IOException {
        await().until(() -> Files.readString(files(launch).log()).contains("ready"));
        return Files.readString(files(launch).log());
    }

    private static boolean isAlive(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().commandLine())
                .isPresent();
    }

    private void writeSecret(String value) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("secrets/z")).resolve("key"), value);
    }

    @Test
    void theCommandGetsItsVariablesAndArgumentsAsTextAndNothingOfTheServers() throws Exception {
        writeSecret("s3 $(cret)\n");
        Driver.Launch launch = launch(
                1,
                shell("env; echo \"$0\"; id -un; pwd; echo ready >>/dev/stdout; exec sleep 600")
                        .addCommand("; `id` *")
                        .putEnv("PLAIN", "a'b\" $HOME `id`")
                        .putSecretEnv("KEY", "key")
                        .setWorkingDir("/usr"));
        int port = contract.start(launch).endpoint().getPort();

        UnixSystem server = new UnixSystem();
        List<String> lines = outputOnceReady(launch).lines().toList();
        assertThat(lines)
                .contains(
                        "PLAIN=a'b\" $HOME `id`",
                        "KEY=s3 $(cret)",
                        "PORT=" + port,
                        "DROVER_INSTANCE=worker",
                        "DROVER_ZONE=z",
                        "; `id` *",
                        "/usr",
                        server.getUid() == 0 ? "nobody" : server.getUsername());
        assertThat(lines.stream().filter(line -> line.contains("=")).map(line -> line.substring(0, line.indexOf('='))))
                .isSubsetOf(
                        "PLAIN",
                        "KEY",
                        "PORT",
                        "DROVER_INSTANCE",
                        "DROVER_ZONE",
                        "DROVER_RUN",
                        "DROVER_METADATA",
                        "PATH",
                        "HOME",
                        "LANG",
                        "PWD",
                        "OLDPWD",
                        "SHLVL",
                        "_");
    }

    @Test
    void anExitIsReportedWithItsStatusAndOutputButNoSecret() throws Exception {
        writeSecret("hunter2");
        contract.start(launch(1, shell("echo bad key $KEY; exit 3").putSecretEnv("KEY", "key")));
        assertThat(contract.next(Driver.Exited.class).why().getMessage())
                .isEqualTo("The command exited with status 3. Its last output: bad key (secret)");
    }

    @Test
    void aMissingSecretFailsTheStartAndNamesTheFile() throws Exception {
        contract.driver().start(launch(1, shell("true").putSecretEnv("KEY", "absent")));
        assertThat(contract.next(Driver.Exited.class).why().getMessage()).contains("KEY", "secrets/z/absent");
    }

    @Test
    void theCommandIsAskedFirstSoThatItsChildCanFinish() throws Exception {
        Driver.Launch launch =
                launch(1, shell("trap 'echo asked; exit' TERM; sh -c 'echo ready; sleep 1; echo finished'"));
        contract.start(launch);
        outputOnceReady(launch);
        contract.driver().stop(launch.run(), Duration.ofSeconds(15), Ending.STOP);
        contract.next(Driver.Stopped.class);
        assertThat(files(launch).log()).content().isEqualTo("ready\nfinished\nasked\n");
    }

    @Test
    void stubbornAndDetachedDescendantsAreKilledAfterTheGrace() throws Exception {
        Driver.Launch launch = launch(
                1,
                shell("trap '' TERM; (setsid sleep 600 & echo $!); (env -i sleep 600 & echo $!); echo $$;"
                        + " echo ready; sleep 600"));
        contract.start(launch);
        List<Long> pids =
                outputOnceReady(launch).lines().limit(3).map(Long::valueOf).toList();
        assertThat(pids).allMatch(ProcessDriverTest::isAlive);

        contract.driver().stop(launch.run(), Duration.ofMillis(300), Ending.DELETE);
        contract.next(Driver.Stopped.class);
        assertThat(pids).noneMatch(ProcessDriverTest::isAlive);
        assertThat(files(launch).instance()).doesNotExist();
    }

    @Test
    void descendantsGetOneStopSignalAndALaterServerKeepsTheDeadline() throws Exception {
        Driver.Launch launch =
                launch(1, shell("(trap 'echo told' TERM; echo ready; while :; do sleep 0.05; done) & wait"));
        contract.start(launch);
        var _ = outputOnceReady(launch);
        contract.driver().stop(launch.run(), Duration.ofSeconds(3), Ending.STOP);
        await().until(() -> Files.readString(files(launch).log()).contains("told"));
        contract.restartServer();
        contract.stop(launch.run(), Duration.ofHours(1), Ending.STOP);
        assertThat(Files.readAllLines(files(launch).log())).containsOnlyOnce("told");
    }

    @Test
    void measuringOtherRunsInBetweenDoesNotLoseARunsLastReading() throws Exception {
        Driver.Launch launch = contract.lasting(1);
        contract.start(launch);
        CpuMeter meter = new CpuMeter();
        ProcessTable.Scanner scanner = new ProcessTable.Scanner();
        Map<Driver.Run, RunFiles> runs = Map.of(launch.run(), files(launch));
        assertThat(meter.measure(runs, scanner.scan())).isEmpty();
        assertThat(meter.measure(Map.of(), scanner.scan())).isEmpty();
        assertThat(meter.measure(runs, scanner.scan())).containsKey(launch.run());
    }

    @Test
    void aCommandWhoseSupervisorWasKilledIsEndedSoThatItIsNotDoubled() throws Exception {
        long pid = contract.start(contract.lasting(1)).endpoint().getPid();
        ProcessHandle.of(pid).orElseThrow().parent().orElseThrow().destroyForcibly();
        contract.next(Driver.Exited.class);
        assertThat(isAlive(pid)).isFalse();
    }

    @Test
    void anExitWhileNoServerRanIsReportedByTheNext() throws Exception {
        long pid = contract.start(contract.lasting(1)).endpoint().getPid();
        contract.driver().close();
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();
        await().until(() -> !ProcessTable.isSupervisor(
                files(contract.lasting(1)).number("supervisor").orElseThrow(), files(contract.lasting(1))));
        contract.restartServer();
        contract.driver().start(contract.lasting(1));
        assertThat(contract.next(Driver.Exited.class).why().getMessage()).contains("signal 9");
    }

    @Test
    void aReusedPidIsNeitherAdoptedNorKilled() throws Exception {
        Process stranger = new ProcessBuilder("setsid", "sleep", "600").start();
        try {
            RunFiles files = files(contract.lasting(1));
            Files.createDirectories(files.run());
            files.write("supervisor", stranger.pid());
            files.write("started", stranger.pid());

            contract.driver().start(contract.lasting(1));
            contract.next(Driver.Exited.class);
            contract.driver().stop(contract.lasting(1).run(), Duration.ZERO, Ending.DELETE);
            contract.next(Driver.Stopped.class);
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroyForcibly();
        }
    }

    @Test
    void aSupervisorThatADeadServerHadJustSpawnedDoesNotDoubleTheRun() throws Exception {
        Driver.Launch launch = launch(1, shell("echo ready; exec sleep 600"));
        contract.start(launch);
        Process late = new Spawner(new SecretFiles(folder), new Ports(List.of(files(launch))))
                .spawn(launch, files(launch), Map.of());
        assertThat(late.waitFor(10, TimeUnit.SECONDS)).isTrue();
        assertThat(outputOnceReady(launch)).isEqualTo("ready\n");
    }

    @Test
    void aSuspendedProcessIsFrozenAndAnAbandonedOneRunsOn() throws Exception {
        Path status = Path.of(
                "/proc/" + contract.start(contract.lasting(1)).endpoint().getPid() + "/status");
        contract.driver().suspend(contract.lasting(1));
        contract.next(Driver.Suspended.class);
        await().until(() -> Files.readString(status).contains("(stopped)"));

        contract.driver().stop(contract.lasting(1).run(), Duration.ZERO, Ending.ABANDON);
        contract.next(Driver.Stopped.class);
        await().until(() -> Files.readString(status).contains("(sleeping)"));
    }

    @Test
    void dataSurvivesOnlyWhenItIsToBeKept() throws Exception {
        List<String> seen = new ArrayList<>();
        List<Ending> endings = List.of(Ending.STOP, Ending.STOP, Ending.DELETE_BUT_KEEP_DATA, Ending.DELETE);
        for (int run = 1; run <= endings.size(); run++) {
            Driver.Launch plain =
                    launch(run, shell("printf " + run + " >>runs; touch done" + run + "; exec sleep 600"));
            contract.start(new Driver.Launch(
                    plain.run(),
                    plain.zone(),
                    plain.lazyProperties(),
                    plain.requestedAt(),
                    run > 2 ? Driver.Data.KEEP : Driver.Data.DISCARD));
            Path done = files(plain).data().resolve("done" + run);
            await().until(() -> Files.exists(done));
            seen.add(Files.readString(done.resolveSibling("runs")));
            contract.driver().stop(plain.run(), Duration.ZERO, endings.get(run - 1));
            contract.next(Driver.Stopped.class);
        }
        assertThat(seen).containsExactly("1", "2", "23", "234");
    }

    @Test
    void cpuIsMeasuredOverTheWholeTree() throws Exception {
        Driver.Launch launch = launch(1, shell("sh -c 'while :; do :; done' & exec sleep 600"));
        contract.start(launch);
        List<Double> cores = new ArrayList<>();
        await().pollInterval(Duration.ofMillis(500)).until(() -> {
            contract.driver().measure(List.of(launch.run()));
            Iterables.filter(contract.unread(), Driver.Measured.class).forEach(measured -> cores.add(measured.cores()));
            return !cores.isEmpty();
        });
        assertThat(cores.getFirst()).isBetween(0.05, 1.2);
    }

    @Test
    void outputIsCapped() throws Exception {
        Driver.Launch launch = launch(1, shell("yes | head -c 30000000; touch done; exec sleep 600"));
        contract.start(launch);
        Path older = files(launch).instance().resolve("output.log.1");
        await().until(() -> Files.exists(files(launch).data().resolve("done"))
                && Files.size(files(launch).log()) <= 4 << 20);
        assertThat(Files.size(older)).isEqualTo(4 << 20);
    }
}
