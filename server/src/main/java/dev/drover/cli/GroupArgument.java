package dev.drover.cli;

import dev.drover.client.Connection;
import dev.drover.resources.ScheduleEdits;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.Explanation;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The group that a command is about, and its server. */
final class GroupArgument {
    @Parameters(index = "0", paramLabel = "GROUP", description = "A name, LOCATION/NAME or a path.")
    private String group = "";

    @Mixin
    private final Remote remote = new Remote();

    /** Gives the work the group's path. */
    void call(BiConsumer<Connection, String> work) {
        remote.call(server -> work.accept(server, remote.groupPath(server, group)));
    }

    void explain(BiConsumer<Connection, Explanation> work) {
        call((server, path) -> work.accept(server, server.explainGroup(path)));
    }

    static Autoscaler autoscaler(Explanation explanation) {
        if (!explanation.hasAutoscaler()) {
            throw new CommandFailure(
                    CommandFailure.NOT_FOUND,
                    "The group '" + explanation.getGroup().getName()
                            + "' has no autoscaler. Give it one in Terraform, or in `drover console`.");
        }
        return explanation.getAutoscaler();
    }

    /** An edit that another has overtaken is refused. */
    void editAutoscaler(UnaryOperator<Autoscaler> edit, Consumer<Autoscaler> show) {
        explain((server, explanation) -> show.accept(server.resources(Autoscaler.getDefaultInstance())
                .update(edit.apply(autoscaler(explanation)), ScheduleEdits.POLICY)));
    }
}
