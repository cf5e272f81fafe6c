package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.drover.client.DataDir;
import dev.drover.control.Token;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "env", description = "Prints a local server's settings, for: eval \"$(drover env)\"")
final class EnvCommand implements Runnable {
    @Mixin
    private final LocalServer local = new LocalServer();

    @Mixin
    private final Output output = new Output();

    @Override
    public void run() {
        DataDir dir = local.find();
        DataDir.Notice server = dir.runningServer()
                .orElseThrow(() -> new CommandFailure("No server is running in " + dir.root()
                        + ". Start one with `drover server`, or give its --data-dir."));
        Map<String, String> settings = ImmutableMap.of(
                "DROVER_ENDPOINT",
                server.endpoint(),
                "DROVER_URL",
                server.url(),
                "DROVER_TOKEN",
                dir.token(),
                "DROVER_READ_TOKEN",
                new Token(dir.token()).forReading());
        output.result(
                settings,
                settings.entrySet().stream()
                        .map(setting -> "export " + setting.getKey() + "=" + Shell.quote(setting.getValue()))
                        .collect(joining("\n")));
    }
}
