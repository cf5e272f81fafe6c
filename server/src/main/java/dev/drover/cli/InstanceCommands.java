package dev.drover.cli;

import dev.drover.resources.Explanations;
import dev.drover.v1.ActRequest;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The {@code groups} commands that act on particular instances. They differ only in their verb. */
@Command
final class InstanceCommands implements Runnable {
    private static final Map<ActRequest.Verb, String> DESCRIPTIONS = new EnumMap<>(Map.ofEntries(
            Map.entry(ActRequest.Verb.CREATE, "Adds instances with these names."),
            Map.entry(ActRequest.Verb.DELETE, "Deletes instances, and lowers the target size to match."),
            Map.entry(ActRequest.Verb.ABANDON, "Takes instances out of the group, and leaves them running."),
            Map.entry(ActRequest.Verb.RECREATE, "Recreates instances under their names, with the current version."),
            Map.entry(
                    ActRequest.Verb.APPLY_UPDATES,
                    "Brings instances to the current version, as gently as the change allows."),
            Map.entry(ActRequest.Verb.STOP, "Moves running instances to the stopped pool."),
            Map.entry(ActRequest.Verb.SUSPEND, "Moves running instances to the suspended pool."),
            Map.entry(ActRequest.Verb.START, "Starts stopped instances, and resumes suspended ones."),
            Map.entry(ActRequest.Verb.BUSY, "Marks instances as busy, as they can themselves."),
            Map.entry(ActRequest.Verb.IDLE, "Marks instances as idle, which ends their drain."),
            Map.entry(ActRequest.Verb.RETIRE, "Drains instances, and replaces them if the group still needs them.")));

    private final ActRequest.Verb verb;

    @Parameters(index = "0", paramLabel = "GROUP")
    private String group = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "INSTANCE")
    private List<String> instances = new ArrayList<>();

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    private InstanceCommands(ActRequest.Verb verb) {
        this.verb = verb;
    }

    /** @param typed the verb that was given; unless it may be one of these, none is added */
    static void addTo(CommandLine groups, String typed) {
        if (groups.getSubcommands().containsKey(typed)) {
            return;
        }
        DESCRIPTIONS.forEach((verb, description) -> {
            CommandLine command = new CommandLine(new InstanceCommands(verb));
            command.getCommandSpec().usageMessage().description(description);
            groups.addSubcommand(
                    (verb == ActRequest.Verb.APPLY_UPDATES ? "update" : Explanations.words(verb)) + "-instances",
                    command);
        });
    }

    @Override
    public void run() {
        remote.call(server -> output.result(
                server.instances()
                        .act(ActRequest.newBuilder()
                                .setPath(remote.groupPath(server, group))
                                .setVerb(verb)
                                .addAllInstances(instances)
                                .build()),
                "Planned. `drover groups instances " + group + "` shows the progress."));
    }
}
