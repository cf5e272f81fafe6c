package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.drover.client.DataDir;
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
import java.util.Optional;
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
            description = "Another provider or a provisioner, which will act for real.")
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
        ServerInfo emulator = remote.askEmulator(server -> {
            environment.put("DROVER_ENDPOINT", server.target().endpoint());
            environment.put("DROVER_TOKEN", server.target().token());
            return server.info();
        });
        Remote.requireEmulator(emulator);
        environment.put("DROVER_URL", emulator.getUrl());
        // A rehearsal's state describes one emulator's store.
        Path home = PrivateFiles.folder(
                DataDir.standard(environment, true)
                        .root()
                        .resolveSibling("rehearsals")
                        .resolve(emulator.getStoreId() + "-"
                                + Hashing.farmHashFingerprint64().hashString(original.toString(), UTF_8)),
                "rwx------");
        GoogleSettings google = new GoogleSettings(
                emulator.getUrl(), requireNonNull(environment.get("DROVER_TOKEN")), home.resolve("gcloud"));
        Optional<Path> terraform = command.getFirst().matches("(.*/)?(terraform|tofu)")
                ? Programs.find(command.getFirst())
                : Programs.terraform();
        Process process = new Rehearsal(original, home, environment)
                .prepare(command, allowed, terraform, google)
                .start();
        // Ctrl-C reaches the command too, which needs time to save its state.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> process.onExit().join()));
        return process.waitFor();
    }
}
