package dev.drover.cli;

import com.google.protobuf.Empty;
import dev.drover.cli.Output.Column;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.TaskFault;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "faults",
        description = "Lists what has failed in the background of the servers and their drivers, newest first.",
        footer = "%nExample: drover faults")
final class FaultsCommand implements Runnable {
    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public void run() {
        remote.call(server -> output.list(
                ServersGrpc.newBlockingStub(server.channel())
                        .listFaults(Empty.getDefaultInstance())
                        .getItemsList(),
                List.of(
                        new Column<>("LAST", TaskFault::getTimestamp),
                        new Column<>("COUNT", TaskFault::getCount),
                        new Column<>("TASK", TaskFault::getTask),
                        new Column<>("SUBJECT", TaskFault::getSubject),
                        new Column<>("MESSAGE", TaskFault::getMessage))));
    }
}
