package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A scratch home in which a benchmark runs programs. Closing it ends them. */
final class Workbench implements AutoCloseable {
    static final Path TOOLS = Path.of(".tools/bench").toAbsolutePath();

    final Path home = Files.createTempDirectory("drover-bench");
    final Map<String, String> environment = new HashMap<>(Map.of(
            "PATH", "/usr/bin:/bin",
            "HOME", home.toString(),
            "XDG_STATE_HOME", home.toString(),
            "XDG_RUNTIME_DIR", home.toString(),
            "CHECKPOINT_DISABLE", "1"));

    Workbench() throws IOException {}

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

    void endPluginHost() {
        ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(home + "/.terraform.d"))
                .forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() throws IOException {
        endPluginHost();
        MoreFiles.deleteRecursively(home);
    }
}
