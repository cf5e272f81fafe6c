package dev.drover.compute;

import com.google.gson.JsonObject;
import dev.drover.control.ControlPlane;
import dev.drover.control.InstanceDirectory;
import dev.drover.control.OperationLog;
import dev.drover.v1.ActRequest;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.Set;

/** The instances of groups, by their own paths. */
final class InstanceMethods {
    private final ControlPlane plane;
    private final Operations operations;

    InstanceMethods(ControlPlane plane, Operations operations) {
        this.plane = plane;
        this.operations = operations;
    }

    void addTo(Methods methods) {
        methods.add(
                "instances",
                Scope.ZONAL,
                "get",
                call -> view(plane.instances.get(call.path()).join(), call.links()));
        methods.add(
                "instances",
                Scope.ZONAL,
                "list",
                call -> Listings.of(
                        call,
                        "instance",
                        token -> plane.instances.list(call.parent(), token).join(),
                        entry -> entry.instance().getInstance(),
                        entry -> view(entry, call.links())));
        methods.add("instances", Scope.ZONAL, "delete", this::delete);
    }

    /** One that waits for room does not exist yet. */
    static boolean exists(ManagedInstance instance) {
        return instance.getInstanceStatus() != InstanceStatus.Value.PROVISIONING;
    }

    /** Compute Engine has no status for an unknown instance. It shows one whose host is unavailable as being repaired. */
    static InstanceStatus.Value managedStatus(ManagedInstance instance) {
        return instance.getInstanceStatus() == InstanceStatus.Value.UNKNOWN
                ? InstanceStatus.Value.REPAIRING
                : instance.getInstanceStatus();
    }

    static InstanceStatus.Value status(ManagedInstance instance) {
        return instance.getInstanceStatus() == InstanceStatus.Value.STOPPED
                ? InstanceStatus.Value.TERMINATED
                : managedStatus(instance);
    }

    /** Behind the group's back, so the group repairs it. */
    private JsonObject delete(Call call) {
        return operations.perform(call, "delete", () -> {
            ManagedInstance instance = plane.instances.entry(call.path()).instance();
            plane.groups.actNow(ActRequest.newBuilder()
                    .setPath(instance.getGroup())
                    .setVerb(ActRequest.Verb.KILL)
                    .addInstances(call.path())
                    .setSkipInstancesOnValidationError(true)
                    .build());
            return new OperationLog.Effect(call.path(), instance.getId(), List.of());
        });
    }

    private static JsonObject view(InstanceDirectory.Entry entry, Links links) {
        ManagedInstance instance = entry.instance();
        JsonObject json = Dialects.properties(entry.properties(), links);
        json.keySet()
                .retainAll(Set.of(
                        "metadata",
                        "labels",
                        "tags",
                        "scheduling",
                        "serviceAccounts",
                        "canIpForward",
                        "minCpuPlatform",
                        "reservationAffinity"));
        String zone = links.zone(instance.getZone());
        if (!instance.getMachineType().isEmpty()) {
            json.addProperty("machineType", zone + "/machineTypes/" + instance.getMachineType());
        }
        JsonObject nic = Json.of("name", "nic0");
        if (!instance.getEndpoint().getHost().isEmpty()) {
            nic.addProperty("networkIP", instance.getEndpoint().getHost());
        }
        return Json.with(
                json,
                "kind",
                "compute#instance",
                "id",
                Long.toString(instance.getId()),
                "name",
                instance.getName(),
                "zone",
                zone,
                "status",
                status(instance),
                "networkInterfaces",
                List.of(nic),
                "creationTimestamp",
                entry.created().toString(),
                "selfLink",
                links.of(instance.getInstance()));
    }
}
