package dev.drover.drivers.remote;

import dev.drover.driver.v1.DriverOrder;
import java.io.IOException;
import java.util.Optional;

/** Decides which store may drive a zone through a {@link DriverService}. */
public interface ZoneOwners {
    /** Gives the zone to the caller's store, or returns why it cannot have it. */
    Optional<String> claim(DriverOrder.Attach caller) throws IOException;

    /** The caller's store has deleted the zone. */
    default void release(DriverOrder.Attach caller) throws IOException {}
}
