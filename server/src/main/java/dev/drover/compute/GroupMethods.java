package dev.drover.compute;

import com.google.common.collect.Lists;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.drover.control.ControlPlane;
import dev.drover.control.OperationLog;
import dev.drover.engine.group.InstanceRequests;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.v1.ActRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A group's own methods: its size, its template, and its particular instances. */
final class GroupMethods {
    static final String GROUPS = "instanceGroupManagers";

    private static final Map<String, ActRequest.Verb> VERBS = Map.of(
            "deleteInstances", ActRequest.Verb.DELETE,
            "abandonInstances", ActRequest.Verb.ABANDON,
            "recreateInstances", ActRequest.Verb.RECREATE,
            "applyUpdatesToInstances", ActRequest.Verb.APPLY_UPDATES,
            "stopInstances", ActRequest.Verb.STOP,
            "suspendInstances", ActRequest.Verb.SUSPEND,
            "startInstances", ActRequest.Verb.START,
            "resumeInstances", ActRequest.Verb.START);

    private final ControlPlane plane;
    private final StandardMethods<InstanceGroupManager> groups;
    private final Operations operations;

    GroupMethods(ControlPlane plane, StandardMethods<InstanceGroupManager> groups, Operations operations) {
        this.plane = plane;
        this.groups = groups;
        this.operations = operations;
    }

    void addTo(Methods methods) {
        BiConsumer<String, Function<Call, JsonObject>> add =
                (method, handler) -> methods.add(GROUPS, Scope.LOCAL, method, handler);
        VERBS.forEach((method, verb) -> add.accept("POST " + method, call -> act(call, verb)));
        add.accept("POST resize", this::resize);
        add.accept("POST listManagedInstances", this::listInstances);
        add.accept(
                "GET listErrors",
                call -> Listings.page(
                        call,
                        "items",
                        plane.groups.listErrors(page(call)).join(),
                        error -> error(error, call.links())));
        add.accept(
                "POST setInstanceTemplate",
                call -> groups.patch(call, type(call), Json.of("instanceTemplate", call.member("instanceTemplate"))));
        add.accept(
                "POST setTargetPools",
                call -> groups.patch(
                        call,
                        type(call),
                        Json.of(
                                "targetPools",
                                Json.items(call.body().get("targetPools"), FieldPath.of("targetPools")))));
    }

    static String type(Call call) {
        return "compute." + call.collection() + "." + call.action();
    }

    static GroupPageRequest page(Call call) {
        return GroupPageRequest.newBuilder()
                .setPath(call.path())
                .setPageSize(Listings.pageSize(call))
                .setPageToken(call.parameter("pageToken"))
                .build();
    }

    private JsonObject resize(Call call) {
        int size = call.number("size").orElseThrow(() -> Failure.parameter("size", null, "Add ?size=N to the URL."));
        return operations.perform(call, type(call), () -> {
            plane.groups.resizeNow(call.path(), size);
            return OperationLog.Effect.on(plane.catalogs.groups.table().get(call.path()));
        });
    }

    private JsonObject act(Call call, ActRequest.Verb verb) {
        JsonObject body = call.body().deepCopy();
        // Drover stops and suspends an instance whether or not its health is known.
        Stream.of("forceStop", "forceSuspend").forEach(body::remove);
        JsonElement all = body.remove("allInstances");
        boolean everyInstance = verb == ActRequest.Verb.APPLY_UPDATES
                && !Json.isEmpty(all)
                && Json.truth(all, FieldPath.of("allInstances"));
        ActRequest request = FromJson.merge(body, ActRequest.newBuilder(), FieldPath.ROOT)
                .setPath(call.path())
                .setVerb(verb)
                .build();
        return operations.perform(call, type(call), () -> {
            InstanceGroupManager group = plane.catalogs.groups.table().get(call.path());
            if (!everyInstance) {
                return OperationLog.Effect.on(group, plane.groups.actNow(request));
            }
            Lists.partition(plane.groups.members(call.path()), InstanceRequests.MOST)
                    .forEach(names -> plane.groups.actNow(request.toBuilder()
                            .clearInstances()
                            .addAllInstances(names)
                            .build()));
            return OperationLog.Effect.on(group);
        });
    }

    private JsonObject listInstances(Call call) {
        InstanceGroupManager group = plane.catalogs.groups.get(call.path()).join();
        return Listings.page(
                call,
                "managedInstances",
                plane.groups.listInstances(page(call)).join(),
                instance -> instance(instance, group, call.links()));
    }

    private static JsonObject instance(ManagedInstance instance, InstanceGroupManager group, Links links) {
        ToJson writer = new ToJson(links);
        String link = links.of(instance.getInstance());
        JsonObject json =
                Json.of("name", instance.getName(), "instance", link, "currentAction", instance.getCurrentAction());
        if (InstanceMethods.exists(instance)) {
            Json.with(
                    json,
                    "id",
                    Long.toString(instance.getId()),
                    "instanceStatus",
                    InstanceMethods.managedStatus(instance));
        }
        if (instance.hasVersion()) {
            json.add("version", writer.message(instance.getVersion()));
        }
        GroupRules.autohealing(group)
                .ifPresent(policy -> Json.with(
                        json,
                        "instanceHealth",
                        List.of(Json.of(
                                "healthCheck",
                                links.of(policy.getHealthCheck()),
                                "detailedHealthState",
                                instance.getHealth()))));
        if (instance.hasLastAttempt()) {
            json.add("lastAttempt", Json.of("errors", writer.message(instance.getLastAttempt())));
        }
        if (instance.hasPreservedStateFromConfig()) {
            json.add("preservedStateFromConfig", writer.message(instance.getPreservedStateFromConfig()));
        }
        if (instance.hasPreservedStateFromPolicy()) {
            json.add("preservedStateFromPolicy", writer.message(instance.getPreservedStateFromPolicy()));
        }
        if (GroupRules.isFlexible(group)) {
            json.add("propertiesFromFlexibilityPolicy", Json.of("machineType", instance.getMachineType()));
        }
        return json;
    }

    private static JsonObject error(InstanceError error, Links links) {
        JsonObject json = new ToJson(links).message(error);
        json.getAsJsonObject("instanceActionDetails")
                .addProperty(
                        "instance", links.of(error.getInstanceActionDetails().getInstance()));
        return json;
    }
}
