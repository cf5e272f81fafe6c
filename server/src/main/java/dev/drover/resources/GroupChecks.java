package dev.drover.resources;

import com.google.common.base.Ascii;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.LifecyclePolicy;
import dev.drover.v1.Version;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** The rules of a group that need no other resource, other than its update policy's. */
final class GroupChecks implements Kind.Rules<InstanceGroupManager> {
    static final FieldPath SHAPE = FieldPath.of("distribution_policy.target_shape");
    static final FieldPath CHANGING_ZONE = FieldPath.of("instance_lifecycle_policy.on_repair.allow_changing_zone");

    private static final FieldPath VERSIONS = FieldPath.of("versions");
    private static final int LONGEST_BASE_NAME = 58;

    @Override
    public InstanceGroupManager withDefaults(InstanceGroupManager group) {
        if (!group.getBaseInstanceName().isEmpty()) {
            return group;
        }
        return group.toBuilder()
                .setBaseInstanceName(Ascii.truncate(group.getName(), LONGEST_BASE_NAME, ""))
                .build();
    }

    @Override
    public void check(InstanceGroupManager group, Problems problems) {
        checkBaseName(group, problems);
        checkSize(group, problems);
        checkVersions(group, problems);
        checkLifecycle(group, problems);
        UpdateChecks.check(group, problems);
        if (GroupRules.hasStatefulPolicy(group)) {
            GroupRules.checkKeepsState(group, problems);
        }
        if (GroupRules.isFlexible(group)) {
            checkFlexibility(group, problems);
        }
    }

    @Override
    public List<Advice> advise(InstanceGroupManager group, Problems problems, Instant now) {
        return UpdateChecks.advise(group, problems);
    }

    private static void checkBaseName(InstanceGroupManager group, Problems problems) {
        String base = group.getBaseInstanceName();
        FieldPath path = FieldPath.of("base_instance_name");
        if (GroupRules.NUMBERED_BASE.matcher(base).matches()) {
            if (GroupRules.zones(group).size() > 1
                    && GroupRules.shape(group) != Shape.ANY_SINGLE_ZONE
                    && problems.known(SHAPE)) {
                problems.add(
                        path,
                        base,
                        "Only a group in one zone can number its instances. Remove the # signs, or use"
                                + " ANY_SINGLE_ZONE.");
            }
        } else if (!base.equals(group.getName())
                && !FieldChecks.NAME.matcher(base + "-0000").matches()) {
            problems.add(
                    path,
                    base,
                    "Write up to " + LONGEST_BASE_NAME
                            + " lower-case letters, digits and hyphens, starting with a letter.");
        }
    }

    private static void checkSize(InstanceGroupManager group, Problems problems) {
        long size = (long) group.getTargetSize() + group.getTargetStoppedSize() + group.getTargetSuspendedSize();
        if (size > GroupRules.sizeLimit(group) && problems.known(FieldPath.of("list_managed_instances_results"))) {
            problems.add(
                    FieldPath.of("target_size"),
                    size,
                    "This group can hold at most " + GroupRules.sizeLimit(group) + " instances, standby included. "
                            + (GroupRules.isPaginated(group)
                                    ? "Use several groups."
                                    : "Set list_managed_instances_results to PAGINATED to double that."));
        }
    }

    private static void checkVersions(InstanceGroupManager group, Problems problems) {
        List<Version> versions = group.getVersionsList();
        FieldPath[] sizes = IntStream.range(0, versions.size())
                .mapToObj(i -> VERSIONS.index(i).field("target_size"))
                .toArray(FieldPath[]::new);
        long unsized = versions.stream()
                .filter(version -> !GroupRules.isCanary(version))
                .count();
        if (!versions.isEmpty() && unsized != 1 && problems.known(sizes)) {
            problems.add(
                    VERSIONS,
                    unsized + " without a target_size",
                    "Exactly one version must have no target_size, and take the remaining instances.");
        }
        for (int i = 0; i < versions.size(); i++) {
            UpdateChecks.checkOneAmount(versions.get(i).getTargetSize(), sizes[i], problems);
        }
        if (versions.size() < 2) {
            return;
        }
        if (!versions.get(0).getName().isEmpty()
                && versions.get(0).getName().equals(versions.get(1).getName())) {
            problems.add(
                    VERSIONS.index(1).field("name"),
                    versions.get(1).getName(),
                    "Two versions have this name. Rename one.");
        }
        if (GroupRules.shape(group) != Shape.EVEN) {
            problems.add(
                    SHAPE,
                    GroupRules.shape(group),
                    "A canary version needs the shape EVEN. Use that shape, or one version.");
        }
    }

    private static void checkLifecycle(InstanceGroupManager group, Problems problems) {
        FieldPath policy = FieldPath.of("instance_lifecycle_policy");
        if (group.getInstanceLifecyclePolicy().getDefaultActionOnFailure() == LifecyclePolicy.Action.DEFAULT_ACTION) {
            problems.add(policy.field("default_action_on_failure"), "DEFAULT_ACTION", "Write REPAIR or DO_NOTHING.");
        }
        Shape shape = GroupRules.shape(group);
        boolean allowed = GroupRules.updatesOnRepair(group) && (shape == Shape.BALANCED || shape == Shape.ANY);
        if (GroupRules.changesZoneOnRepair(group) && !allowed && problems.known(SHAPE, policy)) {
            problems.add(
                    CHANGING_ZONE,
                    "YES",
                    "This needs the shape BALANCED or ANY, and force_update_on_repair YES. Set those, or write NO.");
        }
    }

    private static void checkFlexibility(InstanceGroupManager group, Problems problems) {
        if (GroupRules.shape(group) == Shape.EVEN) {
            problems.add(
                    SHAPE,
                    Shape.EVEN,
                    "Instance flexibility needs another shape. Use BALANCED, ANY or ANY_SINGLE_ZONE.");
        }
        if (GroupRules.rollsOut(group)) {
            problems.add(
                    UpdateChecks.POLICY.field("type"),
                    "PROACTIVE",
                    "Instance flexibility allows no proactive updates. Write OPPORTUNISTIC.");
        }
        if (group.getTargetStoppedSize() > 0 || group.getTargetSuspendedSize() > 0) {
            problems.add(
                    FieldPath.of("instance_flexibility_policy"),
                    "set",
                    "Instance flexibility allows no stopped or suspended instances. Remove it, or set their"
                            + " sizes to 0.");
        }
    }
}
