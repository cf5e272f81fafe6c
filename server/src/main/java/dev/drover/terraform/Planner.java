package dev.drover.terraform;

import com.google.common.base.Suppliers;
import dev.drover.client.ClientException;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.ConfigChecks;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.terraform.protocol.Plugin;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Validates and plans one resource type. It needs the server only to check where a replacement would go. */
final class Planner {
    private final HclResource<?> type;
    private final Session session;
    private final ConfigChecks<?> checks;

    Planner(HclResource<?> type, Session session) {
        this.type = type;
        this.session = session;
        checks = new ConfigChecks<>(type);
    }

    /** The provider is not configured yet, so a location that is left to it counts as unknown. */
    List<Complaint> validate(Value config) {
        return checks.ofSettings(type.located(config, _ -> Missing.UNKNOWN), Instant.now());
    }

    Plugin.Planned plan(Value prior, Value config) {
        if (config.isNull()) {
            return new Plugin.Planned(Missing.NULL, List.of(), refusalToDelete(prior));
        }
        Value located = type.located(config, name -> prior.isNull() ? session.location(name) : prior.get(name));
        if (type.kind().equals(Kinds.ZONE)) {
            session.notePlanned(
                    config.get("name").textOrEmpty(), config.get("region").textOrEmpty());
        }
        Value planned = States.plan(
                type.schema(),
                located,
                prior,
                Suppliers.memoize(() -> type.asStored(located)),
                Suppliers.memoize(() -> type.asStored(prior)));
        if (planned.equals(prior)) {
            return new Plugin.Planned(prior, List.of(), ConfigChecks.ofSize(prior, located));
        }
        List<String> replacedBy = prior.isNull() ? List.of() : List.copyOf(type.replacedBy(prior, planned));
        return new Plugin.Planned(
                States.withStatusUnknown(type.schema(), planned),
                replacedBy,
                check(prior, located, !replacedBy.isEmpty()));
    }

    private List<Complaint> check(Value prior, Value config, boolean replaces) {
        for (String name : type.inheritedLocation()) {
            if (config.get(name).isNull()) {
                return List.of(Session.missing(name));
            }
        }
        List<Complaint> complaints = new ArrayList<>(checks.ofChange(prior, config, replaces));
        if (replaces) {
            complaints.addAll(refusalToDelete(prior));
        }
        return complaints;
    }

    static List<Complaint> refusalToDelete(Value prior) {
        return prior.get("deletion_policy").textOrEmpty().equals("PREVENT")
                ? List.of(Complaint.error(
                        "deletion_policy prevents this",
                        "The resource would be deleted. Set deletion_policy to DELETE, and apply that first."))
                : List.of();
    }

    /** A replacement deletes first, so a mistyped place would otherwise cost the old resource. */
    List<Complaint> missingPlaces(Value config) {
        if (!type.kind().equals(Kinds.GROUP) && !type.kind().equals(Kinds.RESERVATION)) {
            return List.of();
        }
        Set<String> places = new HashSet<>(session.plannedPlaces());
        try {
            session.call(
                            Session.READ_TIMEOUT,
                            server ->
                                    server.resources(Zone.getDefaultInstance()).list("", ""))
                    .forEach(zone -> places.addAll(List.of(zone.getName(), zone.getRegion())));
        } catch (ClientException | StatusRuntimeException _) {
            // With -refresh=false a plan needs no server.
            return List.of();
        }
        List<Complaint> complaints = new ArrayList<>();
        for (String attribute : List.of("zone", "region", "distribution_policy_zones")) {
            Stream.concat(Stream.of(config.get(attribute)), config.get(attribute).elements().stream())
                    .map(place -> Paths.name(place.textOrEmpty()))
                    .filter(place -> !place.isEmpty() && !places.contains(place))
                    .forEach(
                            place -> complaints.add(
                                    Complaint.invalid(
                                            attribute,
                                            place,
                                            "The server has no such place, so the old resource would be deleted and no new one made. Correct it, or refer to the drover_zone that creates it.")));
        }
        return complaints;
    }
}
