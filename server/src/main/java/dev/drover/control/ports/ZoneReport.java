package dev.drover.control.ports;

import dev.drover.v1.InstanceResources;
import dev.drover.v1.ZoneRestrictions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a driver says about a whole zone. */
public sealed interface ZoneReport {
    /**
     * The driver is in touch with the zone, and these runs are alive in it.
     *
     * @param keptData named as by {@code Paths.keptData}; absent if the driver cannot list it
     */
    record Surveyed(List<Driver.Run> runs, Optional<Set<String>> keptData, ZoneRestrictions restrictions)
            implements ZoneReport {
        public Surveyed(List<Driver.Run> runs, Optional<Set<String>> keptData) {
            this(runs, keptData, ZoneRestrictions.getDefaultInstance());
        }

        public Surveyed(List<Driver.Run> runs) {
            this(runs, Optional.empty());
        }
    }

    /** A task of the driver has failed in a way that no other report shows. */
    record Fault(String task, String message) implements ZoneReport {}

    /** Calls may have been lost. All are made again after the next survey. */
    record Unreachable(String why) implements ZoneReport {}

    /** @param whyDown empty while it is up */
    record Nodes(InstanceResources supply, String whyDown) implements ZoneReport {}
}
