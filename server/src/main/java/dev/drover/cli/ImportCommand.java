package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.drover.plan.PlanFile;
import dev.drover.resources.Kinds;
import dev.drover.simulate.Loader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description =
                "Loads the groups, templates, autoscalers and sizes of a configuration, a plan or a state into a running emulator.",
        footer = {"%nExample:", "  drover import infra/prod -var-file=prod.tfvars"})
final class ImportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CONFIG", description = PlanOptions.FILE)
    private Path file = Path.of("");

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException, InterruptedException {
        PlanFile plan = plans.read(file);
        Loader loader = remote.askEmulator(server -> {
            Remote.requireEmulator(server.info());
            return new Loader(plan, new RunningEmulator(server));
        });
        Map<String, String> loaded = Maps.transformValues(
                loader.loaded, resource -> plan.redact(Kinds.of(resource).path(resource)));
        List<Loader.Skip> skipped = new ArrayList<>(loader.skipped);
        plan.others().forEach(address -> skipped.add(new Loader.Skip(address, "Drover has no such type.", false)));
        List<String> lines = new ArrayList<>();
        loaded.forEach((address, path) -> lines.add("loaded   " + address + " as " + path));
        loader.standIns.forEach(path -> lines.add("added    " + path + ", a plain stand-in for what the file lacks"));
        skipped.forEach(skip -> lines.add("skipped  " + skip.address() + ": " + skip.reason()));
        lines.add("Loaded %d and skipped %d.".formatted(loaded.size(), skipped.size()));
        output.result(
                ImmutableMap.of("loaded", loaded, "standIns", loader.standIns, "skipped", skipped),
                lines.stream().map(Output::printable).collect(joining("\n")));
        return loader.skipped.isEmpty() ? 0 : 1;
    }
}
