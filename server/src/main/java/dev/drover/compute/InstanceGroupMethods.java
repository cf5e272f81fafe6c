package dev.drover.compute;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Page;
import dev.drover.resources.GroupRules;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceStatus;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The instance group that each managed group has, under the same name. */
final class InstanceGroupMethods {
    private final ControlPlane plane;
    private final StandardMethods<InstanceGroupManager> groups;

    InstanceGroupMethods(ControlPlane plane, StandardMethods<InstanceGroupManager> groups) {
        this.plane = plane;
        this.groups = groups;
    }

    void addTo(Methods methods) {
        BiConsumer<String, Function<Call, JsonObject>> add =
                (method, handler) -> methods.add("instanceGroups", Scope.LOCAL, method, handler);
        add.accept(
                "get",
                call -> view(plane.catalogs.groups.get(manager(call).path()).join(), call.links()));
        add.accept("list", call -> groups.list(call, "instanceGroup", group -> view(group, call.links())));
        add.accept("POST listInstances", this::listInstances);
        add.accept(
                "POST setNamedPorts",
                call -> groups.patch(
                        manager(call),
                        GroupMethods.type(call),
                        MergePatch.apply(
                                Json.of("namedPorts", new JsonArray()),
                                Json.withoutNulls(call.body()).getAsJsonObject())));
    }

    private static Call manager(Call call) {
        return call.about(GroupMethods.GROUPS, call.name());
    }

    private static JsonObject view(InstanceGroupManager group, Links links) {
        JsonObject json = new ToJson(links).message(group);
        json.keySet().retainAll(Set.of("id", "name", "creationTimestamp", "zone", "region", "namedPorts"));
        return Json.with(
                json,
                "kind",
                "compute#instanceGroup",
                "size",
                GroupRules.running(group.getStatus().getZonesMap()),
                "fingerprint",
                StandardMethods.fingerprint(group),
                "selfLink",
                links.of(Links.instanceGroup(group.getPath())));
    }

    private JsonObject listInstances(Call call) {
        InstanceGroupManager group =
                plane.catalogs.groups.get(manager(call).path()).join();
        JsonArray ports = Json.array(group.getNamedPortsList(), new ToJson(call.links())::message);
        boolean onlyRunning = new JsonPrimitive("RUNNING").equals(call.body().get("instanceState"));
        Page<ManagedInstance> page =
                plane.groups.listInstances(GroupMethods.page(manager(call))).join();
        List<ManagedInstance> listed = page.items().stream()
                .filter(instance -> onlyRunning
                        ? instance.getInstanceStatus() == InstanceStatus.Value.RUNNING
                        : InstanceMethods.exists(instance))
                .toList();
        return Listings.page(
                call,
                "items",
                new Page<>(listed, page.nextToken()),
                instance -> Json.of(
                        "instance",
                        call.links().of(instance.getInstance()),
                        "status",
                        InstanceMethods.status(instance),
                        "namedPorts",
                        ports));
    }
}
