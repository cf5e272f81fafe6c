package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A scratch home in which a benchmark runs programs. Closing it ends them. */
final class Workbench implements AutoCloseable {
    static final String POSTGRES = "--database=jdbc:postgresql://127.0.0.1/postgres?user=drover";
    static final Path TOOLS = Path.of(".tools/bench").toAbsolutePath();

    final Path home = Files.setPosixFilePermissions(
            Files.createTempDirectory("drover-bench"), PosixFilePermissions.fromString("rwx--x--x"));
    final Map<String, String> environment = new HashMap<>(Map.of(
            "PATH", "/usr/bin:/bin",
            "HOME", home.toString(),
            "XDG_STATE_HOME", home.toString(),
            "XDG_RUNTIME_DIR", home.toString(),
            "CHECKPOINT_DISABLE", "1"));

    private final List<Process> servers = new ArrayList<>();

    Workbench() throws IOException {}

    /** Starts a server with a 2 GiB heap, and connects to it. */
    Connection server(String... options) throws IOException {
        startServer(options);
        return new Connection(Target.local(DataDir.standard(environment)));
    }

    @CanIgnoreReturnValue
    Process startServer(String... options) throws IOException {
        return startUntil(
                "is ready",
                Stream.concat(
                                Stream.of(
                                        "env",
                                        "DROVER_JAVA_OPTIONS=-Xmx2g",
                                        "bin/drover",
                                        "server",
                                        "--grpc-port=0",
                                        "--http-port=0"),
                                Stream.of(options))
                        .toList());
    }

    Process latest() {
        return servers.getLast();
    }

    /** Returns the option that uses it. */
    String postgres() throws IOException {
        startUntil("ready to accept connections", local("postgres", home + "/postgres", "5432"));
        return POSTGRES;
    }

    static List<String> local(String program, String... arguments) {
        return Stream.concat(
                        Stream.of(
                                "env",
                                "PATH=" + TOOLS.resolveSibling("infra/bin") + ":/usr/bin:/bin",
                                "bin/local-" + program),
                        Stream.of(arguments))
                .toList();
    }

    @CanIgnoreReturnValue
    Process startUntil(String ready, List<String> command) throws IOException {
        Process server = start(command);
        servers.add(server);
        BufferedReader output = server.inputReader();
        StringBuilder said = new StringBuilder();
        while (said.indexOf(ready) < 0) {
            String line = output.readLine();
            checkState(line != null, "%s said: %s", command, said);
            said.append(line).append('\n');
        }
        Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, _) -> {})
                .start(() ->
                        output.lines().filter(line -> line.contains("ERROR ")).forEach(System.err::println));
        return server;
    }

    /** In MiB, after a full collection. */
    long liveHeap(Process server) throws IOException, InterruptedException {
        String histogram = run(
                        System.getProperty("java.home") + "/bin/jcmd",
                        Long.toString(server.pid()),
                        "GC.class_histogram")
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) >> 20;
    }

    Process start(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder.start();
    }

    @CanIgnoreReturnValue
    String run(String... command) throws IOException, InterruptedException {
        Process process = start(List.of(command));
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        checkState(process.waitFor() == 0, "%s failed:\n%s", List.of(command), output);
        return output;
    }

    /** As {@code eval "$(drover env)"} does. */
    void loadEnv() throws IOException, InterruptedException {
        JsonParser.parseString(run("bin/drover", "env", "--format=json"))
                .getAsJsonObject()
                .asMap()
                .forEach((name, value) -> environment.put(name, value.getAsString()));
    }

    void endPluginHost() {
        ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(home + "/.terraform.d"))
                .forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() throws IOException {
        servers.stream().flatMap(Process::descendants).toList().forEach(ProcessHandle::destroyForcibly);
        servers.forEach(server -> server.destroyForcibly().onExit().join());
        endPluginHost();
        MoreFiles.deleteRecursively(home);
    }
}
