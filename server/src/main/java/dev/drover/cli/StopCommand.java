package dev.drover.cli;

import dev.drover.client.DataDir;
import dev.drover.drivers.process.Shutdown;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "stop",
        description = "Ends a local server or agent. Its instances keep running unless --instances is given.")
final class StopCommand implements Callable<Integer> {
    static final Duration INSTANCE_GRACE = Duration.ofSeconds(10);

    private static final Duration SERVER_GRACE = Duration.ofSeconds(20);

    @Mixin
    private final LocalServer local = new LocalServer();

    @Mixin
    private final Output output = new Output();

    @Option(
            names = "--instances",
            description = "Also end its processes, even if no server runs. The next server starts them again.")
    private boolean instances;

    @Override
    public Integer call() throws IOException, InterruptedException {
        DataDir dir = local.find();
        boolean isAgent =
                dir.runningServer().filter(notice -> notice.url().isEmpty()).isPresent();
        Optional<ProcessHandle> server = dir.runningServer().flatMap(notice -> ProcessHandle.of(notice.pid()));
        server.ifPresent(ProcessHandle::destroy);
        long began = System.nanoTime();
        while (server.isPresent() && dir.runningServer().isPresent()) {
            if (System.nanoTime() - began > SERVER_GRACE.toNanos()) {
                server.get().destroyForcibly();
            }
            Thread.sleep(10);
        }
        if (server.isPresent()) {
            ServerFiles.awaitRelease(dir);
        }
        int ended = 0;
        if (instances && Files.isDirectory(dir.instances())) {
            try (ServerFiles _ = new ServerFiles(dir)) {
                ended = Shutdown.stopAll(dir.instances(), INSTANCE_GRACE);
            }
        }
        output.result(
                Map.of("serverStopped", server.isPresent(), "instancesStopped", ended),
                (server.isPresent()
                                ? "Stopped the " + (isAgent ? "agent" : "server") + " in "
                                : "No server was running in ")
                        + dir.root() + "." + (instances ? " Instances stopped: " + ended + "." : ""));
        return 0;
    }
}
