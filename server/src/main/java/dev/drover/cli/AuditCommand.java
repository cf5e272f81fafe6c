package dev.drover.cli;

import dev.drover.cli.Output.Column;
import dev.drover.v1.AuditEntry;
import dev.drover.v1.AuditGrpc;
import dev.drover.v1.ListAuditResponse;
import dev.drover.v1.ListRequest;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        description = "Shows who changed what in a project, newest first. The project * has zones and tokens.",
        footer = "%nExample: drover audit --project '*' --limit 20")
final class AuditCommand implements Runnable {
    @Option(names = "--limit", paramLabel = "N", description = "100 by default.")
    private int limit = 100;

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public void run() {
        if (limit < 1) {
            throw new CommandFailure("Invalid --limit " + limit + ". Write 1 or more.");
        }
        List<AuditEntry> entries = new ArrayList<>();
        remote.call(server -> {
            ListRequest.Builder request = ListRequest.newBuilder().setParent(remote.projectPath());
            do {
                ListAuditResponse page = AuditGrpc.newBlockingStub(server.channel())
                        .list(request.setPageSize(limit - entries.size()).build());
                entries.addAll(page.getItemsList());
                request.setPageToken(page.getNextPageToken());
            } while (!request.getPageToken().isEmpty() && entries.size() < limit);
        });
        output.list(
                entries,
                List.of(
                        new Column<>("WHEN", AuditEntry::getTimestamp),
                        new Column<>("WHO", AuditEntry::getCaller),
                        new Column<>("CHANGE", AuditEntry::getChange),
                        new Column<>("PATH", AuditEntry::getPath),
                        new Column<>("FIELDS", entry -> String.join(" ", entry.getFieldsList())),
                        new Column<>("REQUEST", AuditEntry::getRequest)));
    }
}
