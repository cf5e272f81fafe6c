package dev.drover.control.ports;

import dev.drover.v1.InstanceResources;
import java.util.List;

/** What a driver says about a whole zone. */
public sealed interface ZoneReport {
    /** The driver is in touch with the zone, and these runs are alive in it. */
    record Surveyed(List<Driver.Run> runs) implements ZoneReport {}

    /** Calls may have been lost. All are made again after the next survey. */
    record Unreachable(String why) implements ZoneReport {}

    /** @param whyDown empty while it is up */
    record Nodes(InstanceResources supply, String whyDown) implements ZoneReport {}
}
