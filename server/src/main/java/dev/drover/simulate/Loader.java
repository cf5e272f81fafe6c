package dev.drover.simulate;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import dev.drover.plan.PlanFile;
import dev.drover.plan.PlannedResource;
import dev.drover.resources.Fields;
import dev.drover.resources.GroupRules;
import dev.drover.resources.HealthCheckRules;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.References;
import dev.drover.resources.Refusal;
import dev.drover.v1.BackendService;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Version;
import dev.drover.v1.Zone;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Puts a plan's resources into an emulator, in order, with stand-ins for what they use that the plan lacks. */
public final class Loader {
    /** @param invalid whether a server would refuse it too */
    public record Skip(String address, String reason, boolean invalid) {}

    private static final List<Kind<?>> ORDER = List.of(
            Kinds.ZONE,
            Kinds.QUOTA,
            Kinds.RESOURCE_POLICY,
            Kinds.RESERVATION,
            Kinds.HEALTH_CHECK,
            Kinds.TEMPLATE,
            Kinds.GROUP,
            Kinds.INSTANCE_CONFIG,
            Kinds.BACKEND_SERVICE,
            Kinds.AUTOSCALER);

    public final Map<String, Message> loaded = new LinkedHashMap<>();
    public final List<Skip> skipped = new ArrayList<>();
    public final Set<String> standIns = new LinkedHashSet<>();

    private final PlanFile plan;
    private final Destination destination;
    private final Set<String> paths = new HashSet<>();
    private final Set<String> places = new HashSet<>();
    private final Set<String> planned;
    private final Set<Kind<?>> kinds;

    public Loader(PlanFile plan, Destination destination) {
        this.plan = plan;
        this.destination = destination;
        planned = plan.resources().stream().map(PlannedResource::path).collect(toSet());
        kinds = plan.resources().stream().<Kind<?>>map(PlannedResource::kind).collect(toSet());
        destination.zones().forEach(this::notePlace);
        plan.resources().stream()
                .sorted(comparingInt(resource -> ORDER.indexOf(resource.kind())))
                .forEachOrdered(this::load);
    }

    private void load(PlannedResource resource) {
        Optional<String> obstacle = resource.unsettled().stream()
                .findFirst()
                .map(complaint -> complaint.summary() + ". " + complaint.detail());
        Message message = withoutAbsentParts(resource.loadable());
        if (obstacle.isEmpty()) {
            obstacle = References.of(message).values().stream()
                    .filter(path -> !paths.contains(path)
                            && (planned.contains(path)
                                    || !Paths.collection(path).equals(Kinds.TEMPLATE.collection())))
                    .findFirst()
                    .map(path -> "It needs " + path
                            + (planned.contains(path)
                                    ? ", which was skipped."
                                    : ", which is not in the file. If it is under another name, add --link '"
                                            + resource.address() + "=ADDRESS'."));
        }
        if (obstacle.isPresent()) {
            skipped.add(new Skip(resource.address(), plan.redact(obstacle.get()), false));
            return;
        }
        try {
            addStandIns(message);
            put(resource.kind(), message);
            loaded.put(resource.address(), message);
        } catch (Refusal refusal) {
            skipped.add(new Skip(resource.address(), plan.redact(describe(resource, refusal)), true));
        }
    }

    private static String describe(PlannedResource resource, Refusal refusal) {
        if (refusal.problems().isEmpty()) {
            return refusal.getMessage();
        }
        Problems hidden = new Problems();
        var _ = resource.type().decode(resource.guarded(), hidden);
        return refusal.problems().stream()
                .map(problem -> hidden.known(problem.path())
                        ? problem.describe(resource.type()
                                .spell(problem.path(), resource.config())
                                .name()
                                .toString())
                        : Linter.SENSITIVE)
                .collect(joining(" "));
    }

    private void put(Kind<?> kind, Message message) {
        destination.put(kind, message);
        paths.add(kind.path(message));
        if (message instanceof Zone zone) {
            notePlace(zone);
        }
    }

