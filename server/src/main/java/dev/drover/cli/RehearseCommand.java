package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.drover.client.Connection;
import dev.drover.client.DataDir;
import dev.drover.client.Target;
import dev.drover.rehearse.Allowed;
import dev.drover.rehearse.GoogleSettings;
import dev.drover.rehearse.Rehearsal;
import dev.drover.v1.ServerInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rehearse",
        description =
                "Runs a command in a scratch copy of a Google configuration, against the emulator. The original and its state are not touched.",
        footer = {"%nExample:", "  drover rehearse infra/prod -- terraform apply"})
final class RehearseCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "DIR", description = "The root module.")
    private Path folder = Path.of("");

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "After --.")
    private List<String> command = new ArrayList<>();

    @Option(
            names = "--allow",
            split = ",",
            paramLabel = "NAME",
            description = "A provider or a provisioner that acts for real, in place of its stand-in.")
    private Set<String> allowed = new HashSet<>();

    @Mixin
    private final Remote remote = new Remote();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!Files.isDirectory(folder)) {
            throw new CommandFailure(folder + " is not a folder. Give the one in which you run Terraform.");
        }
        Path original = folder.toRealPath();
        Map<String, String> environment = new HashMap<>(Terminal.get().environment());

        remote.chosenProject().ifPresent(project -> environment.put("GOOGLE_PROJECT", project));
        Target target = remote.askEmulator(server -> {
            Remote.requireEmulator(server.info());
            return server.target();
        });
        try (Connection server = new Connection(target)) {
            ServerInfo emulator = server.info();
            environment.putAll(Map.of(
                    "DROVER_ENDPOINT",
                    target.endpoint(),
                    "DROVER_TOKEN",
                    target.token(),
                    "DROVER_URL",
                    emulator.getUrl()));
            // A rehearsal's state describes one emulator's store.
            Path home = home(emulator.getStoreId(), original);
            return new Rehearsal(original, home, environment, new Allowed(allowed))
                    .run(
                            command,
                            Rehearsal.isTerraform(command.getFirst())
                                    ? Programs.find(command.getFirst())
                                    : Programs.terraform(),
                            new GoogleSettings(emulator.getUrl(), target.token(), home.resolve("gcloud")),
                            new RunningEmulator(server));
        }
    }

    /** The private folder that holds one of a configuration's copies. */
    static Path home(String use, Path original) throws IOException {
        return PrivateFiles.folder(
                DataDir.standard(Terminal.get().environment(), true)
                        .root()
                        .resolveSibling("rehearsals")
                        .resolve(use + "-" + Hashing.farmHashFingerprint64().hashString(original.toString(), UTF_8)),
                "rwx------");
    }
}
