package dev.drover.resources;

import dev.drover.v1.Reason;

/** The engine's reasons in words. */
public final class Decisions {
    private Decisions() {}

    public static String describe(Reason reason) {
        String size = " (" + reason.getZoneSize() + ")";
        return Explanations.words(reason.getCause()) + ": "
                + switch (reason.getRule()) {
                    case ONLY_ZONE -> "the group's one zone";
                    case FEWEST_INSTANCES -> "the zone with the fewest instances" + size;
                    case FEWEST_INSTANCES_WITH_ROOM ->
                        "of the zones with room, the one with the fewest instances" + size;
                    case MOST_ROOM -> "the zone with the most room";
                    case NO_ZONE_HAS_ROOM ->
                        "no zone had room, so it waits in the one with the fewest instances" + size;
                    case FITS_WHOLE_GROUP -> "the zone can hold the whole group";
                    case UNUSED_RESERVATION -> "the zone has an unused matching reservation";
                    case BEST_RANK -> "the zone has room for the best-ranked machine type";
                    case SAME_ZONE -> "the zone of the instance that it replaces";
                    case HOLDS_DATA -> "the zone holds its data";
                    case UNREACHABLE -> "its zone could not be reached";
                    case ZONE_CLOSED -> "its zone was being emptied";
                    case NOT_RUNNING -> "it was not running";
                    case FULLEST_ZONE -> "its zone had the most instances" + size;
                    case OLD_VERSION -> "it was on an old version";
                    case YOUNGEST -> "it was the youngest of equals";
                    case WORST_RANK -> "it had the worst-ranked machine type";
                    case OUTSIDE_ZONES -> "it was outside the group's zones";
                    case IDLE -> "it was idle, and others were busy";
                    case STATELESS -> "others had a per-instance config";
                    case NOT_CANARY -> "others were canaries";
                    case NAMED -> "it was named";
                    case RULE_UNSPECIFIED, UNRECOGNIZED -> "a rule that this version does not know";
                };
    }
}
