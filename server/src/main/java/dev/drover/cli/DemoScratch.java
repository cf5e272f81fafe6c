package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.drivers.process.Shutdown;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The demo's folder, its server and its Terraform. Closing it, also from a shutdown hook, leaves nothing behind. */
final class DemoScratch implements AutoCloseable {
    private final Path root = Files.createTempDirectory("drover-demo-");
    private final DataDir data = new DataDir(root.resolve("data"));
    private final Path terraform;
    private @Nullable RunningServer server;
    private boolean closed;

    DemoScratch(Path terraform) throws IOException {
        this.terraform = terraform;
    }

    Path root() {
        return root;
    }

    synchronized Connection startServer() throws IOException, InterruptedException {
        refuseIfClosed();
        PrivateFiles.folder(root, "rwx--x--x");
        server = new RunningServer(data, false, ServerSettings.onFreePorts());
        new ProviderMirror(root.resolve("mirror")).install();
        Path config = PrivateFiles.folder(root.resolve("config"), "rwx------");
        try (InputStream example = requireNonNull(DemoScratch.class.getResourceAsStream("demo/main.tf"))) {
            Files.copy(example, config.resolve("main.tf"));
        }
        Files.createFile(root.resolve("terraformrc"));
        return new Connection(Target.local(List.of(data)));
    }

    /** Runs Terraform and returns its output. */
    @CanIgnoreReturnValue
    String terraform(String... arguments) throws IOException, InterruptedException {
        Process process = spawn(arguments);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new CommandFailure(terraform.getFileName() + " " + arguments[0] + " failed:\n" + output);
        }
        return output;
    }

    private synchronized Process spawn(String... arguments) throws IOException {
        refuseIfClosed();
        List<String> command = new ArrayList<>(List.of(
                terraform.toString(), "-chdir=" + root.resolve("config"), arguments[0], "-no-color", "-input=false"));
        command.addAll(Arrays.asList(arguments).subList(1, arguments.length));
        ProcessBuilder process = new ProcessBuilder(command).redirectErrorStream(true);
        Map<String, String> environment = process.environment();
        environment.keySet().removeIf(name -> name.startsWith("TF_") || name.startsWith("DROVER_"));
        environment.putAll(Map.of(
                "CHECKPOINT_DISABLE", "1",
                "TF_CLI_CONFIG_FILE", root.resolve("terraformrc").toString(),
                "TF_VAR_jwebserver",
                        Path.of(System.getProperty("java.home"), "bin", "jwebserver")
                                .toString(),
                "XDG_RUNTIME_DIR", root.toString(),
                "DROVER_ENDPOINT", data.runningServer().orElseThrow().endpoint(),
                "DROVER_TOKEN", data.token()));
        return process.start();
    }

    private void refuseIfClosed() {
        if (closed) {
            throw new CommandFailure("The demo was interrupted.");
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (server != null) {
                server.close();
            }
            Shutdown.stopAll(data.instances(), StopCommand.INSTANCE_GRACE);
            // Terraform, the shims and the detached plugin host all name this folder in their arguments.
            for (List<ProcessHandle> left = processes(); !left.isEmpty(); left = processes()) {
                left.forEach(ProcessHandle::destroyForcibly);
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
            MoreFiles.deleteRecursively(root);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses().filter(this::isOurs).toList();
    }

    private boolean isOurs(ProcessHandle process) {
        String line = process.info().commandLine().orElse("");
        return line.contains(root.resolve("mirror") + "/" + ProviderMirror.SOURCE)
                || line.contains("-chdir=" + root.resolve("config"));
    }
}