    private void notePlace(Zone zone) {
        places.addAll(List.of(zone.getName(), zone.getRegion()));
    }

    /** What another configuration manages has no bearing on size, or cannot be known. */
    private Message withoutAbsentParts(Message message) {
        return switch (message) {
            case InstanceGroupManager group
            when !group.getAutoHealingPoliciesList().stream()
                    .allMatch(policy -> paths.contains(policy.getHealthCheck())) ->
                group.toBuilder().clearAutoHealingPolicies().build();
            case BackendService service ->
                service.toBuilder()
                        .clearHealthChecks()
                        .addAllHealthChecks(Iterables.filter(service.getHealthChecksList(), paths::contains))
                        .clearBackends()
                        .addAllBackends(Iterables.filter(
                                service.getBackendsList(), backend -> paths.contains(backend.getGroup())))
                        .build();
            case InstanceTemplate template -> {
                InstanceProperties.Builder properties = template.getProperties().toBuilder();
                if (!paths.containsAll(properties.getResourcePoliciesList())) {
                    properties.clearResourcePolicies();
                }
                if (properties.getReservationAffinity().hasSpecificReservation()
                        && properties.getReservationAffinity().getSpecificReservation().getValuesList().stream()
                                .map(Paths::name)
                                .noneMatch(name ->
                                        planned.stream().anyMatch(path -> path.endsWith("/reservations/" + name)))) {
                    properties.clearReservationAffinity();
                }
                if (!kinds.contains(Kinds.ZONE) && properties.hasScheduling()) {
                    properties.getSchedulingBuilder().clearNodeAffinities();
                }
                yield template.toBuilder().setProperties(properties).build();
            }
            default -> message;
        };
    }

    private void addStandIns(Message message) {
        if (message instanceof Zone) {
            return;
        }
        String region = Fields.text(message, "region");
        List<String> zones = message instanceof InstanceGroupManager group
                ? GroupRules.zones(group)
                : Stream.of(Fields.text(message, "zone"))
                        .filter(zone -> !zone.isEmpty())
                        .toList();
        if (zones.isEmpty() && !region.isEmpty() && !places.contains(region)) {
            zones = List.of(region + "-a", region + "-b", region + "-c");
        }
        for (String zone : zones) {
            if (!places.contains(zone) && Paths.isName(zone)) {
                standIn(
                        Kinds.ZONE,
                        Zone.newBuilder()
                                .setName(zone)
                                .setRegion(region.isEmpty() ? Paths.regionOf(zone) : region)
                                .build());
            }
        }
        for (String template : References.of(message).values()) {
            if (!paths.contains(template)) {
                standIn(Kinds.TEMPLATE, plain(template).orElseThrow());
            }
        }
    }

    /** A template, a health check or an empty group with no settings of its own. Empty for any other path. */
    public static Optional<Message> plain(String path) {
        Optional<Message.Builder> empty = switch (Paths.collection(path)) {
            case "instanceTemplates" -> Optional.of(InstanceTemplate.newBuilder());
            case "healthChecks" -> Optional.of(HealthCheckRules.PLAIN.toBuilder());
            case "instanceGroupManagers" ->
                Optional.of(InstanceGroupManager.newBuilder()
                        .addVersions(Version.newBuilder()
                                .setInstanceTemplate(
                                        "projects/" + Paths.project(path) + "/global/instanceTemplates/stand-in")));
            default -> Optional.empty();
        };
        return empty.map(resource -> {
            Fields.set(Fields.set(resource, "name", Paths.name(path)), "project", Paths.project(path));
            Stream.of("region", "zone")
                    .filter(scope -> path.contains("/" + scope + "s/"))
                    .forEach(scope -> Fields.set(resource, scope, Paths.location(path)));
            return resource.build();
        });
    }

    private void standIn(Kind<?> kind, Message message) {
        put(kind, message);
        standIns.add(plan.redact(kind.path(message)));
    }
}
