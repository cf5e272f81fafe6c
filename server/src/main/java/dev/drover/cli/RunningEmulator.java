package dev.drover.cli;

import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.rehearse.standin.Scene;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.References;
import dev.drover.resources.Refusal;
import dev.drover.simulate.Destination;
import dev.drover.simulate.Loader;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Optional;

/** The emulator of an import or a rehearsal. What is there already is brought up to date, so that an import can be repeated. */
record RunningEmulator(Connection server) implements Destination, Scene.Emulator {
    @Override
    public boolean has(Kind<?> kind, String path) {
        return path.startsWith("projects/")
                && Paths.collection(path).equals(kind.collection())
                && server.resources(kind.prototype()).find(path).isPresent();
    }

    @Override
    public boolean hasReservation(String name) {
        return !server.resources(Reservation.getDefaultInstance())
                .list("", name)
                .isEmpty();
    }

    @Override
    public boolean hasPools() {
        return zones().stream().anyMatch(zone -> zone.getPoolsCount() > 0);
    }

    @Override
    public synchronized boolean provide(String path) {
        Optional<Message> plain = Loader.plain(path).filter(resource -> !has(Kinds.of(resource), path));
        plain.ifPresent(resource -> {
            for (String needed : References.of(resource).values()) {
                var _ = provide(needed);
            }
            put(Kinds.of(resource), resource);
        });
        return plain.isPresent();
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
