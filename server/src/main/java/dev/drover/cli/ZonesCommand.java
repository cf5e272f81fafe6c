package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.drover.cli.Output.Column;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.AllowProjectRequest;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.ForgetZoneResponse;
import dev.drover.v1.GetRequest;
import dev.drover.v1.Pool;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "zones",
        description = "Zones.",
        footer = {
            "%nExamples:",
            "  drover zones drain lab-1 --wait",
            "  drover zones allow local-a local-b local-c --project shop",
            "  drover zones set us-central1-a --down"
        })
final class ZonesCommand {
    private static final List<Column<Zone>> COLUMNS = List.of(
            new Column<>("NAME", Zone::getName),
            new Column<>("REGION", Zone::getRegion),
            new Column<>("DRIVER", Zone::getDriver),
            new Column<>(
                    "STATUS",
                    zone -> zone.getState()
                            + (zone.getDraining() && zone.getState() != Zone.State.DRAINING ? ",DRAINING" : "")),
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
                                                    .collect(joining(", "))
                                            + zone.getUnknownGroupsList().stream()
                                                    .map(Paths::name)
                                                    .collect(joining(
                                                            ", ",
                                                            " (of ",
                                                            "). End them with `drover groups stop-unknown GROUP`.")))));

    /** Each once, since the zones of one machine have the same. */
    private static List<String> caveats(List<Zone> zones) {
        SetMultimap<String, String> names = LinkedHashMultimap.create();
        zones.forEach(zone -> ZoneRules.caveats(zone).forEach(caveat -> names.put(caveat, zone.getName())));
        return names.asMap().entrySet().stream()
                .map(each -> Output.printable("Note on " + String.join(", ", each.getValue()) + ": " + each.getKey()))
                .toList();
    }

    @Command(name = "list", description = "Lists the zones.")
    void list(@Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> {
            List<Zone> zones = server.resources(Zone.getDefaultInstance()).list("", "");
            output.list(zones, COLUMNS);
            caveats(zones).forEach(output::remark);
        });
    }

    private static GetRequest named(String zone) {
        return GetRequest.newBuilder().setPath(Paths.zone(Paths.name(zone))).build();
    }

    @Command(
            name = "drain",
            description = "Replaces a zone's instances in other zones, and sends new ones elsewhere until `undrain`.")
    void drain(
            @Parameters(paramLabel = "ZONE") String zone,
            @Option(
                            names = "--wait",
                            description =
                                    "Returns when all that can move has left, and exits 1 if any instance cannot.")
                    boolean wait,
            @Option(
                            names = "--timeout",
                            paramLabel = "SPAN",
                            defaultValue = "2h",
                            description = "For --wait: 2h by default.")
                    Duration timeout,
            @Mixin Remote remote,
            @Mixin Output output) {
        remote.call(server -> {
            DrainProgress begun = server.zoneControls().drain(named(zone));
            ZoneDrain.show(wait ? ZoneDrain.await(server, begun, timeout) : begun, wait, output);
        });
    }

    @Command(name = "undrain", description = "Lets a drained zone take instances again.")
    void undrain(@Parameters(paramLabel = "ZONE") String zone, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> {
            Zone open = server.zoneControls().undrain(named(zone));
            output.result(open, Output.table(List.of(open), COLUMNS));
        });
    }

    @Command(
            name = "forget",
            description =
                    "Says that an unreachable zone's machine will not return. Its instances are given up, and stateful ones start again elsewhere WITHOUT their data.")
    void forget(@Parameters(paramLabel = "ZONE") String zone, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> {
            ForgetZoneResponse forgotten = server.zoneControls().forget(named(zone));
            output.result(forgotten, describe(zone, forgotten));
        });
    }

    private static String describe(String zone, ForgetZoneResponse forgotten) {
        int count = forgotten.getInstancesCount();
        StringBuilder text = new StringBuilder(
                "Forgot %s, and gave up %d instance%s there.".formatted(zone, count, count == 1 ? "" : "s"));
        if (forgotten.getEmptiedCount() > 0) {
            text.append(forgotten.getEmptiedList().stream()
                    .map(Paths::name)
                    .collect(joining(", ", " These start again with no data: ", ".")));
        }
        if (forgotten.getTakingOverCount() > 0) {
            text.append(forgotten.getTakingOverMap().entrySet().stream()
                    .map(each -> Paths.name(each.getKey()) + " in " + each.getValue())
                    .collect(joining(", ", " These take over other data of their name, which may be older: ", ".")));
        }
        return text + " Take the zone out of its groups, and then delete it.";
    }

    @Command(
            name = "allow",
            description = "Lets the project that --project names, or `*` for all, use some zones as well.")
    void allow(
            @Parameters(paramLabel = "ZONE", arity = "1..*") List<String> zones,
            @Mixin Remote remote,
            @Mixin Output output) {
        String project = remote.project().orElseThrow(() -> new CommandFailure("Give --project."));
        remote.call(server -> {
            // So that a mistyped name changes none of them.
            List<String> paths = zones.stream()
                    .map(zone -> server.resources(Zone.getDefaultInstance())
                            .get(named(zone).getPath())
                            .getPath())
                    .toList();
            output.list(
                    paths.stream()
                            .map(path -> server.zoneControls()
                                    .allow(AllowProjectRequest.newBuilder()
                                            .setPath(path)
                                            .setProject(project)
                                            .build()))
                            .toList(),
                    List.of(
                            new Column<>("NAME", Zone::getName),
                            new Column<>(
                                    "PROJECTS",
                                    zone -> zone.getProjectsCount() == 0
                                            ? project + " (already)"
                                            : String.join(" ", zone.getProjectsList()))));
        });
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
