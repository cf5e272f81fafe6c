package dev.drover.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import dev.drover.rehearse.standin.Scene;
import dev.drover.rehearse.standin.StandIns;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Has Terraform work out a configuration's groups. It applies them in a copy in which everything is a stand-in, so the
 * state has every value and link, and no server or credential is needed.
 */
public final class Evaluation {
    /** Nothing can listen on port 0. */
    private static final String NO_NETWORK = "http://127.0.0.1:0";

    private final WorkingCopy copy;
    private final Map<String, String> inherited;
    private final Path terraform;

    /** @param home a private folder, which keeps the copy's providers and modules for the next time */
    public Evaluation(Path original, Path home, Map<String, String> inherited, Path terraform) {
        this.inherited = inherited;
        this.terraform = terraform;
        copy = new WorkingCopy(original, home, inherited, Allowed.NONE);
    }

    /**
     * Returns the output of {@code terraform show -json}.
     *
     * @param variables Terraform's {@code -var} and {@code -var-file} options
     */
    public String show(List<String> variables) throws IOException, InterruptedException {
        copy.refuseEscapes(List.of());
        try (FileChannel _ = copy.lock()) {
            ModuleTree modules = copy.refresh(Optional.of(terraform));
            if (modules.targets.isEmpty()) {
                throw new BadInput(
                        copy.original + " has no group, template or autoscaler. Give the root module that has them.");
            }
            Optional<String> failure = copy.initialize(terraform, modules);
            if (failure.isPresent()) {
                throw new BadInput("The providers of " + copy.original
                        + " could not be installed. Run `terraform init -backend=false` there first.\n"
                        + failure.get());
            }
            Map<String, String> environment = GoogleSettings.behind(NO_NETWORK, inherited);
            environment.replaceAll((name, value) -> name.startsWith("TF_") ? copy.intoCopy(value) : value);
            Scene scene = new Scene(
                    Optional.empty(), GoogleSettings.defaults(inherited), modules.types, modules.lookups.keys);
            try (StandIns standIns = copy.standIn(modules, scene, environment)) {
                Runtime.getRuntime().addShutdownHook(new Thread(standIns::close));
                deleteState();
                // The rest cannot change a group, and might fail on a made-up value.
                var _ = run(
                        Stream.of(
                                        List.of(
                                                "apply",
                                                "-auto-approve",
                                                "-input=false",
                                                "-no-color",
                                                "-compact-warnings"),
                                        modules.targets.stream()
                                                .map(target -> "-target=" + target)
                                                .toList(),
                                        variables)
                                .flatMap(List::stream)
                                .toList(),
                        environment);
                Set<String> madeUp =
                        Sets.filter(Sets.union(scene.used(), modules.replaced), type -> type.startsWith("data."));
                if (!madeUp.isEmpty()) {
                    System.err.println("drover: " + copy.original + ": the values of these are made up: "
                            + String.join(", ", madeUp));
                }
                return run(List.of("show", "-json"), environment);
            } finally {
                deleteState();
            }
        }
    }

    /** It holds the variables' secrets, and would hide a change from the next evaluation. */
    private void deleteState() throws IOException {
        for (Path file : MoreFiles.listFiles(copy.root)) {
            if (file.getFileName().toString().startsWith("terraform.tfstate")) {
                MoreFiles.deleteRecursively(file);
            }
        }
    }

    private String run(List<String> arguments, Map<String, String> environment)
            throws IOException, InterruptedException {
        Process process = copy.inCopy(
                        Stream.concat(Stream.of(terraform.toString()), arguments.stream())
                                .toList(),
                        environment)
                .start();
        process.getOutputStream().close();
        CompletableFuture<String> errors = CompletableFuture.supplyAsync(
                () -> process.errorReader(UTF_8).lines().collect(joining("\n")), Thread::startVirtualThread);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new BadInput(terraform.getFileName() + " could not evaluate " + copy.original + ":\n"
                    + errors.join().strip() + "\n\n" + Rehearsal.IF_MADE_UP);
        }
        return output;
    }
}
