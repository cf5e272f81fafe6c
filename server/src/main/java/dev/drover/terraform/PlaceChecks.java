package dev.drover.terraform;

import dev.drover.client.ClientException;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Value;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.terraform.protocol.Plugin;
import dev.drover.v1.Zone;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks at plan time that the server has the zones which a group or a reservation names, and lets its project use them. */
record PlaceChecks(HclResource<?> type, Session session) {
    private static final List<String> ATTRIBUTES = List.of("zone", "region", "distribution_policy_zones");

    /** Most plans need no server: a zone admits the default project unless an admin has said otherwise. */
    Optional<Supplier<List<Complaint>>> of(Value prior, Value config, Plugin.Planned planned) {
        Value state = planned.state();
        if (config.isNull() || !(type.kind().equals(Kinds.GROUP) || type.kind().equals(Kinds.RESERVATION))) {
            return Optional.empty();
        }
        boolean replaces = !planned.replacedBy().isEmpty();
        boolean moves = ATTRIBUTES.stream().anyMatch(name -> !state.get(name).equals(prior.get(name)));
        boolean mayBeRefused = moves && !state.get("project").textOrEmpty().equals(Paths.DEFAULT_PROJECT);
        return replaces || mayBeRefused ? Optional.of(() -> check(config, state, replaces)) : Optional.empty();
    }

    private List<Complaint> check(Value config, Value state, boolean replaces) {
        try {
            return session.call(Session.READ_TIMEOUT, server -> {
                List<Zone> zones = server.resources(Zone.getDefaultInstance()).list("", "");
                List<Complaint> complaints = new ArrayList<>(replaces ? missing(config, zones) : List.of());
                closed(state, zones, server.info().getEmulated()).ifPresent(complaints::add);
                return complaints;
            });
        } catch (ClientException | StatusRuntimeException _) {
            // With -refresh=false, or nothing to refresh, a plan needs no server.
            return List.of();
        }
    }

    private static List<String> names(Value attribute) {
        return Stream.concat(Stream.of(attribute), attribute.elements().stream())
                .map(place -> Paths.name(place.textOrEmpty()))
                .filter(place -> !place.isEmpty())
                .toList();
    }

    /** A replacement deletes first, so a mistyped place would otherwise cost the old resource. */
    private List<Complaint> missing(Value config, List<Zone> zones) {
        Set<String> places = new HashSet<>(session.plannedPlaces());
        zones.forEach(zone -> places.addAll(List.of(zone.getName(), zone.getRegion())));
        return ATTRIBUTES.stream()
                .flatMap(
                        attribute -> names(config.get(attribute)).stream()
                                .filter(place -> !places.contains(place))
                                .map(
                                        place -> Complaint.invalid(
                                                attribute,
                                                place,
                                                "The server has no such place, so the old resource would be deleted and no new one made. Correct it, or refer to the drover_zone that creates it.")))
                .toList();
    }

    /** Zones that this same plan writes are left to the apply. */
    private Optional<Complaint> closed(Value state, List<Zone> zones, boolean emulated) {
        String project = state.get("project").textOrEmpty();
        List<String> listed = names(state.get(state.get("zone").isNull() ? "distribution_policy_zones" : "zone"));
        List<String> region = names(state.get("region"));
        List<Zone> used = zones.stream()
                .filter(zone -> listed.isEmpty() ? region.contains(zone.getRegion()) : listed.contains(zone.getName()))
                .toList();
        List<String> closed = used.stream()
                .filter(zone -> !ZoneRules.admits(zone, !emulated && zone.getDriver() != Zone.Driver.SIM, project))
                .map(Zone::getName)
                .filter(zone -> !session.plannedPlaces().contains(zone))
                .toList();
        // A group that lists no zones takes those that admit it, so one is enough.
        boolean hasChoice = listed.isEmpty()
                && (closed.size() < used.size() || !Collections.disjoint(region, session.plannedPlaces()));
        return project.isEmpty() || closed.isEmpty() || hasChoice
                ? Optional.empty()
                : Optional.of(Complaint.invalid("project", project, ZoneRules.refusal(project, closed)));
    }
}
