package dev.drover.compute;

import static java.util.stream.Collectors.groupingBy;

import com.google.gson.JsonObject;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Page;
import dev.drover.resources.Refusal;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.ListRequest;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Zones and regions, which every project shares. */
final class PlaceMethods {
    private final Catalog<Zone> zones;

    PlaceMethods(Catalog<Zone> zones) {
        this.zones = zones;
    }

    void addTo(Methods methods) {
        add(methods, "zone", call -> {
            SortedMap<String, JsonObject> views = new TreeMap<>();
            all().forEach(zone -> views.put(zone.getName(), zone(zone, call.links())));
            return views;
        });
        add(methods, "region", call -> {
            SortedMap<String, JsonObject> views = new TreeMap<>();
            all().stream()
                    .collect(groupingBy(Zone::getRegion))
                    .forEach((name, members) -> views.put(name, region(name, members, call.links())));
            return views;
        });
    }

    private static void add(Methods methods, String type, Function<Call, SortedMap<String, JsonObject>> views) {
        methods.add(
                type + "s",
                Scope.PROJECT,
                "get",
                call -> Optional.ofNullable(views.apply(call).get(call.name()))
                        .orElseThrow(() -> Refusal.notFound(call.path())));
        methods.add(
                type + "s",
                Scope.PROJECT,
                "list",
                call -> Listings.of(
                        call,
                        type,
                        token -> Page.of(views.apply(call), token, Integer.MAX_VALUE, _ -> true, view -> view),
                        view -> view.get("name").getAsString(),
                        view -> view));
    }

    private List<Zone> all() {
        return Page.all(token ->
                zones.list(ListRequest.newBuilder().setPageToken(token).build()).join());
    }

    private static JsonObject zone(Zone zone, Links links) {
        return Json.of(
                "kind", "compute#zone",
                "id", Long.toString(zone.getId()),
                "name", zone.getName(),
                "description", zone.getDescription(),
                "creationTimestamp", zone.getCreationTimestamp(),
                "status", ZoneRules.isUp(zone) ? "UP" : "DOWN",
                "region", links.region(zone.getRegion()),
                "selfLink", links.zone(zone.getName()));
    }

    private static JsonObject region(String name, List<Zone> members, Links links) {
        return Json.of(
                "kind",
                "compute#region",
                "name",
                name,
                "status",
                members.stream().allMatch(Zone::getDown) ? "DOWN" : "UP",
                "zones",
                members.stream().map(zone -> links.zone(zone.getName())).toList(),
                "selfLink",
                links.region(name));
    }
}
