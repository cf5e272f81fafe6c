package dev.drover.control;

import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.loop.ControlLoop;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Serving;
import dev.drover.resources.BackendServiceRules;
import dev.drover.resources.Paths;
import dev.drover.v1.BackendService;
import dev.drover.v1.Endpoint;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What balancers and scrapers are told. */
public final class Publications {
    /** A healthy instance that takes work and has an address. */
    public record Member(String project, String group, String zone, String name, Endpoint endpoint) {}

    public record Service(BackendService definition, List<Member> members) {}

    /**
     * @param recommendedSize for a group with an autoscaler
     * @param failures of its instances, since it was created
     */
    public record GroupFigures(InstanceGroupManager group, OptionalInt recommendedSize, long failures) {}

    /** @param unknownGroups the paths of groups that the store does not have, and whose instances run */
    public record Figures(
            ControlLoop.Counters loop, List<Zone> zones, List<GroupFigures> groups, List<String> unknownGroups) {}

    private final Workplace at;
    private final Fleet fleet;
    private final Catalog<InstanceGroupManager> groups;

    Publications(Workplace at, Catalog<InstanceGroupManager> groups) {
        this.at = at;
        this.groups = groups;
        fleet = at.fleet();
    }

    public CompletableFuture<List<Member>> members() {
        return at.loop()
                .read(() -> fleet.groups.all().stream()
                        .flatMap(group -> members(group.getPath()))
                        .toList());
    }

    public CompletableFuture<List<Service>> services() {
        return at.loop()
                .read(() -> fleet.backendServices.all().stream()
                        .map(service -> new Service(
                                service,
                                service.getBackendsList().stream()
                                        .filter(backend -> BackendServiceRules.capacityScaler(backend) > 0)
                                        .flatMap(backend -> members(backend.getGroup()))
                                        .toList()))
                        .toList());
    }

    private Stream<Member> members(String group) {
        return fleet.instancesOf(group).all().stream()
                .filter(instance -> instance.getEndpoint().getPort() != 0 && Serving.isPublished(instance))
                .map(instance -> new Member(
                        Paths.project(group),
                        Paths.name(group),
                        instance.getZone(),
                        instance.getName(),
                        instance.getEndpoint()));
    }

    public CompletableFuture<Figures> figures() {
        return at.loop()
                .read(() -> new Figures(
                        at.loop().counters(),
                        List.copyOf(fleet.zones.all()),
                        fleet.groups.all().stream()
                                .map(group -> new GroupFigures(
                                        groups.view(group.getPath()),
                                        fleet.recommendedSize(group.getPath()),
                                        fleet.groupStates.get(group.getPath()).getFailures()))
                                .toList(),
                        fleet.strays.groupsWithUnknown().stream()
                                .filter(group -> !fleet.groups.has(group))
                                .sorted()
                                .toList()));
    }
}
