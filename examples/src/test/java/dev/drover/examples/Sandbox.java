package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.drivers.process.Shutdown;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A home of its own in which a test runs the packaged product, as a user would. It cleans up after itself. */
final class Sandbox implements BeforeEachCallback, AfterEachCallback {
    record Result(int status, String output) {
        @CanIgnoreReturnValue
        String ok() {
            assertThat(status).as(output).isZero();
            return output;
        }

        /** With Terraform's line wrapping undone. */
        String failed() {
            assertThat(status).as(output).isNotZero();
            return output.replaceAll("\\s+", " ");
        }
    }

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin/java").toString();

    private static final Path TARGET = Programs.CHECKOUT.resolve("server/target");

    static final Path LAUNCHER = Path.of("target/release/bin/drover").toAbsolutePath();

    // The cache that a user's build has too. It saves most of a second for each of several hundred starts.
    static {
        try {
            Process training = new ProcessBuilder(
                            Programs.CHECKOUT.resolve("bin/train").toString(),
                            System.getProperty("java.home"),
                            TARGET.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(TARGET.resolve("training.log").toFile())
                    .start();
            assertThat(training.onExit().join().exitValue())
                    .as("see training.log")
                    .isZero();
            layOutAsARelease();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** So that commands go through the launcher and its resident host. */
    private static void layOutAsARelease() throws IOException {
        Files.copy(
                Programs.CHECKOUT.resolve("provider-shim/target/drover-shim.jar"),
                TARGET.resolve("drover-shim.jar"),
                StandardCopyOption.REPLACE_EXISTING);
        Files.createDirectories(LAUNCHER.getParent());
        Files.copy(
                Programs.CHECKOUT.resolve("bin/drover"),
                LAUNCHER,
                StandardCopyOption.REPLACE_EXISTING,
                StandardCopyOption.COPY_ATTRIBUTES);
        for (var link : Map.of("runtime", Path.of(System.getProperty("java.home")), "lib", TARGET)
                .entrySet()) {
            Path name = LAUNCHER.getParent().resolveSibling(link.getKey());
            Files.deleteIfExists(name);
            Files.createSymbolicLink(name, link.getValue());
        }
    }

    final Map<String, String> environment = new HashMap<>();
    Path home;

    private final List<Process> started = new ArrayList<>();
    private Process server;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        home = Files.setPosixFilePermissions(
                Files.createTempDirectory("drover it"), PosixFilePermissions.fromString("rwx--x--x"));
        environment.put(
                "TF_VAR_jwebserver", Path.of(JAVA).resolveSibling("jwebserver").toString());
        environment.putAll(Map.of(
                "PATH",
                Path.of(System.getProperty("java.home"), "bin") + ":/usr/bin:/bin",
                "HOME",
                home.toString(),
                "XDG_STATE_HOME",
                home.resolve("state").toString(),
                "XDG_RUNTIME_DIR",
                home.toString(),
                "LC_ALL",
                "C.UTF-8",
                "CHECKPOINT_DISABLE",
                "1",
                "TF_INPUT",
                "0",
                "TF_CLI_ARGS",
                "-no-color"));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        // A server's descendants are its instances, which are stopped below in any case.
        started.stream().flatMap(Process::descendants).toList().forEach(ProcessHandle::destroyForcibly);
        started.forEach(Process::destroyForcibly);
        for (Process process : started) {
            process.onExit().join();
        }
        if (context.getExecutionException().isPresent()) {
            for (Path log : MoreFiles.listFiles(home)) {
                if (log.toString().endsWith(".log")) {
                    System.out.println(log.getFileName() + ":\n" + Ascii.truncate(Files.readString(log), 5000, "..."));
                }
            }
        }
        Shutdown.stopAll(dataDir(false).instances(), Duration.ZERO);
        for (Path folder : MoreFiles.listFiles(home)) {
            Shutdown.stopAll(new DataDir(folder).instances(), Duration.ZERO);
        }
        pluginProcesses().forEach(ProcessHandle::destroyForcibly);
        MoreFiles.deleteRecursively(home);
    }

    /** The shims and hosts of this sandbox's provider. */
    List<ProcessHandle> pluginProcesses() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(home + "/.terraform.d"))
                .toList();
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(home.resolve(file).getParent());
        Files.writeString(home.resolve(file), text);
    }

