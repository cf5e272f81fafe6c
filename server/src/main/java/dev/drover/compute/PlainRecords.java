package dev.drover.compute;

import com.google.gson.JsonObject;
import dev.drover.control.catalog.Catalog;
import dev.drover.state.PlainRecord;
import java.util.List;
import java.util.Optional;

/** Networks and the like, which an emulator keeps so that real configurations apply. */
final class PlainRecords implements Dialect<PlainRecord> {
    private PlainRecords() {}

    static void addTo(Methods methods, List<Catalog<PlainRecord>> catalogs, Operations operations) {
        for (Catalog<PlainRecord> catalog : catalogs) {
            var records = new StandardMethods<>(catalog, new PlainRecords(), operations);
            records.addTo(methods);
            if (catalog.kind().collection().equals("subnetworks")) {
                methods.add(
                        "subnetworks",
                        Scope.REGIONAL,
                        "POST setPrivateIpGoogleAccess",
                        call -> records.patch(call, call.action(), call.body()));
            }
        }
        // The provider lists a new network's routes, to delete them.
        methods.add("routes", Scope.GLOBAL, "list", _ -> Json.of("kind", "compute#routeList"));
    }

    @Override
    public Optional<JsonObject> builtIn(Call call) {
        if (!call.name().equals("default") || !call.collection().endsWith("networks")) {
            return Optional.empty();
        }
        Links links = call.links();
        JsonObject json = Json.of("name", "default", "id", "1", "selfLink", links.of(call.path()));
        return Optional.of(
                call.collection().equals("networks")
                        ? Json.with(json, "kind", "compute#network", "autoCreateSubnetworks", true)
                        : Json.with(
                                json,
                                "kind",
                                "compute#subnetwork",
                                "region",
                                links.inProject(call.location()),
                                "network",
                                links.inProject("global/networks/default"),
                                "ipCidrRange",
                                "10.128.0.0/20"));
    }
}
