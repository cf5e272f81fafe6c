package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.drivers.DriverContract;
import dev.drover.drivers.SecretFiles;
import dev.drover.state.Ending;
import dev.drover.v1.Endpoint;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import java.io.File;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real processes, so these wait for real events. These have no cgroups; {@link CgroupDriverTest} repeats them with. */
class ProcessDriverTest extends DriverContract {
    @TempDir
    Path folder;

    @Override
    protected Driver open(DriverContext context) {
        assertThat(folder.toFile().setExecutable(true, false)).isTrue();
        return new ProcessDriver(
                folder.resolve("instances"), folder.resolve("secrets"), _ -> Map.of(), context, cgroups());
    }

    Cgroups cgroups() {
        return Cgroups.none();
    }

    static InstanceProperties.Builder shell(String script) {
        return InstanceProperties.newBuilder().addAllCommand(List.of("sh", "-c", script));
    }

    Driver.Launch launch(int incarnation, InstanceProperties.Builder properties) {
        return contract.launch(incarnation, properties.build());
    }

    RunFiles files(Driver.Launch launch) {
        return RunFiles.of(folder.resolve("instances"), launch.run());
    }

    @AfterEach
    @Override
    protected void stopEverything() {
        super.stopEverything();
        assertThatCode(() -> Shutdown.stopAll(folder.resolve("instances"), Duration.ZERO))
                .doesNotThrowAnyException();
    }

    String log(Driver.Launch launch) throws IOException {
        return LogLines.withoutTimes(LogFiles.recent(files(launch).log()));
    }

    String outputOnceReady(Driver.Launch launch) throws IOException {
        await().until(() -> log(launch).contains("ready"));
        return log(launch);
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
                shell("env; echo \"$0\"; id -u; umask; echo ${#KEY}; pwd; echo ready >>/dev/stdout; exec sleep 600")
                        .addCommand("; `id` *")
                        .putEnv("PLAIN", "a'b\" $HOME `id`")
                        .putSecretEnv("KEY", "key")
                        .setWorkingDir("/usr"));
        int port = contract.start(launch).endpoint().getPort();

        List<String> lines = outputOnceReady(launch).lines().toList();
        assertThat(lines)
                .contains(
                        "PLAIN=a'b\" $HOME `id`",
                        "KEY=(secret)",
                        "10",
                        "0022",
                        "PATH=" + Utilities.PATH,
                        "PORT=" + port,
                        "DROVER_INSTANCE=worker",
                        "DROVER_ZONE=z",
                        "; `id` *",
                        "/usr",
                        Files.getAttribute(files(launch).data(), "unix:uid").toString());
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
                        "USER",
                        "LOGNAME",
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

