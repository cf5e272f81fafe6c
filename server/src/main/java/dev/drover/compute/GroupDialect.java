package dev.drover.compute;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Catalog;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Kinds;
import dev.drover.resources.Refusal;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.UpdatePolicy;
import dev.drover.v1.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class GroupDialect implements Dialect<InstanceGroupManager> {
    private static final List<String> ACTIONS = List.of(
            "none",
            "creating",
            "creatingWithoutRetries",
            "verifying",
            "recreating",
            "deleting",
            "abandoning",
            "restarting",
            "refreshing",
            "starting",
            "stopping",
            "suspending",
            "resuming");

    private final ControlPlane plane;

    GroupDialect(ControlPlane plane) {
        this.plane = plane;
    }

    @Override
    public void decorate(InstanceGroupManager group, JsonObject json, Links links) {
        // The official provider would see an empty object as a block to remove.
        json.asMap().values().removeIf(member -> member.isJsonObject() && Json.isEmpty(member));
        int size = group.getStatus().getTargetSize();
        JsonObject actions = new JsonObject();
        ACTIONS.forEach(action -> actions.addProperty(action, group.getCurrentActionsOrDefault(action, 0)));
        Json.with(
                json,
                "targetSize",
                size,
                "currentActions",
                actions,
                "instanceGroup",
                links.of(Links.instanceGroup(group.getPath())));

        int canaries = group.getVersionsList().stream()
                .mapToInt(version -> GroupRules.canarySize(version.getTargetSize(), size))
                .sum();
        for (int i = 0; i < group.getVersionsCount(); i++) {
            Version version = group.getVersions(i);
            JsonObject shown = json.getAsJsonArray("versions").get(i).getAsJsonObject();
            boolean canary = GroupRules.isCanary(version);
            shown.add(
                    "targetSize",
                    amount(
                            version.getTargetSize(),
                            canary ? GroupRules.canarySize(version.getTargetSize(), size) : size - canaries,
                            links));
            if (!canary) {
                json.add("instanceTemplate", shown.get("instanceTemplate"));
            }
        }
        decorateUpdatePolicy(group, json.getAsJsonObject("updatePolicy"), links);
    }

    private static void decorateUpdatePolicy(InstanceGroupManager group, JsonObject json, Links links) {
        UpdatePolicy policy = group.getUpdatePolicy();
        int size = group.getStatus().getTargetSize();
        int zones = GroupRules.zones(group).size();
        FixedOrPercent surge = orFixed(policy.getMaxSurge(), GroupRules.recreates(group) ? 0 : zones);
        FixedOrPercent unavailable = orFixed(policy.getMaxUnavailable(), zones);
        json.add("maxSurge", amount(surge, surge.getFixed() + Math.ceilDiv(surge.getPercent() * size, 100), links));
        json.add(
                "maxUnavailable",
                amount(unavailable, unavailable.getFixed() + unavailable.getPercent() * size / 100, links));
        if (GroupRules.redistributes(group)) {
            json.addProperty("instanceRedistributionType", "PROACTIVE");
        }
    }

    private static FixedOrPercent orFixed(FixedOrPercent amount, int fallback) {
        return GroupRules.isSet(amount)
                ? amount
                : FixedOrPercent.newBuilder().setFixed(fallback).build();
    }

    private static JsonObject amount(FixedOrPercent amount, int calculated, Links links) {
        return Json.with(new ToJson(links).message(amount), "calculated", calculated);
    }

    @Override
    public void prepare(JsonObject sent) {
        sent.remove("instanceGroup");
        JsonElement template = sent.remove("instanceTemplate");
        if (!Json.isEmpty(template) && Json.isEmpty(sent.get("versions"))) {
            sent.add(
                    "versions",
                    Json.array(
                            List.of(Json.text(template, FieldPath.of("instanceTemplate"))),
                            link -> Json.of("instanceTemplate", link)));
        }
    }

    @Override
    public void write(
            Catalog<InstanceGroupManager> groups,
            @Nullable InstanceGroupManager stored,
            InstanceGroupManager request,
            JsonObject sent) {
        InstanceGroupManager.Builder group = withoutEmptyPolicies(Kinds.GROUP.normalize(request));
        group.getVersionsBuilderList()
                .forEach(version ->
                        version.setInstanceTemplate(plane.catalogs.templates.byName(version.getInstanceTemplate())));
        if (stored == null) {
            groups.insert(group.build());
            return;
        }
        List<String> zones = group.getDistributionPolicy().getZonesList();
        if (!zones.isEmpty() && !zones.equals(GroupRules.zones(stored))) {
            throw Refusal.invalid(
                    "distribution_policy.zones",
                    zones,
                    "Compute Engine fixes a group's zones at creation. Create a new group.");
        }
        // A client that sends back the size that it read, which may be the autoscaler's, asks for no change.
        boolean resizes = !Json.isEmpty(sent.get("targetSize"))
                && request.getTargetSize()
                        != groups.view(stored.getPath()).getStatus().getTargetSize();
        groups.replace(
                stored,
                group.setTargetSize(resizes ? request.getTargetSize() : stored.getTargetSize())
                        .build());
        if (resizes) {
            plane.groups.resizeNow(stored.getPath(), request.getTargetSize());
        }
    }

    /** The official provider sends an empty object for each block that a configuration lacks. */
    private static InstanceGroupManager.Builder withoutEmptyPolicies(InstanceGroupManager group) {
        InstanceGroupManager.Builder builder = group.toBuilder();
        group.getAllFields().forEach((field, value) -> {
            if (value instanceof Message policy && policy.getSerializedSize() == 0) {
                builder.clearField(field);
            }
        });
        builder.getVersionsBuilderList().stream()
                .filter(version -> !GroupRules.isSet(version.getTargetSize()))
                .forEach(Version.Builder::clearTargetSize);
        return builder;
    }
}
