package dev.drover.simulate;

import static java.util.stream.Collectors.toSet;

import dev.drover.hcl.Complaint;
import dev.drover.hcl.ConfigChecks;
import dev.drover.hcl.Value;
import dev.drover.plan.PlanFile;
import dev.drover.plan.PlannedResource;
import dev.drover.resources.AutoscalerRules;
import dev.drover.resources.Fallbacks;
import dev.drover.resources.FieldPath;
import dev.drover.resources.GoogleRegions;
import dev.drover.resources.Kinds;
import dev.drover.resources.MachineTypes;
import dev.drover.resources.Paths;
import dev.drover.resources.Problems;
import dev.drover.resources.References;
import dev.drover.schedule.Starts;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.ScalingSchedule;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the provider would say of a plan's resources, what a server would say of them together, and their windows. */
public final class Linter {
    public record Finding(String severity, String address, String summary, String detail) {
        public boolean isError() {
            return severity.equals("error");
        }
    }

    /** @param clockChange what a change of the clocks does to it; empty if nothing */
    public record Window(String address, String schedule, String start, String end, String clockChange) {}

    static final String SENSITIVE =
            "A sensitive value, or metadata, is at fault, so it is not shown. Check it against the provider's reference.";

    private static final int COMING = 5;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ISO_OFFSET_DATE_TIME;

    public final List<Finding> findings = new ArrayList<>();
    public final List<Window> windows = new ArrayList<>();

    private final PlanFile plan;
    private final Instant now;

    public Linter(PlanFile plan, Instant now) {
        this.plan = plan;
        this.now = now;
        plan.resources().forEach(this::check);
        Set<String> invalid =
                findings.stream().filter(Finding::isError).map(Finding::address).collect(toSet());
        Loader loader = new Loader(plan, new Stage(now));
        loader.skipped.stream()
                .filter(skip -> skip.invalid() && !invalid.contains(skip.address()))
                .forEach(skip ->
                        findings.add(new Finding("error", skip.address(), "A server would refuse it", skip.reason())));
        loader.standIns.stream()
                .filter(path -> path.startsWith("zones/")
                        && !GoogleRegions.zones(Paths.LOCAL_REGION).contains(Paths.name(path)))
                .forEach(
                        zone -> findings.add(
                                new Finding(
                                        "warning",
                                        zone,
                                        "An unknown zone",
                                        "It is not one of Compute Engine's that Drover knows, and this file does not create it. Check its name.")));

        Map<String, PlannedResource> groups = new HashMap<>();
        plan.resources().stream()
                .filter(resource -> resource.kind().equals(Kinds.GROUP))
                .forEach(group -> groups.put(group.path(), group));
        for (PlannedResource resource : plan.resources()) {
            if (resource.kind().equals(Kinds.AUTOSCALER) && !invalid.contains(resource.address())) {
                Autoscaler autoscaler = (Autoscaler) resource.loadable();
                PlannedResource group = groups.get(autoscaler.getTarget());
                if (group != null
                        && group.written().contains("target_size")
                        && !group.config().get("target_size").isNull()) {
                    add(group, ConfigChecks.sizeOfAutoscaledGroup(autoscaler.getName()));
                }
                checkBalancer(resource, autoscaler);
                addWindows(resource);
            }
        }
    }

    private void checkBalancer(PlannedResource resource, Autoscaler autoscaler) {
        boolean inService = plan.resources().stream()
                .filter(each -> each.kind().equals(Kinds.BACKEND_SERVICE))
                // One whose links are open may well have the group.
                .anyMatch(service -> !service.unsettled().isEmpty()
                        || References.of(service.loadable()).containsValue(autoscaler.getTarget()));
        if (autoscaler.getAutoscalingPolicy().hasLoadBalancingUtilization() && !inService) {
            add(
                    resource,
                    Complaint.warning(
                            "The load-balancing signal has no backend service",
                            "No backend service here has the group. Without one the signal has no data, and the group never shrinks. Add it to one, unless another configuration does.",
                            FieldPath.ROOT));
        }
    }

