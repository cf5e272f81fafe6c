package dev.drover.compute;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.drover.control.ControlPlane;
import dev.drover.control.OperationLog;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Page;
import dev.drover.engine.group.InstanceRequests;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ListRequest;
import dev.drover.v1.PerInstanceConfig;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Per-instance configs, which Compute Engine has as methods of their group. */
final class InstanceConfigMethods {
    private final Catalog<PerInstanceConfig> configs;
    private final ControlPlane plane;
    private final Operations operations;

    InstanceConfigMethods(ControlPlane plane, Operations operations) {
        this.plane = plane;
        this.operations = operations;
        configs = plane.catalogs.configs;
    }

    void addTo(Methods methods) {
        BiConsumer<String, Function<Call, JsonObject>> add =
                (method, handler) -> methods.add(GroupMethods.GROUPS, Scope.LOCAL, "POST " + method, handler);
        add.accept("listPerInstanceConfigs", this::list);
        add.accept("createInstances", call -> forEach(call, "instances", (group, sent) -> create(group, sent)));
        add.accept(
                "updatePerInstanceConfigs",
                call -> forEach(call, "perInstanceConfigs", (group, sent) -> put(read(group, sent))));
        add.accept(
                "patchPerInstanceConfigs",
                call -> forEach(call, "perInstanceConfigs", (group, sent) -> patch(group, sent, call.links())));
        add.accept("deletePerInstanceConfigs", call -> forEach(call, "names", this::delete));
    }

    private JsonObject list(Call call) {
        String group = plane.catalogs.groups.get(call.path()).join().getPath();
        Page<PerInstanceConfig> page = configs.list(ListRequest.newBuilder()
                        .setParent(group)
                        .setPageSize(Listings.pageSize(call))
                        .setPageToken(call.parameter("pageToken"))
                        .build())
                .join();
        return Listings.page(
                call,
                "items",
                page,
                config -> Json.with(
                        settings(config, call.links()),
                        "status",
                        config.getStatus(),
                        "fingerprint",
                        StandardMethods.fingerprint(config)));
    }

    private static JsonObject settings(PerInstanceConfig config, Links links) {
        JsonObject json = Json.of("name", config.getName());
        return config.hasPreservedState()
                ? Json.with(json, "preservedState", new ToJson(links).message(config.getPreservedState()))
                : json;
    }

    private JsonObject forEach(Call call, String member, BiConsumer<InstanceGroupManager, JsonElement> change) {
        List<JsonElement> items = Json.items(call.member(member), FieldPath.of(member));
        if (items.size() > InstanceRequests.MOST) {
            throw Refusal.invalid(
                    member, items.size() + " items", "Send at most " + InstanceRequests.MOST + " in one call.");
        }
        return operations.perform(call, GroupMethods.type(call), () -> {
            InstanceGroupManager group = plane.catalogs.groups.table().get(call.path());
            items.forEach(item -> change.accept(group, item));
            return OperationLog.Effect.on(group);
        });
    }

    private void create(InstanceGroupManager group, JsonElement sent) {
        PerInstanceConfig config = read(group, sent);
        if (plane.groups.members(group.getPath()).contains(config.getName())) {
            throw new Refusal(
                    Refusal.Code.ALREADY_EXISTS,
                    "The instance '" + config.getName() + "' already exists. Choose another name.");
        }
        configs.insert(configs.kind().normalize(config));
    }

    private void patch(InstanceGroupManager group, JsonElement sent, Links links) {
        PerInstanceConfig stored = configs.table().find(configs.kind().path(read(group, sent.deepCopy())));
        put(read(group, stored == null ? sent : MergePatch.apply(settings(stored, links), sent.getAsJsonObject())));
    }

    private void put(PerInstanceConfig config) {
        PerInstanceConfig stored = configs.table().find(configs.kind().path(config));
        if (stored == null) {
            configs.insert(configs.kind().normalize(config));
        } else {
            configs.replace(stored, configs.kind().cast(OwnFields.keep(stored, config)));
        }
    }

    private void delete(InstanceGroupManager group, JsonElement name) {
        PerInstanceConfig stored = configs.table()
                .find(Paths.instanceConfig(group.getPath(), Paths.name(Json.text(name, FieldPath.of("names")))));
        if (stored != null) {
            // In Compute Engine this method never deletes the instance.
            configs.remove(stored.toBuilder().setRemoveInstanceOnDestroy(false).build());
        }
    }

    private static PerInstanceConfig read(InstanceGroupManager group, JsonElement sent) {
        JsonObject json = Json.object(sent, FieldPath.of("perInstanceConfigs"));
        json.remove("fingerprint");
        PerInstanceConfig.Builder config = FromJson.merge(json, PerInstanceConfig.newBuilder(), FieldPath.ROOT)
                .setProject(group.getProject())
                .setInstanceGroupManager(group.getPath());
        return (group.hasZone() ? config.setZone(group.getZone()) : config.setRegion(group.getRegion())).build();
    }
}