    static List<Path> instanceFolders(DataDir dir) throws IOException {
        return MoreFiles.listFiles(dir.instances()).stream()
                .filter(folder -> folder.toString().matches(".*\\.\\d+"))
                .toList();
    }

    DataDir dataDir(boolean emulator) {
        return DataDir.standard(environment, emulator);
    }

    @CanIgnoreReturnValue
    Process start(Path output, List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        started.add(process);
        return process;
    }

    Result run(List<String> command) throws IOException, InterruptedException {
        return run(command, Duration.ofMinutes(3));
    }

    Result run(List<String> command, Duration limit) throws IOException, InterruptedException {
        Path output = Files.createTempFile(home, "output", "");
        Process process = start(output, command);
        assertThat(process.waitFor(limit)).as("%s ends", command).isTrue();
        return new Result(process.exitValue(), Files.readString(output));
    }

    static List<String> droverCommand(String... arguments) {
        return Stream.concat(
                        Stream.of(
                                JAVA,
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "--sun-misc-unsafe-memory-access=allow",
                                "--enable-native-access=ALL-UNNAMED",
                                "-Xlog:disable",
                                "-XX:AOTCache=" + TARGET.resolve("drover.aot"),
                                "-cp",
                                TARGET.resolve("drover.jar").toString(),
                                "dev.drover.cli.Drover"),
                        Stream.of(arguments))
                .toList();
    }

    Result gcloud(String line, String... more) throws IOException, InterruptedException {
        Path gcloud = Programs.require("gcloud");
        if (Files.isExecutable(gcloud.resolveSibling("python3"))) {
            environment.put("CLOUDSDK_PYTHON", gcloud.resolveSibling("python3").toString());
        }
        return run(Stream.of(
                        List.of(gcloud.toString(), "--quiet", "compute"),
                        Splitter.on(' ').splitToList(line),
                        List.of(more))
                .flatMap(List::stream)
                .toList());
    }

    Result drover(String... arguments) throws IOException, InterruptedException {
        return run(Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(arguments))
                .toList());
    }

    @CanIgnoreReturnValue
    Process startServer(String... options) throws IOException {
        List<String> freePorts = Stream.of("--grpc-port", "--http-port")
                .filter(port -> Stream.of(options).noneMatch(option -> option.startsWith(port)))
                .map(port -> port + "=0")
                .toList();
        server = startUntil(
                "is ready",
                Stream.of(droverCommand("server"), List.of(options), freePorts)
                        .flatMap(List::stream)
                        .toList());
        return server;
    }

    @CanIgnoreReturnValue
    Process startUntil(String ready, List<String> command) throws IOException {
        Path log = Files.createTempFile(home, "server", ".log");
        Process process = start(log, command);
        await().atMost(Duration.ofSeconds(60)).until(() -> Files.readString(log).contains(ready) || !process.isAlive());
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
        return process;
    }

    void signal(String signal, Process process) throws IOException, InterruptedException {
        run(List.of("sh", "-c", "kill -" + signal + " " + process.pid())).ok();
    }

    /** As {@code eval "$(drover env)"} does. */
    void loadEnv(String... options) throws IOException, InterruptedException {
        JsonParser.parseString(drover(Stream.concat(Stream.of("env", "--format=json"), Stream.of(options))
                                .toArray(String[]::new))
                        .ok())
                .getAsJsonObject()
                .asMap()
                .forEach((name, value) -> environment.put(name, value.getAsString()));
    }

    void killServer() {
        server.destroyForcibly().onExit().join();
    }

    Connection connect() {
        return new Connection(Target.local(DataDir.standard(environment)));
    }

    List<ManagedInstance> instances(String group) {
        try (Connection connection = connect()) {
            return connection.instancesOf(connection
                    .resources(InstanceGroupManager.getDefaultInstance())
                    .list("", group)
                    .getFirst()
                    .getPath());
        }
    }

    /** Waits until the group has this many instances, none with an action. */
    @CanIgnoreReturnValue
    List<ManagedInstance> settled(String group, int size) {
        return await().atMost(Duration.ofSeconds(90))
                .until(
                        () -> instances(group),
                        instances -> instances.size() == size
                                && instances.stream()
                                        .allMatch(
                                                instance -> instance.getCurrentAction() == InstanceAction.Value.NONE));
    }
}
