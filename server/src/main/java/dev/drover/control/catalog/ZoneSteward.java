package dev.drover.control.catalog;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.drover.control.access.Caller;
import dev.drover.control.state.Fleet;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Stray;
import dev.drover.v1.Pool;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class ZoneSteward implements Steward<Zone> {
    private final Fleet fleet;

    private final String host;

    ZoneSteward(Fleet fleet, String host) {
        this.host = host;
        this.fleet = fleet;
    }

    @Override
    public Zone admit(Zone zone, @Nullable Zone stored) {
        if (stored == null) {
            Zone.Driver standard = fleet.server().getEmulated() ? Zone.Driver.SIM : Zone.Driver.PROCESS;
            Zone driven = zone.hasDriver()
                    ? zone
                    : zone.toBuilder().setDriver(standard).build();
            return ZoneRules.withHost(driven, fleet.runsAnything(driven), host);
        }
        checkUsers(zone, stored);
        Set<String> kept = zone.getPoolsList().stream().map(Pool::getName).collect(toSet());
        for (Pool pool : stored.getPoolsList()) {
            if (!kept.contains(pool.getName()) && fleet.ledger().used(zone.getName(), pool.getName()) > 0) {
                throw Refusal.invalid(
                        "pools",
                        pool.getName(),
                        "Instances or reservations are in this pool, so it cannot be removed. Set its size"
                                + " to 0, and delete them first.");
            }
        }
        if (!kept.isEmpty() && fleet.ledger().used(zone.getName(), "") > 0) {
            throw Refusal.invalid(
                    "pools",
                    zone.getPools(0).getName(),
                    "The zone's instances and reservations are in no pool, and would not count against one."
                            + " Move or delete them first.");
        }
        Zone.Builder observed = zone.toBuilder()
                .setDown(stored.getDown())
                .setProblem(stored.getProblem())
                .setDraining(stored.getDraining())
                .setUnreachable(stored.getUnreachable())
                .setLost(stored.getLost())
                .setForgotten(stored.getForgotten())
                .setContactChangedAt(stored.getContactChangedAt());
        if (stored.hasRestrictions()) {
            observed.setRestrictions(stored.getRestrictions());
        }
        return (stored.hasSupply() ? observed.setSupply(stored.getSupply()) : observed).build();
    }

    private void checkUsers(Zone zone, Zone stored) {
        for (String user : fleet.users(zone.getPath())) {
            String project = Paths.project(user);
            if (!ZoneRules.admits(zone, fleet.runsAnything(zone), project)
                    && ZoneRules.admits(stored, fleet.runsAnything(zone), project)) {
                throw Refusal.invalid(
                        "projects",
                        zone.getProjectsList(),
                        "'" + user + "' uses the zone. Keep its project, or delete it first.");
            }
        }
        if (fleet.runsAnything(zone) && fleet.ledger().used(zone.getName()) > 0) {
            refuseMove(zone, stored);
        }
    }

    /** The instances would go on running where they are, and be started again in the new place. */
    private static void refuseMove(Zone zone, Zone stored) {
        String remedy = "The zone's instances would be left behind. Make a new zone, and move the groups to it.";
        if (!zone.getHost().equals(stored.getHost())) {
            throw Refusal.invalid(
                    "host",
                    zone.getHost(),
                    remedy + " If its machine is gone, write '" + stored.getHost()
                            + "' in another server's file `host`.");
        }
        if (!place(zone).equals(place(stored))) {
            throw Refusal.invalid("nomad", place(zone), remedy);
        }
        String address = zone.getNomad().getAddress() + zone.getRemote().getEndpoint();
        if (!address.equals(stored.getNomad().getAddress() + stored.getRemote().getEndpoint())
                && stored.getProblem().isEmpty()) {
            throw Refusal.invalid(
                    zone.hasNomad() ? "nomad.address" : "remote.endpoint",
                    address,
                    remedy + " An address can change only once the old one no longer answers.");
        }
    }

    private static List<String> place(Zone zone) {
        return List.of(
                zone.getNomad().getDatacenter(),
                zone.getNomad().getNodePool(),
                zone.getNomad().getNamespace());
    }

    @Override
    public boolean release(Zone zone) {
        fleet.instances.all().stream()
                .filter(instance -> instance.getZone().equals(zone.getName()))
                .findFirst()
                .ifPresent(instance -> {
                    throw new Refusal(
                            Refusal.Code.IN_USE,
                            "The zone '" + zone.getName() + "' still holds instances of '" + instance.getGroup()
                                    + (zone.getUnreachable()
                                            ? "', and cannot be reached to stop them. If its machine will not return, run `drover zones forget "
                                                    + zone.getName() + "` first."
                                            : "', which are being replaced. Delete it when that group is stable."));
                });
        fleet.strays.clear(zone.getName());
        fleet.keptData.clear(zone.getName());
        return true;
    }

    @Override
    public Zone present(Zone zone) {
        List<Stray> unknown = fleet.strays.unknownIn(zone.getName()).stream()
                .filter(stray -> Caller.current().sees(stray.getPath()))
                .toList();
        return zone.toBuilder()
                .setState(ZoneRules.state(zone))
                .setUsed(fleet.ledger().used(zone.getName()))
                .addAllUnknownInstances(Lists.transform(unknown, Stray::getPath))
                .addAllUnknownGroups(unknown.stream()
                        .map(Stray::getGroup)
                        .distinct()
                        .sorted()
                        .toList())
                .build();
    }
}
