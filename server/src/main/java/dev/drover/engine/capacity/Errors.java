package dev.drover.engine.capacity;

import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Quota;
import java.util.List;

/** Why an instance has no room, or lost it, in Compute Engine's words where it has any. */
public final class Errors {
    public static final String STOCKOUT = "ZONE_RESOURCE_POOL_EXHAUSTED";
    public static final String QUOTA_EXCEEDED = "QUOTA_EXCEEDED";
    public static final String ZONE_DOWN = "ZONE_UNAVAILABLE";

    public static final String DATA_MISSING = "DATA_MISSING";
    private static final int QUOTED_OUTPUT = 300;

    private static final String OUT_OF_MEMORY = "OUT_OF_MEMORY";

    private Errors() {}

    public static ErrorDetail exited(String message) {
        return of("INSTANCE_EXITED", message);
    }

    public static ErrorDetail startFailed(Throwable why) {
        return of("START_FAILED", "The instance cannot start: " + why.getMessage() + ".");
    }

    public static ErrorDetail outOfMemory(InstanceResources resources, String output) {
        return of(
                OUT_OF_MEMORY,
                quoting(
                        resources.hasMemoryMb()
                                ? "It was killed for want of memory, with a memory_mb of " + resources.getMemoryMb()
                                        + ". Raise that, or have it use less."
                                : "It was killed for want of memory. Its machine, or a limit on the server, has too little.",
                        output));
    }

    public static ErrorDetail probablyOutOfMemory(int memoryMb, String output) {
        return of(
                OUT_OF_MEMORY,
                quoting(
                        "It got SIGKILL, as it does when it outgrows its memory_mb of " + memoryMb
                                + ". Unless someone killed it, raise that, or have it use less.",
                        output));
    }

    /** How an instance ended, with the last of what it wrote. */
    public static String quoting(String how, String output) {
        String all = output.strip();
        return all.isEmpty()
                ? how
                : how + " Its last output: " + all.substring(Math.max(0, all.length() - QUOTED_OUTPUT));
    }

    public static ErrorDetail of(String code, String message) {
        return ErrorDetail.newBuilder().setCode(code).setMessage(message).build();
    }

    public static ErrorDetail stockout(Demand demand, String zone) {
        return of(
                STOCKOUT,
                "The zone 'projects/" + demand.project() + "/zones/" + zone + "' does not have enough resources"
                        + " available to fulfill the request. Try a different zone, or try again later."
                        + (demand.needsNamedReservation()
                                ? " No reservation that the template names matches it and has a free slot there."
                                : ""));
    }

    static ErrorDetail quotaExceeded(String instance, Quota quota) {
        return of(
                QUOTA_EXCEEDED,
                "Instance '" + instance + "' creation failed: Quota '" + quota.getMetric() + "' exceeded.  Limit: "
                        + quota.getLimit() + ".0 in "
                        + (quota.hasZone() ? "zone " + quota.getZone() : "region " + quota.getRegion()) + ".");
    }

    public static ErrorDetail zoneDown(String zone) {
        return of(ZONE_DOWN, "The zone '" + zone + "' is down.");
    }

    public static ErrorDetail zoneLost(String zone) {
        return of(
                "ZONE_LOST",
                "The zone '" + zone + "' has been unreachable for too long, so the instance is taken for lost.");
    }

    /** @param folder where it belongs, in the data directory of the zone's agent or server */
    public static ErrorDetail dataMissing(String group, String instance, String folder) {
        return of(
                DATA_MISSING,
                "Its data directory is gone, and a stateful instance never starts empty by itself. Put it back as "
                        + folder + " on its machine, or start it empty with `drover groups recreate-instances " + group
                        + " " + instance + "`.");
    }

    public static ErrorDetail dataElsewhere(String instance, String zone) {
        return of(
                "DATA_IN_OTHER_ZONE",
                "The data of '" + instance + "' is in the zone '" + zone
                        + "', which the group cannot use. Add that zone to the group, or use another name. To start empty, remove its folder from `instances/kept` there and restart that agent or server.");
    }

    public static ErrorDetail dataAmbiguous(String folder, List<String> zones) {
        return of(
                "DATA_AMBIGUOUS",
                "The zones " + String.join(" and ", zones)
                        + " each have a copy of its data, and the store does not know which is the newest. Rename `instances/kept/"
                        + folder + "` wherever it is out of date, and restart that agent or server.");
    }

    public static ErrorDetail nameInUse(String group, String zone) {
        return of(
                "NAME_IN_USE",
                "Another run of this name is still alive in the zone '" + zone
                        + "'. Unless it is already stopping, end it with `drover groups stop-unknown " + group + "`.");
    }

    public static ErrorDetail preempted(String zone) {
        return of(
                "INSTANCE_PREEMPTED",
                "The spot instance was preempted, because the zone '" + zone + "' no longer has room for it.");
    }
}
