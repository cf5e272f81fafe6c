package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.drover.client.DataDir;
import dev.drover.control.access.Owner;
import dev.drover.rehearse.GoogleSettings;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "env", description = "Prints a local server's settings, for: eval \"$(drover env)\"")
final class EnvCommand implements Callable<Integer> {
    private static final String WARNING =
            "\n# For a configuration that has real state use `drover rehearse`: a plain apply would rewrite that state.";

    @Option(
            names = "--project",
            paramLabel = "PROJECT",
            description = "For gcloud and the Google provider: by default DROVER_PROJECT, or `default`.")
    private String project = Terminal.get().environment().getOrDefault("DROVER_PROJECT", Paths.DEFAULT_PROJECT);

    @Mixin
    private final LocalServer local = new LocalServer();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException {
        DataDir dir = local.find();
        DataDir.Notice server = dir.runningServer()
                .orElseThrow(() -> new CommandFailure("No server is running in " + dir.root()
                        + ". Start one with `drover server`, or give its --data-dir."));
        Map<String, String> settings = new LinkedHashMap<>(ImmutableMap.of(
                "DROVER_ENDPOINT",
                server.endpoint(),
                "DROVER_URL",
                server.url(),
                "DROVER_TOKEN",
                dir.token(),
                "DROVER_READ_TOKEN",
                Owner.readToken(dir.token())));
        if (!server.caFile().isEmpty()) {
            settings.put("DROVER_CA_FILE", server.caFile());
        }
        if (!project.equals(Paths.DEFAULT_PROJECT)) {
            settings.put("DROVER_PROJECT", project);
        }
        if (server.emulated()) {
            Path gcloud = PrivateFiles.folder(dir.root().resolve("gcloud"), "rwx------");
            settings.putAll(new GoogleSettings(server.url(), dir.token(), gcloud).forShell(project));
        }
        output.result(
                settings,
                settings.entrySet().stream()
                        .map(setting -> "export " + setting.getKey() + "=" + Shell.quote(setting.getValue()))
                        .collect(joining("\n", "", server.emulated() ? WARNING : "")));
        return 0;
    }
}
