package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import dev.drover.cli.Output.Column;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.Paths;
import dev.drover.v1.Pool;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "zones", description = "Zones.", footer = "%nExample: drover zones set us-central1-a --down")
final class ZonesCommand {
    private static final List<Column<Zone>> COLUMNS = List.of(
            new Column<>("NAME", Zone::getName),
            new Column<>("REGION", Zone::getRegion),
            new Column<>("DRIVER", Zone::getDriver),
            new Column<>(
                    "STATUS",
                    zone -> zone.getDown() ? "DOWN" : zone.getProblem().isEmpty() ? "UP" : "UNREACHABLE"),
            new Column<>("USED", Zone::getUsed),
            new Column<>(
                    "CAPACITY",
                    zone -> Room.capacity(zone).stream()
                            .mapToObj(Integer::toString)
                            .findFirst()
                            .orElse("no limit")),
            new Column<>(
                    "POOLS",
                    zone -> zone.getPoolsList().stream().map(Pool::getName).collect(joining(" "))),
            new Column<>(
                    "PROBLEM",
                    zone -> zone.getProblem()
                            + (zone.getUnknownInstancesCount() == 0
                                    ? ""
                                    : " Unknown to the store: "
                                            + zone.getUnknownInstancesList().stream()
                                                    .map(Paths::name)
                                                    .collect(joining(", ")))));

    @Command(name = "list", description = "Lists the zones.")
    void list(@Mixin Remote remote, @Mixin Output output) {
        remote.call(server ->
                output.list(server.resources(Zone.getDefaultInstance()).list("", ""), COLUMNS));
    }

    @Command(
            name = "set",
            description = "Fills or fails an emulator's zone, and returns once the effects are reconciled.")
    void set(
            @Parameters(paramLabel = "ZONE") String zone,
            @Option(
                            names = "--capacity",
                            paramLabel = "N",
                            description = "The most instances. Only spot ones are removed.")
                    @Nullable
                    Integer capacity,
            @Option(
                            names = "--spot-capacity",
                            paramLabel = "N",
                            description = "The most spot instances; the rest are preempted.")
                    @Nullable
                    Integer spotCapacity,
            @Option(names = "--down", description = "Its instances stop, and none can start.") boolean down,
            @Option(names = "--up", description = "Ends a failure.") boolean up,
            @Mixin Remote remote,
            @Mixin Output output) {
        if ((down && up) || (!down && !up && capacity == null && spotCapacity == null)) {
            throw new CommandFailure("Give --capacity, --spot-capacity, or one of --down and --up.");
        }
        SetZoneRequest.Builder request = SetZoneRequest.newBuilder().setZone(zone);
        Optional.ofNullable(capacity).ifPresent(request::setCapacity);
        Optional.ofNullable(spotCapacity).ifPresent(request::setSpotCapacity);
        if (down || up) {
            request.setDown(down);
        }
        remote.callEmulator(server -> {
            Zone changed = server.emulator().setZone(request.build());
            output.result(changed, Output.table(List.of(changed), COLUMNS));
        });
    }
}
