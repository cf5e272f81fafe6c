package dev.drover.rehearse.standin;

import static org.msgpack.value.ValueFactory.newArray;
import static org.msgpack.value.ValueFactory.newNil;

import com.google.common.collect.Maps;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.msgpack.value.Value;

/**
 * The settings of a real resource that an emulator would refuse, such as a backend that is a stand-in. They are kept from
 * Google's provider and put back into its answer, so the rest of the resource has its effect.
 */
record Withheld(String type, Scene scene) {
    private static final String BACKENDS = "backend";

    Wire.Packed hide(Wire.Packed state) throws IOException {
        Map<String, Value> members = Packs.members(Packs.unpack(state));
        Map<String, Value> shown = shown(members);
        return shown.equals(members) ? state : Packs.pack(Packs.object(shown));
    }

    /** @param whole the state before anything was hidden */
    Wire.Packed restore(Wire.Packed whole, Wire.Packed answer) throws IOException {
        Map<String, Value> before = Packs.members(Packs.unpack(whole));
        Map<String, Value> after = Packs.members(Packs.unpack(answer));
        Set<String> hidden =
                Maps.difference(before, shown(before)).entriesDiffering().keySet();
        if (hidden.isEmpty() || after.isEmpty()) {
            return answer;
        }
        for (String name : hidden) {
            Value given = settled(before.getOrDefault(name, newNil()));
            after.merge(
                    name,
                    given,
                    (answered, _) -> name.equals(BACKENDS)
                            ? newArray(Stream.concat(
                                            Packs.items(answered).stream(),
                                            Packs.items(given).stream().filter(backend -> !isOfGroup(backend)))
                                    .toList())
                            : given);
        }
        return Packs.pack(Packs.object(after));
    }

    private Map<String, Value> shown(Map<String, Value> members) {
        Map<String, Value> shown = new TreeMap<>(members);
        if (type.endsWith("_backend_service")) {
            shown.computeIfPresent(BACKENDS, (_, backends) -> only(backends, this::isOfGroup));
            Stream.of("security_policy", "edge_security_policy")
                    .forEach(name -> shown.computeIfPresent(
                            name, (_, policy) -> Packs.text(policy).isEmpty() ? policy : newNil()));
        } else if (type.endsWith("_instance_template")) {
            shown.computeIfPresent("resource_policies", (_, policies) -> only(policies, this::isPlacement));
            shown.computeIfPresent("reservation_affinity", (_, affinities) -> only(affinities, this::canBeMet));
            if (scene.emulator().filter(Scene.Emulator::hasPools).isEmpty()) {
                shown.computeIfPresent("scheduling", (_, blocks) -> withoutNodeAffinities(blocks));
            }
        } else if (type.endsWith("_health_check")) {
            // An emulator's instances are always healthy, so the protocol makes no difference.
            for (Value check : Packs.items(members.getOrDefault("grpc_tls_health_check", newNil()))) {
                Map<String, Value> plain = Packs.members(check);
                plain.put("port_name", newNil());
                shown.putAll(Map.of(
                        "grpc_health_check", newArray(Packs.object(plain)), "grpc_tls_health_check", newArray()));
            }
        }
        return shown;
    }

    private boolean isOfGroup(Value backend) {
        return exists(Kinds.GROUP, Paths.ofManager(Paths.ofLink(Packs.text(Packs.get(backend, "group")))));
    }

    /** A bare name cannot be looked up, so the emulator is left to judge it. */
    private boolean isPlacement(Value link) {
        return !Packs.text(link).contains("/") || exists(Kinds.RESOURCE_POLICY, Paths.ofLink(Packs.text(link)));
    }

    private boolean canBeMet(Value affinity) {
        return Packs.items(Packs.get(affinity, "specific_reservation")).stream()
                .allMatch(specific -> Packs.items(Packs.get(specific, "values")).stream()
                        .map(name -> Paths.name(Packs.text(name)))
                        .anyMatch(name -> scene.isPlanned(Kinds.RESERVATION.collection(), name)
                                || scene.emulator()
                                        .filter(running -> running.hasReservation(name))
                                        .isPresent()));
    }

    private static Value withoutNodeAffinities(Value scheduling) {
        return Packs.items(scheduling).stream()
                .filter(block ->
                        !Packs.items(Packs.get(block, "node_affinities")).isEmpty())
                .map(Packs::members)
                .<Value>map(members -> newArray(Packs.object(Maps.transformEntries(
                        members, (name, value) -> name.equals("node_affinities") ? newArray() : value))))
                .findFirst()
                .orElse(scheduling);
    }

    private boolean exists(Kind<?> kind, String path) {
        return scene.emulator().filter(running -> running.has(kind, path)).isPresent();
    }

    private static Value only(Value items, Predicate<Value> kept) {
        return items.isArrayValue()
                ? newArray(Packs.items(items).stream().filter(kept).toList())
                : items;
    }

    /** The provider never saw these values, so what it would have chosen for them stays empty. */
    private static Value settled(Value value) {
        if (value.isArrayValue()) {
            return newArray(Packs.items(value).stream().map(Withheld::settled).toList());
        }
        return value.isMapValue()
                ? Packs.object(Maps.transformValues(Packs.members(value), Withheld::settled))
                : value.isExtensionValue() ? newNil() : value;
    }
}
