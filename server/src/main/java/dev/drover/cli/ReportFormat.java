package dev.drover.cli;

import java.util.List;
import picocli.CommandLine.Option;

/** {@code --format}, for the commands whose result can go into a pull request. */
final class ReportFormat {
    enum Format {
        TEXT,
        JSON,
        MARKDOWN
    }

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text (the default), json, or markdown for a pull request's comment.")
    private Format format = Format.TEXT;

    boolean isMarkdown() {
        return format == Format.MARKDOWN;
    }

    Output output() {
        return new Output(format == Format.JSON ? Output.Format.JSON : Output.Format.TEXT);
    }

    /** It ends with an empty line, so that reports can be joined. */
    static void printMarkdown(List<String> paragraphs) {
        Terminal.get().out().println(String.join("\n\n", paragraphs) + "\n");
    }
}
