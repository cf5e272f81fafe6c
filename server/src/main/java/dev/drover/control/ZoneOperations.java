package dev.drover.control;

import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.loop.Actuator;
import dev.drover.control.state.Fleet;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.ZoneExit;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Ending;
import dev.drover.state.Instance;
import dev.drover.state.Stray;
import dev.drover.v1.AllowProjectRequest;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.ForgetZoneResponse;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What an operator can do to a zone beyond editing it. */
public final class ZoneOperations {
    private final Workplace at;
    private final Fleet fleet;
    private final Catalog<Zone> zones;

    ZoneOperations(Workplace at, Catalog<Zone> zones) {
        this.at = at;
        this.zones = zones;
        fleet = at.fleet();
    }

    /** Replies once the groups have had their passes, so that the reply shows what they did. */
    public CompletableFuture<DrainProgress> drain(String path) {
        return at.loop().changeAndWait(() -> setDraining(path, true), () -> settledProgress(path));
    }

    public CompletableFuture<Zone> undrain(String path) {
        return at.loop().change(() -> setDraining(path, false), () -> zones.view(path));
    }

    private void setDraining(String path, boolean draining) {
        fleet.zones.put(
                path, fleet.zones.get(path).toBuilder().setDraining(draining).build());
    }

    public CompletableFuture<DrainProgress> drainProgress(String path) {
        return at.loop().waitFor(() -> settledProgress(path));
    }

    private Optional<DrainProgress> settledProgress(String path) {
        Zone zone = zones.view(path);
        List<String> groups = groupsIn(zone);
        if (groups.stream().anyMatch(at.reconciler()::isDue)) {
            return Optional.empty();
        }
        DrainProgress.Builder progress = DrainProgress.newBuilder().setZone(zone);
        if (zone.getDraining()) {
            groups.forEach(group -> progress.addAllRemaining(
                    at.reconciler().exit(group, zone.getName()).remaining()));
            fleet.strays.unknownIn(zone.getName()).forEach(stray -> progress.addRemaining(remaining(stray)));
        }
        return Optional.of(progress.build());
    }

    private static DrainProgress.Remaining remaining(Stray stray) {
        return DrainProgress.Remaining.newBuilder()
                .setInstance(stray.getPath())
                .setGroup(stray.getGroup())
                .setCannotMove(!stray.hasStop())
                .setReason(
                        stray.hasStop()
                                ? "It is stopping."
                                : "The store does not know it. End it with `drover groups stop-unknown`.")
                .build();
    }

    private List<String> groupsIn(Zone zone) {
        return fleet.instancesIn(zone.getName()).stream()
                .map(Instance::getGroup)
                .distinct()
                .sorted()
                .toList();
    }

    public CompletableFuture<ForgetZoneResponse> forget(String path) {
        ForgetZoneResponse.Builder response = ForgetZoneResponse.newBuilder();
        return at.loop().change(() -> forget(fleet.zones.get(path), response), response::build);
    }

    private void forget(Zone zone, ForgetZoneResponse.Builder response) {
        if (ZoneRules.isUp(zone)) {
            throw new Refusal(
                    Refusal.Code.CONDITION_NOT_MET,
                    "The zone '" + zone.getName()
                            + "' still answers, so its instances can be stopped properly. Empty it with `drover zones drain "
                            + zone.getName() + "`.");
        }
        fleet.zones.put(zone.getPath(), zone.toBuilder().setForgotten(true).build());
        fleet.keptData.clear(zone.getName());
        fleet.strays.forget(zone.getName(), GroupRules.STANDARD_GRACE_SEC);
        for (String group : groupsIn(zone)) {
            ZoneExit exit = at.reconciler().exit(group, zone.getName());
            for (Instance instance : exit.instances()) {
                response.addInstances(Instances.path(instance));
                if (exit.losesData(instance)) {
                    otherData(instance)
                            .ifPresentOrElse(
                                    holder -> response.putTakingOver(Instances.path(instance), holder),
                                    () -> response.addEmptied(Instances.path(instance)));
                }
                if (fleet.runsAnything(zone)) {
                    remember(instance, exit.ending(instance));
                }
            }
            at.reconciler().forget(group, exit);
        }
    }

    /** The zone that has other data of its name, or a run that will leave some. */
    private Optional<String> otherData(Instance instance) {
        return Stream.concat(
                        fleet.zonesWithStray(instance.getGroup(), instance.getName()).stream(),
                        fleet.zonesWithData(instance.getGroup(), instance.getName()).stream())
                .findFirst();
    }

    /** The operator may be wrong, so what is given up is still stopped if the zone returns. */
    private void remember(Instance instance, Ending ending) {
        int grace = fleet.groups.get(instance.getGroup()).getDrainPolicy().getStopGraceSec();
        fleet.strays.addForgotten(
                Actuator.run(instance),
                Stray.Stop.newBuilder().setEnding(ending).setGraceSec(grace).build());
    }

    public CompletableFuture<Zone> allow(AllowProjectRequest request) {
        String path = request.getPath();
        String project = request.getProject();
        if (!project.equals(Paths.EVERY_PROJECT) && !Paths.isName(project)) {
            throw Refusal.invalid("project", project, "Name a project, or write * for all.");
        }
        return at.loop().change(() -> allow(fleet.zones.get(path), project), () -> zones.view(path));
    }

    private void allow(Zone zone, String project) {
        if (!ZoneRules.admits(zone, fleet.runsAnything(zone), project)) {
            // An empty list admits the default project, which must not lose the zone.
            List<String> before =
                    zone.getProjectsCount() == 0 ? List.of(Paths.DEFAULT_PROJECT) : zone.getProjectsList();
            zones.replace(
                    zone,
                    zone.toBuilder()
                            .clearProjects()
                            .addAllProjects(before)
                            .addProjects(project)
                            .build());
        }
    }
}
