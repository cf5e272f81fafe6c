package dev.drover.cli;

import static java.util.Comparator.comparing;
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
                "Checks the groups and autoscalers of a configuration, and shows their coming windows. It needs no server, and exits 1 on an error.",
        footer = {"%nExample:", "  drover lint infra/prod -var-file=prod.tfvars"})
final class LintCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CONFIG", description = PlanOptions.FILE)
    private Path file = Path.of("");

    @Option(names = "--now", paramLabel = "INSTANT", description = "The time to look ahead from.")
    private Instant now = Instant.now();

    @Mixin
    private final PlanOptions plans = new PlanOptions();

    @Mixin
    private final ReportFormat format = new ReportFormat();

    @Override
    public Integer call() throws IOException, InterruptedException {
        PlanFile plan = plans.read(file);
        Linter linter = new Linter(plan, now);
        long errors = linter.findings.stream().filter(Linter.Finding::isError).count();
        String totals = "Resources checked: %d. Errors: %d. Warnings: %d."
                .formatted(plan.resources().size(), errors, linter.findings.size() - errors);
        if (format.isMarkdown()) {
            ReportFormat.printMarkdown(markdown(linter, totals));
        } else {
            format.output()
                    .result(
                            ImmutableMap.of("findings", linter.findings, "windows", linter.windows),
                            text(linter, totals));
        }
        return errors == 0 ? 0 : 1;
    }

    private static List<String> markdown(Linter linter, String totals) {
        List<String> parts = new ArrayList<>(List.of("### Drover lint", totals));
        if (!linter.findings.isEmpty()) {
            parts.add(Markdown.table(
                    linter.findings.stream()
                            .sorted(comparing(finding -> !finding.isError()))
                            .toList(),
                    List.of(
                            new Column<>("Severity", Linter.Finding::severity),
                            new Column<>("Resource", Linter.Finding::address),
                            new Column<>("Finding", finding -> finding.summary() + ". " + finding.detail()))));
        }
        if (!linter.windows.isEmpty()) {
            parts.add(Markdown.details(
                    "The schedules' coming windows",
                    Markdown.table(
                            linter.windows,
                            List.of(
                                    new Column<>("Autoscaler", Linter.Window::address),
                                    new Column<>("Schedule", Linter.Window::schedule),
                                    new Column<>("Start", Linter.Window::start),
                                    new Column<>("End", Linter.Window::end),
                                    new Column<>("Clock change", Linter.Window::clockChange)))));
        }
        return parts;
    }

    private static String text(Linter linter, String totals) {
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
        parts.add(totals);
        return String.join("\n\n", parts);
    }
}
