package dev.drover.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import dev.drover.client.ClientException;
import dev.drover.control.ports.StoreException;
import dev.drover.resources.BadInput;
import dev.drover.resources.Refusal;
import dev.drover.resources.Spans;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code drover} command. */
@Command(
        name = "drover",
        description = "Managed instance groups that you host yourself.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Drover.class)
public final class Drover implements CommandLine.IVersionProvider {
    public static void main(String[] args) {
        int status = execute(args);
        Terminal.get().out().flush();
        // Halting skips the wait for Netty's native threads. A command's own clean-up has run by now.
        Runtime.getRuntime().halt(status);
    }

    static int execute(String... args) {
        CommandLine command = Commands.forArguments(List.of(args));
        command.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(Terminal.get().out(), true, UTF_8))
                .setErr(new PrintWriter(Terminal.get().err(), true, UTF_8))
                .registerConverter(Path.class, Terminal::path)
                .registerConverter(Instant.class, Drover::instant)
                .registerConverter(
                        Duration.class,
                        text -> Spans.parse(text)
                                .orElseThrow(() ->
                                        new CommandLine.TypeConversionException("'" + text + "'. " + Spans.REMEDY)))
                .setParameterExceptionHandler(Drover::badUsage)
                .setExecutionExceptionHandler(Drover::failed);
        return command.execute(args);
    }

    static String version() {
        return requireNonNull(Drover.class.getPackage().getImplementationVersion(), "Run Drover from its jar");
    }

    @Override
    public String[] getVersion() {
        return new String[] {"drover " + version()};
    }

    private static Instant instant(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException _) {
            throw new CommandLine.TypeConversionException("'" + text
                    + "'. Write a time with its offset, such as 2027-03-15T07:00:00-04:00 or 2027-03-15T11:00:00Z.");
        }
    }

    private static int badUsage(CommandLine.ParameterException problem, String[] args) {
        CommandLine command = problem.getCommandLine();
        if (command.getSubcommands().isEmpty() || problem instanceof CommandLine.UnmatchedArgumentException) {
            String guess = problem instanceof CommandLine.UnmatchedArgumentException unmatched
                            && !unmatched.getSuggestions().isEmpty()
                    ? ". Did you mean '" + unmatched.getSuggestions().getFirst() + "'?"
                    : "";
            report(
                    command,
                    problem.getMessage() + guess + "\nSee `"
                            + command.getCommandSpec().qualifiedName() + " --help`.");
        } else {
            command.usage(Terminal.get().err());
        }
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Exception failure, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        switch (failure) {
            case ClientException _, StoreException _, BadInput _, Refusal _, CommandFailure _ ->
                report(command, String.valueOf(failure.getMessage()));
            case IOException _, UncheckedIOException _ ->
                report(command, Throwables.getRootCause(failure).toString());
            default -> throw failure;
        }
        return switch (failure) {
            case CommandFailure known -> known.exitStatus;
            case Refusal refusal when refusal.code() == Refusal.Code.NOT_FOUND -> CommandFailure.NOT_FOUND;
            default -> CommandFailure.FAILED;
        };
    }

    private static void report(CommandLine command, String message) {
        Terminal.get()
                .err()
                .println("drover: " + message.lines().map(Output::printable).collect(joining("\n")));
        if (command.getCommand() instanceof EnvCommand) {
            // So that `eval "$(drover env)"` fails too.
            Terminal.get().out().println("false");
        }
    }
}
