package dev.drover.compute;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Refusal;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The fields whose shape in Compute's JSON differs from their shape in a message. */
final class Forms {
    /** Both directions, between the JSON that a field would plainly have and Compute's. */
    record Form(
            BiFunction<JsonElement, Links, JsonElement> write, BiFunction<JsonElement, FieldPath, JsonElement> read) {}

    private static final Form PLAIN = new Form((plain, _) -> plain, (sent, _) -> sent);
    private static final Form LONG = new Form((plain, _) -> new JsonPrimitive(plain.getAsString()), PLAIN.read());

    private static final Map<String, Form> BY_FIELD = Map.ofEntries(
            Map.entry("InstanceProperties.tags", wrapped("items")),
            Map.entry("InstanceProperties.metadata", new Form((plain, _) -> writeMetadata(plain), Forms::readMetadata)),
            Map.entry(
                    "InstanceProperties.reservation_affinity",
                    new Form((plain, _) -> writeAffinity(plain), Forms::readAffinity)),
            Map.entry(
                    "AttachedDisk.guest_os_features",
                    new Form(
                            (plain, _) -> Json.array(plain.getAsJsonArray(), type -> Json.of("type", type)),
                            (sent, at) -> Json.array(
                                    Json.items(sent, at),
                                    feature -> new JsonPrimitive(
                                            Json.text(Json.object(feature, at).get("type"), at.field("type")))))),
            Map.entry("InstanceGroupManager.stateful_policy", wrapped("preservedState")),
            Map.entry("InstanceGroupManager.all_instances_config", wrapped("properties")),
            Map.entry(
                    "InstanceGroupManager.auto_healing_policies",
                    new Form(
                            PLAIN.write(),
                            // A client removes the policy by sending an empty one.
                            (sent, _) -> Json.isEmpty(sent) ? new JsonArray() : sent)),
            Map.entry("AutoscalingPolicy.scale_in_control", new Form(PLAIN.write(), Forms::readScaleInControl)),
            Map.entry("StatefulPolicy.disks", keyed("deviceName")),
            Map.entry("StatefulPolicy.internal_ips", keyed("interfaceName")),
            Map.entry("StatefulPolicy.external_ips", keyed("interfaceName")),
            Map.entry("PreservedState.disks", keyed("deviceName")),
            Map.entry(
                    "DistributionPolicy.zones",
                    new Form(
                            (plain, links) -> Json.array(
                                    plain.getAsJsonArray(), zone -> Json.of("zone", links.zone(zone.getAsString()))),
                            (sent, at) -> Json.array(
                                    Json.items(sent, at),
                                    zone -> new JsonPrimitive(
                                            Json.text(Json.object(zone, at).get("zone"), at.field("zone")))))),
            Map.entry(
                    "GroupStatus.autoscaler",
                    new Form((plain, links) -> new JsonPrimitive(links.of(plain.getAsString())), PLAIN.read())),
            Map.entry(
                    "Backend.group",
                    new Form((plain, _) -> new JsonPrimitive(Links.instanceGroup(plain.getAsString())), PLAIN.read())),
            Map.entry(
                    "Reservation.resource_policies",
                    new Form(
                            (plain, _) ->
                                    Json.of("placement", plain.getAsJsonArray().get(0)),
                            (sent, at) ->
                                    Json.array(Json.object(sent, at).asMap().values(), link -> link))),
            Map.entry("Sharing.project_map", keyed("id")),
            Map.entry("Specific.count", LONG),
            Map.entry("Specific.in_use_count", LONG),
            Map.entry("Specific.assured_count", LONG));

    private Forms() {}

    static Form of(FieldDescriptor field) {
        return BY_FIELD.getOrDefault(field.getContainingType().getName() + "." + field.getName(), PLAIN);
    }

    private static Form wrapped(String member) {
        return new Form(
                (plain, _) -> Json.of(member, plain),
                (sent, at) -> requireNonNullElse(Json.object(sent, at).get(member), com.google.gson.JsonNull.INSTANCE));
    }

    /** A list of objects, as a map from one of their members to the rest. */
    private static Form keyed(String key) {
        return new Form(
                (plain, _) -> {
                    JsonObject map = new JsonObject();
                    plain.getAsJsonArray()
                            .forEach(item ->
                                    map.add(item.getAsJsonObject().remove(key).getAsString(), item));
                    return map;
                },
                (sent, at) -> Json.array(
                        Maps.filterValues(Json.object(sent, at).asMap(), value -> !value.isJsonNull())
                                .entrySet(),
                        entry ->
                                Json.with(Json.object(entry.getValue(), at.key(entry.getKey())), key, entry.getKey())));
    }

    /** Google's provider leaves out an amount of zero. */
    private static JsonElement readScaleInControl(JsonElement sent, FieldPath at) {
        JsonObject control = Json.object(sent, at).deepCopy();
        if (!control.isEmpty()
                && (!control.has("maxScaledInReplicas") || Json.isEmpty(control.get("maxScaledInReplicas")))) {
            control.add("maxScaledInReplicas", Json.of("fixed", 0));
        }
        return control;
    }

    private static JsonElement writeMetadata(JsonElement plain) {
        return Json.of(
                "kind",
                "compute#metadata",
                "items",
                Json.array(
                        plain.getAsJsonObject().entrySet(),
                        entry -> Json.of("key", entry.getKey(), "value", entry.getValue())));
    }

    private static JsonElement readMetadata(JsonElement sent, FieldPath at) {
        JsonObject map = new JsonObject();
        FieldPath items = at.field("items");
        for (JsonElement item : Json.items(Json.object(sent, at).get("items"), items)) {
            JsonObject entry = Json.object(item, items);
            String key = Json.text(entry.get("key"), items.field("key"));
            if (map.has(key)) {
                throw Refusal.invalid(items.toString(), key, "Two items have this key. Remove one.");
            }
            map.add(key, Json.isEmpty(entry.get("value")) ? new JsonPrimitive("") : entry.get("value"));
        }
        return map;
    }

    private static JsonElement writeAffinity(JsonElement plain) {
        JsonObject affinity = plain.getAsJsonObject();
        if (affinity.remove("specificReservation") instanceof JsonObject specific) {
            specific.asMap().forEach(affinity::add);
        }
        return affinity;
    }

    private static JsonElement readAffinity(JsonElement sent, FieldPath at) {
        JsonObject affinity = Json.object(sent, at);
        JsonObject specific = new JsonObject();
        Stream.of("key", "values").forEach(member -> specific.add(member, affinity.remove(member)));
        return Json.isEmpty(specific) ? affinity : Json.with(affinity, "specificReservation", specific);
    }
}
