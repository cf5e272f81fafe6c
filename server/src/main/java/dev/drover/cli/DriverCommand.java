package dev.drover.cli;

import com.google.protobuf.util.JsonFormat;
import dev.drover.cli.Output.Column;
import dev.drover.client.Connection;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.DriverContext;
import dev.drover.driver.v1.DriverOrder;
import dev.drover.drivers.Contract;
import dev.drover.drivers.Reconnecting;
import dev.drover.drivers.remote.RemoteLink;
import dev.drover.resources.Paths;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.RemoteSettings;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "driver",
        description = "Drivers of one's own.",
        footer = "%nExample: drover driver check worker-1:8472 --token-file token --ca-file ca.pem")
final class DriverCommand {
    private static final String STORE = "contract";

    private record Verdict(String clause, boolean passed, String detail) {}

    @Command(
            name = "check",
            description = "Tries a remote driver against the contract, with a few instances that it deletes again.")
    int check(
            @Parameters(paramLabel = "HOST:PORT") String endpoint,
            @Option(
                            names = "--token-file",
                            paramLabel = "FILE",
                            required = true,
                            description = "Holds the driver's token.")
                    Path tokenFile,
            @Option(names = "--ca-file", paramLabel = "FILE", description = "What signed its certificate.") @Nullable
                    Path caFile,
            @Option(
                            names = "--zone",
                            paramLabel = "ZONE",
                            defaultValue = "contract",
                            description = "One that no server uses: `contract` by default.")
                    String zoneName,
            @Option(
                            names = "--properties",
                            paramLabel = "JSON",
                            defaultValue = "{\"command\": [\"sleep\", \"600\"]}",
                            description = "An instance that keeps running, as InstanceProperties: ${DEFAULT-VALUE}")
                    String json,
            @Option(
                            names = "--timeout",
                            paramLabel = "SPAN",
                            defaultValue = "30s",
                            description = "For each answer: 30s by default.")
                    Duration patience,
            @Mixin Output output)
            throws IOException, InterruptedException {
        InstanceProperties.Builder properties = InstanceProperties.newBuilder();
        JsonFormat.parser().merge(json, properties);
        Zone zone = Zone.newBuilder()
                .setName(zoneName)
                .setRegion(Paths.regionOf(zoneName))
                .setDriver(Zone.Driver.REMOTE)
                .setRemote(RemoteSettings.newBuilder()
                        .setEndpoint(endpoint)
                        .setTokenFile(tokenFile.toString())
                        .setCaFile(Objects.toString(caFile, "")))
                .build();
        List<Verdict> verdicts = new ArrayList<>();
        for (Map.Entry<String, Contract.Clause> clause : Contract.CLAUSES.entrySet()) {
            try (Contract contract = new Contract(DriverCommand::connect, zone, properties.build(), patience)) {
                clause.getValue().check(contract);
            } catch (Contract.Breach e) {
                verdicts.add(new Verdict(clause.getKey(), false, String.valueOf(e.getMessage())));
                continue;
            }
            verdicts.add(new Verdict(clause.getKey(), true, ""));
        }
        try (Connection driver = new Connection(RemoteLink.target(zone))) {
            RemoteLink.release(
                    driver,
                    DriverOrder.Attach.newBuilder()
                            .setZone(zone)
                            .setStoreId(STORE)
                            .build());
        }
        output.records(
                verdicts,
                List.of(
                        new Column<>("RESULT", verdict -> verdict.passed() ? "pass" : "FAIL"),
                        new Column<>("CLAUSE", Verdict::clause),
                        new Column<>("DETAIL", Verdict::detail)));
        return verdicts.stream().allMatch(Verdict::passed) ? 0 : 1;
    }

    private static Driver connect(DriverContext context) {
        Authority authority = new Authority(STORE, System.currentTimeMillis(), () -> true, _ -> "");
        return new Reconnecting(
                context, zone -> new RemoteLink(zone, RemoteLink.target(zone), context, authority, _ -> Map.of()));
    }
}
