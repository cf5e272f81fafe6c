package dev.drover.cli;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.drover.cli.Output.Column;
import dev.drover.resources.Decisions;
import dev.drover.resources.Endpoints;
import dev.drover.resources.Explanations;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.v1.Decision;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.StopUnknownResponse;
import dev.drover.v1.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "groups",
        description = "Groups and their instances. GROUP is a name, LOCATION/NAME or a path.",
        footer = {
            "%nExamples:",
            "  drover groups resize web 5 && drover groups wait web",
            "  drover groups recreate-instances web web-k3x9"
        })
final class GroupsCommand {
    static final List<Column<ManagedInstance>> INSTANCE_COLUMNS = List.of(
            new Column<>("NAME", ManagedInstance::getName),
            new Column<>("ZONE", ManagedInstance::getZone),
            new Column<>("STATUS", ManagedInstance::getInstanceStatus),
            new Column<>("SERVING", instance -> instance.getServing() ? "yes" : "no"),
            new Column<>("ACTION", ManagedInstance::getCurrentAction),
            new Column<>("WORK", instance -> instance.getDraining() ? "draining" : instance.getBusy() ? "busy" : ""),
            new Column<>("HEALTH", instance -> instance.hasHealth() ? instance.getHealth() : ""),
            new Column<>(
                    "TEMPLATE", instance -> Paths.name(instance.getVersion().getInstanceTemplate())),
            new Column<>(
                    "ADDRESS",
                    instance -> instance.getEndpoint().getPort() == 0 ? "" : Endpoints.address(instance.getEndpoint())),
            new Column<>(
                    "PID",
                    instance -> instance.getEndpoint().getPid() == 0
                            ? ""
                            : instance.getEndpoint().getPid()),
            new Column<>(
                    "LAST_ERROR",
                    instance -> instance.getLastAttempt().getErrorsList().stream()
                            .map(ErrorDetail::getMessage)
                            .collect(joining(" "))));

