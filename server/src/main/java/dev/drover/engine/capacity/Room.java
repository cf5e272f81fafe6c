package dev.drover.engine.capacity;

import dev.drover.v1.ErrorDetail;
import dev.drover.v1.Zone;
import java.util.function.Function;

/** What the zones can still give to one group. */
public final class Room {
    private static final int PROCESS_ZONE_CAPACITY = 100;

    private final Function<String, Zone> zones;
    private final Ledger ledger;

    public Room(Function<String, Zone> zones, Ledger ledger) {
        this.zones = zones;
        this.ledger = ledger;
    }

    public Ledger ledger() {
        return ledger;
    }

    public Zone zone(String name) {
        return zones.apply(name);
    }

    /** How many more instances fit. */
    public int free(String name) {
        Zone zone = zone(name);
        int fallback = zone.getDriver() == Zone.Driver.PROCESS ? PROCESS_ZONE_CAPACITY : Integer.MAX_VALUE;
        return Math.max(0, (zone.hasCapacity() ? zone.getCapacity() : fallback) - ledger.used(name));
    }

    /** Why one more instance does not fit. */
    public ErrorDetail shortage(String project, String zone) {
        return ErrorDetail.newBuilder()
                .setCode("ZONE_RESOURCE_POOL_EXHAUSTED")
                .setMessage("The zone 'projects/" + project + "/zones/" + zone + "' does not have enough resources"
                        + " available to fulfill the request. Try a different zone, or try again later.")
                .build();
    }
}
