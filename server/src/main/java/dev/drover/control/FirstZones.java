package dev.drover.control;

import dev.drover.resources.GoogleRegions;
import dev.drover.resources.Paths;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.stream.Stream;

/** The zones that a new store begins with. */
final class FirstZones {
    private FirstZones() {}

    static Stream<Zone> of(boolean emulated) {
        return (emulated ? GoogleRegions.ALL : List.of(Paths.LOCAL_REGION))
                .stream()
                        .flatMap(region -> GoogleRegions.zones(region).stream()
                                .map(zone -> Zone.newBuilder()
                                        .setName(zone)
                                        .setRegion(region)
                                        .build()));
    }
}
