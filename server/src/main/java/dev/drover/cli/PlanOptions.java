package dev.drover.cli;

import dev.drover.plan.PlanFile;
import dev.drover.rehearse.Evaluation;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options of the commands that read a configuration's folder, or the output of {@code terraform show -json}. */
final class PlanOptions {
    static final String FILE = "A root module's folder, or the output of `terraform show -json` for a plan or a state.";

    @Option(
            names = {"-var", "--var"},
            paramLabel = "NAME=VALUE",
            description = "For a folder, as Terraform takes it.")
    void variable(List<String> given) {
        note(given, "-var=");
    }

    @Option(
            names = {"-var-file", "--var-file"},
            paramLabel = "FILE",
            description = "The same. It is looked for in the folder, and then here.")
    void variableFile(List<String> given) {
        note(given, VARIABLE_FILE);
    }

    @Option(
            names = "--link",
            paramLabel = "AUTOSCALER=GROUP",
            description =
                    "Settles a link that JSON does not show, by addresses or names. GROUP=TEMPLATE,… and BACKEND_SERVICE=GROUP,… work too.")
    private Map<String, String> links = new LinkedHashMap<>();

    private static final String VARIABLE_FILE = "-var-file=";

    /** In the order given, since for Terraform the last value wins. */
    private final List<String> variables = new ArrayList<>();

    /** picocli calls a setter after each use of its option, with all the values so far. */
    private void note(List<String> given, String option) {
        if (!given.isEmpty()) {
            variables.add(option + given.getLast());
        }
    }

    PlanFile read(Path file) throws IOException, InterruptedException {
        return readAll(List.of(file)).getFirst();
    }

    List<PlanFile> readAll(List<Path> files) throws IOException, InterruptedException {
        if (!variables.isEmpty() && files.stream().allMatch(Files::isRegularFile)) {
            throw new BadInput(
                    "-var and -var-file cannot change a plan that is already made. Give the configuration's folder.");
        }
        List<PlanFile> plans = new ArrayList<>();
        for (Path file : files) {
            plans.add(
                    Files.isDirectory(file)
                            ? PlanFile.ofFolder(
                                    file,
                                    evaluate(file.toRealPath(), files.getLast().toRealPath()),
                                    links)
                            : PlanFile.read(file, links));
        }
        links.forEach((from, to) -> {
            if (plans.stream().noneMatch(plan -> plan.usedLinks().contains(from))) {
                throw new BadInput(
                        "Invalid --link '" + from + "=" + to
                                + "'. Give an autoscaler and a group, a group and its templates, or a backend service and its groups, each by its address or by a name that only it has.");
            }
        });
        return plans;
    }

    private String evaluate(Path folder, Path last) throws IOException, InterruptedException {
        Path terraform = Programs.terraform()
                .orElseThrow(
                        () -> new CommandFailure(
                                "Reading a folder needs Terraform or OpenTofu. Put `terraform` or `tofu` on PATH, or give the output of `terraform show -json`."));
        return new Evaluation(
                        folder,
                        RehearseCommand.home("read-by-" + terraform.getFileName(), folder),
                        Terminal.get().environment(),
                        terraform)
                .show(variables.stream()
                        .map(option -> option.startsWith(VARIABLE_FILE)
                                ? VARIABLE_FILE + find(folder, last, option.substring(VARIABLE_FILE.length()))
                                : option)
                        .toList());
    }

    /**
     * Each of two checkouts gets its own file, even if the path that was given leads into the last one.
     */
    private static Path find(Path folder, Path last, String file) {
        Path here = Terminal.path(file).toAbsolutePath().normalize();
        return Stream.of(
                        folder.resolve(file),
                        folder.resolve(last.relativize(here)).normalize(),
                        here)
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> new BadInput(
                        "-var-file " + file + " does not exist, in " + folder + " or here. Check its name."));
    }
}
