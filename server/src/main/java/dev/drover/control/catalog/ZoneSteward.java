package dev.drover.control.catalog;

import dev.drover.control.state.Fleet;
import dev.drover.v1.Zone;
import org.jspecify.annotations.Nullable;

final class ZoneSteward implements Steward<Zone> {
    private final Fleet fleet;

    ZoneSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    @Override
    public Zone admit(Zone zone, @Nullable Zone stored) {
        if (zone.hasDriver()) {
            return zone;
        }
        return zone.toBuilder()
                .setDriver(fleet.server().getEmulated() ? Zone.Driver.SIM : Zone.Driver.PROCESS)
                .build();
    }

    @Override
    public Zone present(Zone zone) {
        return zone.toBuilder().setUsed(fleet.ledger().used(zone.getName())).build();
    }
}
