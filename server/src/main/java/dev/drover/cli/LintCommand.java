package dev.drover.cli;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableMap;
import dev.drover.cli.Output.Column;
import dev.drover.plan.PlanFile;
import dev.drover.simulate.Linter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "lint",
        description =
                "Checks the groups and autoscalers of a plan, and shows their coming windows. It needs no server, and exits 1 on an error.",
        footer = {
            "%nExample:",
            "  terraform plan -out=plan && terraform show -json plan > plan.json",
            "  drover lint plan.json"
        })
final class LintCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PLAN_JSON", description = PlanOptions.FILE)
    private Path file = Path.of("");

    @Option(names = "--now", paramLabel = "INSTANT", description = "The time to look ahead from.")
    private Instant now = Instant.now();

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException {
        PlanFile plan = plans.read(file);
        Linter linter = new Linter(plan, now);
        List<String> parts = new ArrayList<>();
        linter.findings.forEach(finding ->
                parts.add(Output.printable(finding.severity() + ": " + finding.address() + ": " + finding.summary())
                        + "\n  " + Output.printable(finding.detail())));
        linter.windows.stream()
                .collect(groupingBy(Linter.Window::address, LinkedHashMap::new, Collectors.toList()))
                .forEach((address, windows) -> parts.add(Output.printable(address) + "\n"
                        + Output.table(
                                windows,
                                List.of(
                                        new Column<>("SCHEDULE", Linter.Window::schedule),
                                        new Column<>("START", Linter.Window::start),
                                        new Column<>("END", Linter.Window::end),
                                        new Column<>(
                                                "",
                                                window -> window.clockChange().isEmpty()
                                                        ? ""
                                                        : "* " + window.clockChange())))));
        long errors = linter.findings.stream().filter(Linter.Finding::isError).count();
        parts.add("Resources checked: %d. Errors: %d. Warnings: %d."
                .formatted(plan.resources().size(), errors, linter.findings.size() - errors));
        output.result(
                ImmutableMap.of("findings", linter.findings, "windows", linter.windows), String.join("\n\n", parts));
        return errors == 0 ? 0 : 1;
    }
}
