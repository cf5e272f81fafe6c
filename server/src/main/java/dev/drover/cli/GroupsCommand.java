package dev.drover.cli;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.drover.cli.Output.Column;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "groups", description = "Groups and their instances. GROUP is a name, LOCATION/NAME or a path.")
final class GroupsCommand {
    static final List<Column<ManagedInstance>> INSTANCE_COLUMNS = List.of(
            new Column<>("NAME", ManagedInstance::getName),
            new Column<>("ZONE", ManagedInstance::getZone),
            new Column<>("STATUS", ManagedInstance::getInstanceStatus),
            new Column<>("ACTION", ManagedInstance::getCurrentAction),
            new Column<>(
                    "ADDRESS",
                    instance -> instance.getEndpoint().getPort() == 0
                            ? ""
                            : instance.getEndpoint().getHost() + ":"
                                    + instance.getEndpoint().getPort()),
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
        remote.call(server -> output.list(
                server.resources(InstanceGroupManager.getDefaultInstance()).list(remote.projectPath(), ""),
                List.of(
                        new Column<>("NAME", InstanceGroupManager::getName),
                        new Column<>("LOCATION", group -> group.getZone() + group.getRegion()),
                        new Column<>("SHAPE", group -> group.hasZone() ? "" : GroupRules.shape(group)),
                        new Column<>("TARGET", group -> group.getStatus().getTargetSize()),
                        new Column<>("STABLE", group -> group.getStatus().getIsStable() ? "yes" : "no"),
                        new Column<>(
                                "AUTOSCALER",
                                group -> Paths.name(group.getStatus().getAutoscaler())),
                        new Column<>("RUNNING", GroupsCommand::runningPerZone))));
    }

    private static String runningPerZone(InstanceGroupManager group) {
        return new TreeMap<>(group.getStatus().getZonesMap())
                .entrySet().stream()
                        .map(zone -> zone.getKey() + ":" + zone.getValue().getRunning() + "/"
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
