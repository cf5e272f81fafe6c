package dev.drover.compute;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.state.PlainRecord;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.StatusDetail;
import java.util.Optional;

/** The dialects that take only a few lines. */
final class Dialects {
    static final Dialect<Autoscaler> AUTOSCALER = new Dialect<>() {
        @Override
        public void decorate(Autoscaler autoscaler, JsonObject json, Links links) {
            Json.items(json.get("statusDetails"), FieldPath.ROOT).stream()
                    .map(JsonElement::getAsJsonObject)
                    .filter(detail ->
                            detail.get("type").getAsString().equals(StatusDetail.Type.MISSING_CPU_DATA_POINTS.name()))
                    .forEach(detail -> detail.addProperty("type", "UNKNOWN"));
        }
    };

    static final Dialect<InstanceTemplate> TEMPLATE = new Dialect<>() {
        @Override
        public void decorate(InstanceTemplate template, JsonObject json, Links links) {
            json.add("properties", properties(template.getProperties(), links));
        }
    };

    static final Dialect<Reservation> RESERVATION = ready();
    static final Dialect<ResourcePolicy> RESOURCE_POLICY = ready();

    static final Dialect<PlainRecord> PLAIN = new Dialect<>() {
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
                                    links.inProject("global/networks/default")));
        }
    };

    private Dialects() {}

    private static <T extends Message> Dialect<T> ready() {
        return new Dialect<>() {
            @Override
            public void decorate(T resource, JsonObject json, Links links) {
                json.addProperty("status", "READY");
            }
        };
    }

    /** To Compute Engine a start-up script is metadata. */
    static JsonObject properties(InstanceProperties properties, Links links) {
        return new ToJson(links)
                .message(
                        properties.getMetadataStartupScript().isEmpty()
                                ? properties
                                : properties.toBuilder()
                                        .putMetadata("startup-script", properties.getMetadataStartupScript())
                                        .build());
    }
}
