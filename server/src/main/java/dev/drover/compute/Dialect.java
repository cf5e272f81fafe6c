package dev.drover.compute;

import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import dev.drover.control.catalog.Catalog;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one kind of resource departs from what its message would give. */
interface Dialect<T extends Message> {
    /** Adds what Compute Engine would return as well. */
    default void decorate(T resource, JsonObject json, Links links) {}

    /** Rewrites a body before it is read. */
    default void prepare(JsonObject sent) {}

    /** Stores a request. It runs on the loop. */
    default void write(Catalog<T> catalog, @Nullable T stored, T request, JsonObject sent) {
        if (stored == null) {
            catalog.insert(catalog.kind().normalize(request));
        } else {
            catalog.replace(stored, request);
        }
    }

    /** A resource that exists without having been created. */
    default Optional<JsonObject> builtIn(Call call) {
        return Optional.empty();
    }
}
