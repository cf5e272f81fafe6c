package dev.drover.control.catalog;

import dev.drover.control.state.Fleet;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.capacity.Room;
import dev.drover.engine.group.Instances;
import dev.drover.resources.Refusal;
import dev.drover.state.Instance;
import dev.drover.v1.Pool;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class ReservationSteward implements Steward<Reservation> {
    private static final String COUNT = "specific_reservation.count";

    private final Fleet fleet;

    ReservationSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    @Override
    public Reservation admit(Reservation reservation, @Nullable Reservation stored) {
        Places places = new Places(fleet);
        places.checkLocation(reservation);
        places.checkAdmitted(List.of(reservation.getZone()), reservation.getProject());
        int count = reservation.getSpecificReservation().getCount();
        int before = stored == null ? 0 : stored.getSpecificReservation().getCount();
        if (stored != null && count <= before) {
            giveBack(stored, count);
            return reservation.toBuilder().setPool(stored.getPool()).build();
        }
        Zone zone = fleet.zone(reservation.getZone());
        if (stored != null) {
            // Its slots stay in the pool that they are in.
            List<Pool> own = zone.getPoolsList().stream()
                    .filter(pool -> pool.getName().equals(stored.getPool()))
                    .toList();
            zone = zone.toBuilder().clearPools().addAllPools(own).build();
        }
        Demand demand = Demand.of(reservation);
        if (!demand.canRunIn(zone)) {
            throw Refusal.invalid(
                    "specific_reservation.instance_properties",
                    demand.choices().getFirst().machineType(),
                    "No pool in " + zone.getName() + " has this hardware. Add one, or use another zone.");
        }
        Pool pool = new Room(fleet, fleet.ledger())
                .bestPool(zone, demand, demand.choices().getFirst(), count - before)
                .orElseThrow(() -> Refusal.invalid(
                        COUNT,
                        count,
                        "No one pool in " + reservation.getZone() + " has room for " + (count - before)
                                + " more. Reserve fewer, or free some room."));
        return reservation.toBuilder().setPool(pool.getName()).build();
    }

    @Override
    public boolean release(Reservation reservation) {
        giveBack(reservation, 0);
        return true;
    }

    /** Leaves at most {@code count} slots taken. Instances that lose theirs keep the room as ordinary room. */
    private void giveBack(Reservation reservation, int count) {
        String path = reservation.getPath();
        if (fleet.ledger().slotsTaken(path) <= count) {
            return;
        }
        fleet.reservationStates.remove(path);
        List<Instance> holders = fleet.instances.all().stream()
                .filter(instance -> instance.getClaim().getReservation().equals(path))
                .toList();
        if (holders.size() > count && reservation.getSpecificReservationRequired()) {
            throw new Refusal(
                    Refusal.Code.IN_USE,
                    "The reservation resource '%s' is already being used by %d instances, such as '%s'. Delete them first."
                            .formatted(path, holders.size(), holders.getFirst().getName()));
        }
        holders.stream()
                .skip(count)
                .forEach(instance -> fleet.instances.put(
                        Instances.path(instance),
                        instance.toBuilder()
                                .setClaim(instance.getClaim().toBuilder().clearReservation())
                                .build()));
    }

    @Override
    public Reservation present(Reservation reservation) {
        Reservation.Builder view = reservation.toBuilder();
        view.getSpecificReservationBuilder()
                .setInUseCount(fleet.ledger().slotsTaken(reservation.getPath()))
                .setAssuredCount(reservation.getSpecificReservation().getCount());
        return view.build();
    }
}
