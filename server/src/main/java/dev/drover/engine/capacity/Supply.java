package dev.drover.engine.capacity;

import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.Collection;

/** The zones, reservations and quotas that exist. */
public interface Supply {
    Zone zone(String name);

    /** Of every project, in order of path. */
    Collection<Reservation> reservationsIn(String zone);

    Collection<Quota> quotasOf(String project);
}
