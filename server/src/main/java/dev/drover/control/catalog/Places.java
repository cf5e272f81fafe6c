package dev.drover.control.catalog;

import static java.util.Comparator.comparingInt;

import com.google.common.base.Strings;
import com.google.protobuf.Message;
import dev.drover.control.state.Fleet;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.function.Function;

/** Checks that zones and regions exist, and suggests others if not. */
final class Places {
    private static final int SUGGESTIONS = 8;

    private final Fleet fleet;

    Places(Fleet fleet) {
        this.fleet = fleet;
    }

    /** @throws Refusal if there are none */
    List<Zone> zonesOf(String region) {
        List<Zone> zones = fleet.zones.all().stream()
                .filter(zone -> zone.getRegion().equals(region))
                .toList();
        if (zones.isEmpty()) {
            throw Refusal.invalid(
                    "region",
                    region,
                    "No zone is in this region. Create one with drover_zone, or use one of "
                            + suggest(Zone::getRegion, region) + ".");
        }
        return zones;
    }

    /** @param region the one that it must be in, or empty for any */
    void checkZone(String name, String region, FieldPath path, Problems problems) {
        Zone zone = fleet.zones.find(Paths.zone(name));
        if (zone == null) {
            problems.add(
                    path,
                    name,
                    "There is no such zone. Create it with drover_zone, or use one of " + suggest(Zone::getName, name)
                            + ".");
        } else if (!region.isEmpty() && !zone.getRegion().equals(region)) {
            problems.add(
                    path,
                    name,
                    "This zone is in the region '%s'. Use zones of '%s': %s."
                            .formatted(
                                    zone.getRegion(),
                                    region,
                                    zonesOf(region).stream().map(Zone::getName).toList()));
        }
    }

    boolean admits(String zone, String project) {
        return ZoneRules.admits(fleet.zone(zone), fleet.runsAnything(fleet.zone(zone)), project);
    }

    void checkAdmitted(List<String> zones, String project) {
        List<String> closed =
                zones.stream().filter(zone -> !admits(zone, project)).toList();
        if (!closed.isEmpty()) {
            throw new Refusal(Refusal.Code.FORBIDDEN, ZoneRules.refusal(project, closed));
        }
    }

    /** Refuses a resource whose own zone or region does not exist. */
    void checkLocation(Message resource) {
        String zone = Fields.text(resource, "zone");
        if (zone.isEmpty()) {
            var _ = zonesOf(Fields.text(resource, "region"));
        } else {
            Problems problems = new Problems();
            checkZone(zone, "", FieldPath.of("zone"), problems);
            problems.throwIfAny();
        }
    }

    private List<String> suggest(Function<Zone, String> part, String given) {
        return fleet.zones.all().stream()
                .map(part)
                .distinct()
                .sorted(comparingInt(name -> -Strings.commonPrefix(name, given).length()))
                .limit(SUGGESTIONS)
                .toList();
    }
}
