package dev.drover.engine.capacity;

import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The zones, reservations and quotas that exist. */
public interface Supply {
    Zone zone(String name);

    /** The names of the zones whose drivers do not answer. */
    Set<String> unreachableZones();

    /** Of every project, in order of path. */
    Collection<Reservation> reservationsIn(String zone);

    boolean hasReservationsIn(List<String> zones);

    Collection<Quota> quotasOf(String project);
}
