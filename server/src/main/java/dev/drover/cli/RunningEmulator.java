package dev.drover.cli;

import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.rehearse.standin.Scene;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Refusal;
import dev.drover.simulate.Destination;
import dev.drover.simulate.Loader;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.util.List;

/** The emulator of an import or a rehearsal. What is there already is brought up to date, so that an import can be repeated. */
record RunningEmulator(Connection server) implements Destination, Scene.Emulator {
    @Override
    public boolean hasGroup(String path) {
        return server.resources(InstanceGroupManager.getDefaultInstance())
                .find(path)
                .isPresent();
    }

    @Override
    public synchronized void provide(String path) {
        Loader.plain(path)
                .filter(plain -> server.resources(plain.getDefaultInstanceForType())
                        .find(path)
                        .isEmpty())
                .ifPresent(plain -> put(Kinds.of(plain), plain));
    }

    @Override
    public List<Zone> zones() {
        return server.resources(Zone.getDefaultInstance()).list("", "");
    }

    @Override
    public void put(Kind<?> kind, Message resource) {
        Resources<Message> api = server.resources(resource.getDefaultInstanceForType());
        try {
            if (api.find(kind.path(resource)).isEmpty()) {
                api.create(resource);
            } else if (kind.isUpdatable()) {
                api.update(resource);
            }
        } catch (StatusRuntimeException e) {
            if (Connection.isLost(e)) {
                throw e;
            }
            throw new Refusal(Refusal.Code.CONDITION_NOT_MET, server.explain(e));
        }
    }
}
