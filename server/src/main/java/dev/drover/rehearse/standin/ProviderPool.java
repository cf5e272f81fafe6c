package dev.drover.rehearse.standin;

import com.google.protobuf.ByteString;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one provider. A process can be configured only once, so each distinct provider block gets one, and keeps
 * it for all the steps of a command.
 */
final class ProviderPool implements AutoCloseable {
    interface Starter {
        RealProvider start() throws IOException;
    }

    /** @param reply what it answered when it was configured */
    record Configured(RealProvider provider, ByteString reply) {}

    /** It also answers the calls that need no configuration. */
    final RealProvider first;

    private final Starter starter;
    private final List<RealProvider> started = new ArrayList<>();
    private final Map<ByteString, Configured> configured = new HashMap<>();
    private Wire.@Nullable LazySchemaReply schema;

    ProviderPool(Starter starter) throws IOException {
        this.starter = starter;
        first = starter.start();
        started.add(first);
    }

    synchronized Wire.LazySchemaReply schema() throws IOException {
        if (schema == null) {
            schema = Wire.LazySchemaReply.parseFrom(first.schema());
        }
        return schema;
    }

    synchronized Configured configure(String method, ByteString request) throws IOException {
        Configured found = configured.get(request);
        if (found == null) {
            boolean needsSchemaCall = !schema().getServerCapabilities().getGetProviderSchemaOptional();
            RealProvider provider = first;
            if (!configured.isEmpty()) {
                provider = starter.start();
                started.add(provider);
                if (needsSchemaCall) {
                    var _ = provider.schema();
                }
            }
            found = new Configured(provider, provider.call(method, request));
            configured.put(request, found);
        }
        return found;
    }

    @Override
    public synchronized void close() {
        started.forEach(RealProvider::close);
    }
}