    /** On Drover's own zones a machine type is any name that the pools have. */
    private void checkMachineType(PlannedResource template) {
        String type = template.guarded().get("machine_type").textOrEmpty();
        boolean meansGoogles = template.address().matches("(.*\\.)?google_.*") || type.matches("[a-z]\\d[a-z]?-.*");
        if (meansGoogles
                && !type.isEmpty()
                && !type.startsWith(MachineTypes.MADE_UP)
                && !MachineTypes.isPlausible(type)) {
            add(
                    template,
                    Complaint.warning(
                            "An unknown machine type",
                            "Compute Engine has no '" + type
                                    + "'. Check its spelling: a name looks like n2-standard-4 or n2-custom-4-8192.",
                            FieldPath.ROOT));
        }
    }

    private void check(PlannedResource resource) {
        resource.unsettled().stream().filter(Complaint::isError).forEach(complaint -> add(resource, complaint));
        checkMachineType(resource);
        List<Complaint> shown = complaints(resource, resource.guarded());
        for (Complaint complaint : complaints(resource, resource.config())) {
            // A key may be sensitive too.
            String attribute = (complaint.isError() ? complaint.summary() : ("Doubtful " + complaint.at()).strip())
                    .replaceFirst("\\[\".*", "");
            add(
                    resource,
                    shown.contains(complaint)
                            ? complaint
                            : new Complaint(complaint.isError(), attribute, SENSITIVE, complaint.at()));
        }
    }

    private List<Complaint> complaints(PlannedResource resource, Value config) {
        ConfigChecks<?> checks = new ConfigChecks<>(resource.type());
        List<Complaint> complaints = new ArrayList<>(checks.ofSettings(config, now));
        // A state has no change to judge.
        if (complaints.stream().noneMatch(Complaint::isError)
                && !resource.written().isEmpty()) {
            complaints.addAll(checks.ofChange(resource.prior(), config, resource.replaced()));
        }
        return complaints;
    }

    private void add(PlannedResource resource, Complaint complaint) {
        findings.add(new Finding(
                complaint.isError() ? "error" : "warning",
                resource.address(),
                plan.redact(complaint.summary()),
                complaint.detail().equals(SENSITIVE) ? SENSITIVE : plan.redact(complaint.detail())));
    }

    /** The next few, and those of the coming year that a clock change touches. */
    private void addWindows(PlannedResource resource) {
        Problems unknown = new Problems();
        Autoscaler autoscaler = (Autoscaler) resource.type().decode(resource.guarded(), unknown);
        new TreeMap<>(autoscaler.getAutoscalingPolicy().getScalingSchedulesMap()).forEach((name, written) -> {
            FieldPath path =
                    FieldPath.of("autoscaling_policy.scaling_schedules").key(name);
            if (written.getDisabled()
                    || !unknown.known(path.field("schedule"), path.field("time_zone"), path.field("duration_sec"))) {
                return;
            }
            Starts starts = AutoscalerRules.starts(
                    written.getTimeZone().isEmpty()
                            ? written.toBuilder()
                                    .setTimeZone(Fallbacks.of(ScalingSchedule.getDescriptor()
                                                    .findFieldByName("time_zone"))
                                            .toString())
                                    .build()
                            : written);
            Duration length = Duration.ofSeconds(written.getDurationSec());
            Stream.concat(
                            starts.after(now).limit(COMING),
                            starts.touchedByClockChanges(now, now.plus(Duration.ofDays(366)), length))
                    .distinct()
                    .sorted()
                    .forEachOrdered(start -> windows.add(new Window(
                            resource.address(),
                            name,
                            TIME.format(start.atZone(starts.zone())),
                            TIME.format(start.plus(length).atZone(starts.zone())),
                            starts.clockChange(start, length))));
        });
    }
}
