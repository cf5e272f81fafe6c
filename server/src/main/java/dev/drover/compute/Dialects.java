package dev.drover.compute;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import dev.drover.control.catalog.Catalog;
import dev.drover.resources.FieldPath;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.BackendService;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.StatusDetail;
import org.jspecify.annotations.Nullable;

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

    static final Dialect<BackendService> BACKEND_SERVICE = new Dialect<>() {
        // Over REST no draining timeout means none: the provider sends its own default, and leaves a 0 out.
        @Override
        public void write(
                Catalog<BackendService> catalog,
                @Nullable BackendService stored,
                BackendService request,
                JsonObject sent) {
            BackendService.Builder service = request.toBuilder();
            service.getConnectionDrainingBuilder()
                    .setDrainingTimeoutSec(request.getConnectionDraining().getDrainingTimeoutSec());
            Dialect.super.write(catalog, stored, service.build(), sent);
        }
    };

    static final Dialect<Reservation> RESERVATION = ready();
    static final Dialect<ResourcePolicy> RESOURCE_POLICY = ready();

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