        Files.write(Files.createDirectories(folder.resolve("secrets/z")).resolve("binary"), new byte[] {-1});
        contract.driver().start(launch(2, shell("true").putSecretEnv("KEY", "binary")));
        assertThat(contract.next(Driver.Exited.class).why().getMessage()).contains("secrets/z/binary is not UTF-8");
    }

    @Test
    void aMissingWorkingDirIsNamed() throws Exception {
        contract.start(launch(1, shell("true").setWorkingDir("/no/such")));
        assertThat(contract.next(Driver.Exited.class).why().getMessage())
                .contains("The working_dir /no/such does not exist");
    }

    @Test
    void theCommandIsAskedFirstSoThatItsChildCanFinish() throws Exception {
        Driver.Launch launch =
                launch(1, shell("trap 'echo asked; exit' TERM; sh -c 'echo ready; sleep 1; echo finished'"));
        contract.start(launch);
        outputOnceReady(launch);
        contract.driver().stop(launch.run(), Duration.ofSeconds(15), Ending.STOP);
        contract.next(Driver.Stopped.class);
        assertThat(log(launch)).isEqualTo("ready\nfinished\nasked\n");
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
        await().until(() -> log(launch).contains("told"));
        contract.restartServer();
        contract.stop(launch.run(), Duration.ofHours(1), Ending.STOP);
        assertThat(log(launch).lines()).containsOnlyOnce("told");
    }

    @Test
    void measuringOtherRunsInBetweenDoesNotLoseARunsLastReading() throws Exception {
        Driver.Launch launch = contract.lasting(1);
        contract.start(launch);
        CpuMeter meter = new CpuMeter();
        ProcessTable.Scanner scanner = new ProcessTable.Scanner();
        Map<Driver.Run, RunFiles> runs = Map.of(launch.run(), files(launch));
        assertThat(meter.measure(runs, scanner)).isEmpty();
        assertThat(meter.measure(Map.of(), scanner)).isEmpty();
        assertThat(meter.measure(runs, scanner)).containsKey(launch.run());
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
        Path root = folder.resolve("instances");
        Process late = new Spawner(
                        new SecretFiles(folder),
                        new Ports(List.of(files(launch))),
                        new Accounts(root, List.of()),
                        cgroups(),
                        new LogKeeperLink(root, _ -> {}))
                .spawn(launch, files(launch), Map.of());
        assertThat(late.waitFor(10, TimeUnit.SECONDS)).isTrue();
        assertThat(outputOnceReady(launch)).isEqualTo("ready\n");
    }

    @Test
    void aSuspendedProcessIsFrozenAndAnAbandonedOneRunsOn() throws Exception {
        Driver.Launch launch = launch(1, shell("echo ready; while :; do echo >>ticks; sleep 0.01; done"));
        contract.start(launch);
        outputOnceReady(launch);
        File ticks = files(launch).data().resolve("ticks").toFile();
        contract.driver().suspend(launch);
        contract.next(Driver.Suspended.class);
        AtomicLong seen = new AtomicLong(-1);
        await().during(Duration.ofMillis(400)).until(() -> seen.getAndSet(ticks.length()) == ticks.length());

        contract.driver().stop(launch.run(), Duration.ZERO, Ending.ABANDON);
        contract.next(Driver.Stopped.class);
        await().until(() -> ticks.length() > seen.get());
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
    void rotationLosesNoLineAndTheCapHoldsWhileNoServerRuns() throws Exception {
        Driver.Launch launch =
                launch(1, shell("until [ -e go ]; do sleep 0.02; done; seq 1000000; echo ready; exec sleep 600"));
        contract.start(launch);
        contract.driver().close();
        Files.createFile(files(launch).data().resolve("go"));
        outputOnceReady(launch);

        Path older = files(launch).instance().resolve("output.log.1");
        assertThat(List.of(Files.size(older), Files.size(files(launch).log()))).allMatch(size -> size <= 4 << 20);
        assertCountsUpTo(
                1_000_000,
                LogLines.withoutTimes(
                        Files.readString(older) + Files.readString(files(launch).log())));
    }

    private static void assertCountsUpTo(int last, String log) {
        List<String> lines =
                log.lines().takeWhile(line -> !line.equals("ready")).toList();
        assertThat(lines)
                .hasSizeGreaterThan(1000)
                .isEqualTo(IntStream.rangeClosed(last - lines.size() + 1, last)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void aLineThatSpansAChangeOfKeeperStaysWholeAndMasked() throws Exception {
        writeSecret("hunter2");
        Driver.Launch launch = launch(
                1,
                shell(
                                "printf 'first\\nkey hun'; until [ -e go ]; do sleep 0.02; done; echo ter2; echo ready; exec sleep 600")
                        .putSecretEnv("KEY", "key"));
        contract.start(launch);
        await().until(() -> log(launch).contains("first"));
        writeSecret("rotated");
        Set<Long> before = keepers();
        contract.restartServer();
        await().until(() -> Collections.disjoint(before, keepers()));
        Files.createFile(files(launch).data().resolve("go"));

        assertThat(outputOnceReady(launch)).isEqualTo("first\nkey (secret)\nready\n");
        assertThat(contract.driver().output(launch).lines()).hasSize(3).allMatch(LogLines::hasTime);
    }

    @Test
    void aRootThatIsMovedWhileNoServerRunsIsLeftWithOneKeeper() throws Exception {
        Driver.Launch launch =
                launch(1, shell("until [ -e go ]; do sleep 0.02; done; seq 30000; echo ready; exec sleep 600"));
        contract.start(launch);
        contract.driver().close();
        Set<Long> before = keepers();
        Path moved = Files.move(folder.resolve("instances"), folder.resolve("moved"));
        try (LogKeeperLink link = new LogKeeperLink(moved, _ -> {})) {
            link.start();
            await().until(() -> before.stream().noneMatch(ProcessDriverTest::isAlive));
            RunFiles files = RunFiles.of(moved, launch.run());
            Files.createFile(files.data().resolve("go"));
            await().until(() -> LogFiles.recent(files.log()).contains("ready"));
            assertThat(Files.readAllLines(files.log())).hasSize(30_001);
        } finally {
            Shutdown.stopAll(moved, Duration.ZERO);
        }
    }

    private Set<Long> keepers() throws IOException {
        return LogKeeper.processes(folder.resolve("instances"), new ProcessTable.Scanner().scan()).stream()
                .map(ProcessTable.Entry::pid)
                .collect(toSet());
    }

    @Test
    void aKeeperThatIsKilledWhileNoServerRunsComesBackAndTheCommandNeverNotices() throws Exception {
        Driver.Launch launch =
                launch(1, shell("until [ -e go ]; do sleep 0.02; done; seq 30000; echo ready; exec sleep 600"));
        contract.start(launch);
        contract.driver().close();
        ProcessHandle keeper = ProcessHandle.of(
                        LogKeeper.processes(folder.resolve("instances"), new ProcessTable.Scanner().scan())
                                .getLast()
                                .pid())
                .orElseThrow();
        keeper.destroyForcibly();
        await().until(() -> !keeper.isAlive());
        Files.createFile(files(launch).data().resolve("go"));
        outputOnceReady(launch);

        assertThat(Files.readAllLines(files(launch).log())).hasSize(30_001);
    }

    @Test
    void aRunWhoseFilesWereDeletedIsFoundAndNotStartedAgain() throws Exception {
        Driver.Started first = contract.start(contract.lasting(1));
        contract.driver().close();
        MoreFiles.deleteRecursively(folder.resolve("instances"));

        assertThat(contract.restartServer()).containsExactly(first.run());
        assertThat(contract.start(contract.lasting(1))).isEqualTo(first);
        contract.stop(first.run(), Duration.ofSeconds(5), Ending.DELETE);
        assertThat(isAlive(first.endpoint().getPid())).isFalse();
    }

    @Test
    void aRunThatVersion010StartedIsAdoptedLoggedAndStopped() throws Exception {
        Driver.Launch launch = launch(2, shell("unused").putSecretEnv("KEY", "key"));
        RunFiles files = files(launch);
        writeSecret("rotated");
        files.createFolders();
        files.write("identity", RunFiles.describe(launch.run()));
        files.write("port", 20_000);
        files.write("log-start", Files.size(Files.writeString(files.log(), "an earlier secret\n")));
        // That version's supervisor, which has the log file itself as its output.
        ProcessBuilder old = new ProcessBuilder(
                        "setsid",
                        "/bin/sh",
                        "-c",
                        "run=$1; shift; set -C; { echo $$ >\"$run/supervisor\"; } 2>/dev/null || exit 0; trap : TERM INT HUP; \"$@\" 3>\"$run/started\"; echo $? >\"$run/exit\"",
                        files.mark(),
                        files.run().toString(),
                        "sh",
                        "-c",
                        "echo before $DROVER_SET_KEY; echo $$ >&3; until [ -e go ]; do sleep 0.02; done; echo ready; exec sleep 600")
                .directory(Files.createDirectory(files.data()).toFile())
                .redirectOutput(ProcessBuilder.Redirect.appendTo(files.log().toFile()));
        old.environment().putAll(Map.of("DROVER_RUN", files.mark(), "DROVER_SET_KEY", "hunter2"));
        old.start();
        await().until(() -> files.number("started").isPresent());

        assertThat(contract.driver().output(launch)).isEmpty();
        assertThat(contract.restartServer()).containsExactly(launch.run());
        long pid = contract.start(launch).endpoint().getPid();
        await().until(() -> files.has("output")
                && files.number("output-read").orElse(0)
                        == Files.size(files.run().resolve("output")));
        contract.restartServer();
        Files.createFile(files.data().resolve("go"));

        assertThat(outputOnceReady(launch)).isEqualTo("before (secret)\nready\n");
        contract.stop(launch.run(), Duration.ofSeconds(5), Ending.DELETE);
        assertThat(isAlive(pid)).isFalse();
    }

    @Test
    void aRunThatOutgrowsItsMemoryIsKilledAndOneThatSharesItsPagesIsNot() throws Exception {
        InstanceResources limit = InstanceResources.newBuilder().setMemoryMb(50).build();
        Driver.Launch sharing = launch(
                1,
                InstanceProperties.newBuilder()
                        .setResources(limit)
                        .addAllCommand(
                                List.of("perl", "-e", "$x = 'x'; $x x= 20e6; fork; fork; fork; sleep 2; exit 7")));
        contract.start(sharing);
        assertThat(contract.next(Driver.Exited.class).why().getMessage()).contains("status 7");

        contract.start(launch(
                2,
                shell("perl -e '$x = q(x); $x x= 200e6; sleep 600' & exec sleep 600")
                        .setResources(limit)));
        ErrorDetail why = contract.next(Driver.Exited.class).why();
        assertThat(why.getCode()).isEqualTo("OUT_OF_MEMORY");
        assertThat(why.getMessage()).contains("memory_mb of 50");
    }

    @Test
    void aSettingThatTheMachineCannotHonourFailsTheStart() throws Exception {
        contract.driver().start(launch(1, shell("true").setContainerImage("nginx")));
        assertThat(contract.next(Driver.Exited.class).why().getMessage()).contains("cannot honour container_image");
    }

    static List<AwkwardCommand> awkwardCommands() {
        return AwkwardCommand.ALL;
    }

    @ParameterizedTest
    @MethodSource("awkwardCommands")
    void repairStopAndDeleteLeaveNothingBehindAndTheLogIsWhole(AwkwardCommand command) throws Exception {
        String tag = "600." + ThreadLocalRandom.current().nextInt(1_000_000_000);
        InstanceProperties.Builder properties = shell(command.script()).putEnv("LONG", tag);
        StringBuilder expected = new StringBuilder();
        for (int run = 1; run <= 3; run++) {
            Driver.Launch launch = launch(run, properties);
            Endpoint endpoint = contract.start(launch).endpoint();
            expected.append(command.output());
            if (command.error().isEmpty()) {
                await().pollInterval(Duration.ofMillis(10))
                        .until(() -> Files.exists(files(launch).data().resolve("ready")));
            } else {
                Driver.Exited exited = contract.next(Driver.Exited.class);
                assertThat(exited.why().getMessage()).contains(command.error());
                assertThat(exited.withSuccess()).isFalse();
            }
            if (run == 1 && command.error().isEmpty()) {
                ProcessHandle.of(endpoint.getPid()).orElseThrow().destroyForcibly();
                contract.next(Driver.Exited.class);
            } else if (run > 1) {
                contract.stop(launch.run(), Duration.ofMillis(200), run == 2 ? Ending.STOP : Ending.DELETE);
            }
            assertThat(processesNaming(tag)).as("after run %d", run).isEmpty();
            new ServerSocket(endpoint.getPort()).close();
        }
        Path instance = files(launch(1, properties)).instance();
        assertThat(instance).doesNotExist();
        String log = Files.readString(folder.resolve("instances/logs/" + instance.getFileName() + ".log"), ISO_8859_1);
        assertThat(Splitter.on('\n').omitEmptyStrings().split(log)).allMatch(LogLines::hasTime);

        assertThat(LogLines.withoutTimes(log).replace("\n", ""))
                .isEqualTo(expected.toString().replace("\n", ""));
    }

    private static List<String> processesNaming(String tag) throws IOException {
        List<String> found = new ArrayList<>();
        for (ProcessTable.Entry process : new ProcessTable.Scanner().scan().all()) {
            String words = Proc.read(process.pid(), "cmdline") + Proc.read(process.pid(), "environ");
            if (words.contains(tag)) {
                found.add(words);
            }
        }
        return found;
    }
}