    @Command(name = "list", description = "Lists the project's groups.")
    void list(@Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> list(
                server.resources(InstanceGroupManager.getDefaultInstance()).list(remote.projectPath(), ""), output));
    }

    private static void list(List<InstanceGroupManager> groups, Output output) {
        output.list(
                groups,
                List.of(
                        new Column<>("NAME", InstanceGroupManager::getName),
                        new Column<>("LOCATION", group -> group.getZone() + group.getRegion()),
                        new Column<>("SHAPE", group -> group.hasZone() ? "" : GroupRules.shape(group)),
                        new Column<>("TARGET", group -> group.getStatus().getTargetSize()),
                        new Column<>("SERVING", group -> group.getStatus().getServing()),
                        new Column<>(
                                "STABLE",
                                group -> group.getStatus().getDeleting()
                                        ? "deleting"
                                        : group.getStatus().getIsStable() ? "yes" : "no"),
                        new Column<>(
                                "AUTOSCALER",
                                group -> Paths.name(group.getStatus().getAutoscaler())),
                        new Column<>("BY_ZONE", group -> servingPerZone(List.of(group))),
                        new Column<>("PROBLEM", group -> Explanations.reason(group.getStatus()))));
        if (groups.size() > 1) {
            output.remark("\nAll groups: " + servingPerZone(groups));
        }
    }

    static String servingPerZone(List<InstanceGroupManager> groups) {
        Map<String, GroupStatus.ZoneCount> sums = new TreeMap<>();
        groups.forEach(group -> group.getStatus()
                .getZonesMap()
                .forEach((zone, count) -> sums.merge(
                        zone,
                        count,
                        (a, b) -> a.toBuilder()
                                .setInstances(a.getInstances() + b.getInstances())
                                .setServing(a.getServing() + b.getServing())
                                .build())));
        return sums.entrySet().stream()
                .map(zone -> zone.getKey() + ":" + zone.getValue().getServing() + "/"
                        + zone.getValue().getInstances())
                .collect(joining(" "));
    }

    @Command(name = "instances", description = "Lists a group's instances.")
    void instances(@Parameters(paramLabel = "GROUP") String group, @Mixin Remote remote, @Mixin Output output) {
        remote.call(
                server -> output.list(byZone(server.instancesOf(remote.groupPath(server, group))), INSTANCE_COLUMNS));
    }

    static List<ManagedInstance> byZone(List<ManagedInstance> instances) {
        return instances.stream().sorted(comparing(ManagedInstance::getZone)).toList();
    }

    @Command(name = "resize", description = "Sets a group's target size.")
    void resize(
            @Parameters(paramLabel = "GROUP") String group,
            @Parameters(paramLabel = "SIZE") int size,
            @Mixin Remote remote,
            @Mixin Output output) {
        remote.call(server -> {
            InstanceGroupManager resized = server.instances()
                    .resize(ResizeRequest.newBuilder()
                            .setPath(remote.groupPath(server, group))
                            .setSize(size)
                            .build());
            output.result(resized, "The target size is " + resized.getStatus().getTargetSize() + ".");
        });
    }

    @Command(name = "delete", description = "Deletes a group, and returns once its instances are gone.")
    void delete(@Parameters(paramLabel = "GROUP") String group, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> {
            String path = remote.groupPath(server, group);
            GroupProgress.await(
                    server,
                    path,
                    Duration.ofDays(365),
                    InstanceGroupManagersGrpc.newFutureStub(server.channel())
                            .delete(DeleteRequest.newBuilder().setPath(path).build()));
            output.result(Map.of("deleted", path), "Deleted " + path + ".");
        });
    }

    @Command(
            name = "stop-unknown",
            description =
                    "Ends a group's instances that the store does not know, as after a restore. Their data is kept. The group need not exist.")
    void stopUnknown(@Parameters(paramLabel = "GROUP") String group, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> {
            List<String> ofUnknown = server.resources(Zone.getDefaultInstance()).list("", "").stream()
                    .flatMap(zone -> zone.getUnknownGroupsList().stream())
                    .toList();
            StopUnknownResponse stopping = server.instances()
                    .stopUnknown(GetRequest.newBuilder()
                            .setPath(remote.groupPath(server, group, ofUnknown))
                            .build());
            output.result(
                    stopping,
                    stopping.getInstancesCount() == 0
                            ? "The group has no unknown instances."
                            : stopping.getInstancesList().stream()
                                    .map(Paths::name)
                                    .collect(joining(
                                            ", ",
                                            "Stopping ",
                                            ". Their data is kept in `instances/kept`, on their machines.")));
        });
    }

    @Command(
            name = "decisions",
            description = "Lists a group's recent placements and removals with their reasons, newest first.")
    void decisions(@Parameters(paramLabel = "GROUP") String group, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> output.list(
                server.instances()
                        .listDecisions(GroupPageRequest.newBuilder()
                                .setPath(remote.groupPath(server, group))
                                .build())
                        .getItemsList(),
                List.of(
                        new Column<>("TIME", Decision::getTimestamp),
                        new Column<>("WHAT", Decision::getType),
                        new Column<>("INSTANCE", Decision::getInstance),
                        new Column<>("ZONE", Decision::getZone),
                        new Column<>("WHY", decision -> Decisions.describe(decision.getReason())))));
    }

    @Command(name = "errors", description = "Lists a group's recent errors, newest first.")
    void errors(@Parameters(paramLabel = "GROUP") String group, @Mixin Remote remote, @Mixin Output output) {
        remote.call(server -> output.list(
                server.instances()
                        .listErrors(GroupPageRequest.newBuilder()
                                .setPath(remote.groupPath(server, group))
                                .build())
                        .getItemsList(),
                List.of(
                        new Column<>("TIME", InstanceError::getTimestamp),
                        new Column<>(
                                "INSTANCE",
                                error -> Paths.name(
                                        error.getInstanceActionDetails().getInstance())),
                        new Column<>("CODE", error -> error.getError().getCode()),
                        new Column<>("MESSAGE", error -> error.getError().getMessage()))));
    }
}
