package dev.drover.cli;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The tree of commands. Reading one's annotations takes time, so only those that the arguments can mean are read. */
final class Commands {
    private static final Map<String, Class<?>> TOP = ImmutableMap.<String, Class<?>>builder()
            .put("demo", DemoCommand.class)
            .put("server", ServerCommand.class)
            .put("stop", StopCommand.class)
            .put("env", EnvCommand.class)
            .put("console", ConsoleCommand.class)
            .put("provider", ProviderCommand.class)
            .put("groups", GroupsCommand.class)
            .put("schedules", SchedulesCommand.class)
            .put("autoscalers", AutoscalersCommand.class)
            .put("zones", ZonesCommand.class)
            .put("reservations", ReservationsCommand.class)
            .put("metrics", MetricsCommand.class)
            .put("explain", ExplainCommand.class)
            .put("load", LoadCommand.class)
            .put("clock", ClockCommand.class)
            .put("tokens", TokensCommand.class)
            .put("audit", AuditCommand.class)
            .put("faults", FaultsCommand.class)
            .put("database", DatabaseCommand.class)
            .put("agent", AgentCommand.class)
            .put("driver", DriverCommand.class)
            .put("rehearse", RehearseCommand.class)
            .put("lint", LintCommand.class)
            .put("import", ImportCommand.class)
            .put("simulate", SimulateCommand.class)
            .put("completion", picocli.AutoComplete.GenerateCompletion.class)
            .buildOrThrow();

    private static final Map<String, Class<?>> OF_ONE_GROUP = ImmutableMap.of(
            "describe", GroupStatusCommands.Describe.class,
            "logs", GroupStatusCommands.Logs.class,
            "wait", GroupStatusCommands.Wait.class,
            "watch", GroupStatusCommands.Watch.class);

    @Command
    private static final class Noun {}

    private Commands() {}

    static CommandLine forArguments(List<String> arguments) {
        String noun = Iterables.get(arguments, 0, "");
        String verb = Iterables.get(arguments, 1, "");
        CommandLine root = new CommandLine(new Drover());
        if (noun.equals("groups") && OF_ONE_GROUP.containsKey(verb)) {
            return root.addSubcommand(noun, new CommandLine(new Noun()).addSubcommand(verb, OF_ONE_GROUP.get(verb)));
        }
        boolean needsAll = !TOP.containsKey(noun) || noun.equals("completion");
        Maps.filterKeys(TOP, name -> needsAll || name.equals(noun)).forEach((name, type) -> {
            CommandLine command = new CommandLine(type);
            if (name.equals("groups")) {
                OF_ONE_GROUP.forEach(command::addSubcommand);
                InstanceCommands.addTo(command, verb);
            }
            if (name.equals("completion")) {
                command.getCommandSpec()
                        .usageMessage()
                        .description("Prints a script for bash or zsh: source <(drover completion)");
            }
            root.addSubcommand(name, command);
        });
        return root;
    }
}
