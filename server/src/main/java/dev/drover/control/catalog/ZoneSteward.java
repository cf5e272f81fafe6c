package dev.drover.control.catalog;

import static java.util.stream.Collectors.toSet;

import dev.drover.control.state.Fleet;
import dev.drover.resources.Refusal;
import dev.drover.v1.Pool;
import dev.drover.v1.Zone;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class ZoneSteward implements Steward<Zone> {
    private final Fleet fleet;

    ZoneSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    @Override
    public Zone admit(Zone zone, @Nullable Zone stored) {
        if (stored == null) {
            Zone.Driver standard = fleet.server().getEmulated() ? Zone.Driver.SIM : Zone.Driver.PROCESS;
            return zone.hasDriver()
                    ? zone
                    : zone.toBuilder().setDriver(standard).build();
        }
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
        return zone.toBuilder().setDown(stored.getDown()).build();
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
                                    + "', which are being replaced. Delete it when that group is stable.");
                });
        return true;
    }

    @Override
    public Zone present(Zone zone) {
        return zone.toBuilder().setUsed(fleet.ledger().used(zone.getName())).build();
    }
}
