package dev.drover.cli;

import dev.drover.plan.PlanFile;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** {@code --link}, for the commands that read the output of {@code terraform show -json}. */
final class PlanOptions {
    static final String FILE = "The output of `terraform show -json`, for a plan or a state.";

    @Option(
            names = "--link",
            paramLabel = "AUTOSCALER=GROUP",
            description =
                    "Settles a link that the plan does not show, by addresses or names. GROUP=TEMPLATE,… and BACKEND_SERVICE=GROUP,… work too.")
    private Map<String, String> links = new LinkedHashMap<>();

    PlanFile read(Path file) throws IOException {
        return readAll(List.of(file)).getFirst();
    }

    List<PlanFile> readAll(List<Path> files) throws IOException {
        List<PlanFile> plans = new ArrayList<>();
        for (Path file : files) {
            plans.add(new PlanFile(file, links));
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
}
