package dev.drover.resources;

import dev.drover.v1.AutoHealingPolicy;
import dev.drover.v1.Disruption;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.LifecyclePolicy;
import dev.drover.v1.Listing;
import dev.drover.v1.Redistribution;
import dev.drover.v1.UpdatePolicy;
import dev.drover.v1.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The values that follow from a group's settings. */
public final class GroupRules {
    /** A base name that numbers its instances: its stem, its digits and its first number. */
    public static final Pattern NUMBERED_BASE = Pattern.compile("([a-z][-a-z0-9]{0,51}-)(#{1,10})(?:\\[(\\d{1,10})])?");

    public static final int DEFAULT_ZONE_COUNT = 3;

    /** The time from SIGTERM to SIGKILL for a run that has no group to say. */
    public static final int STANDARD_GRACE_SEC = 10;

    private static final int ZONAL_SIZE_LIMIT = 1000;

    private GroupRules() {}

    /** Of serving and standby instances together. */
    public static int sizeLimit(InstanceGroupManager group) {
        return ZONAL_SIZE_LIMIT * (group.hasZone() ? 1 : 2) * (isPaginated(group) ? 2 : 1);
    }

    public static boolean isPaginated(InstanceGroupManager group) {
        return group.getListManagedInstancesResults() == Listing.Mode.PAGINATED;
    }

    public static int running(Map<String, GroupStatus.ZoneCount> zones) {
        return zones.values().stream()
                .mapToInt(GroupStatus.ZoneCount::getRunning)
                .sum();
    }

    /** In order of name. */
    public static List<String> zones(InstanceGroupManager group) {
        return group.hasZone()
                ? List.of(group.getZone())
                : group.getDistributionPolicy().getZonesList();
    }

    /** A zonal group counts as {@code EVEN} over its one zone. */
    public static Shape shape(InstanceGroupManager group) {
        return group.hasZone() ? Shape.EVEN : group.getDistributionPolicy().getTargetShape();
    }

    /** Whether it evens itself out, when no autoscaler acts. */
    public static boolean redistributes(InstanceGroupManager group) {
        UpdatePolicy policy = group.getUpdatePolicy();
        return !group.hasZone()
                && shape(group) == Shape.EVEN
                && (policy.hasInstanceRedistributionType()
                        ? policy.getInstanceRedistributionType() == Redistribution.Type.PROACTIVE
                        : !hasStatefulPolicy(group));
    }

    public static boolean rollsOut(InstanceGroupManager group) {
        return group.getUpdatePolicy().getType() == UpdatePolicy.Type.PROACTIVE;
    }

    public static Disruption.Level mostDisruptive(UpdatePolicy policy) {
        return policy.hasMostDisruptiveAllowedAction()
                ? policy.getMostDisruptiveAllowedAction()
                : Disruption.Level.REPLACE;
    }

    public static boolean recreates(InstanceGroupManager group) {
        return group.getUpdatePolicy().getReplacementMethod() == UpdatePolicy.Method.RECREATE;
    }

    public static boolean hasStatefulPolicy(InstanceGroupManager group) {
        return group.getStatefulPolicy().getSerializedSize() > 0;
    }

    public static boolean isFlexible(InstanceGroupManager group) {
        return group.getInstanceFlexibilityPolicy().getInstanceSelectionsCount() > 0;
    }

    public static boolean repairs(InstanceGroupManager group) {
        return group.getInstanceLifecyclePolicy().getDefaultActionOnFailure() != LifecyclePolicy.Action.DO_NOTHING;
    }

    public static boolean updatesOnRepair(InstanceGroupManager group) {
        return group.getInstanceLifecyclePolicy().getForceUpdateOnRepair() == LifecyclePolicy.Answer.YES;
    }

    public static boolean changesZoneOnRepair(InstanceGroupManager group) {
        return group.getInstanceLifecyclePolicy().getOnRepair().getAllowChangingZone() == LifecyclePolicy.Answer.YES;
    }

    public static Optional<AutoHealingPolicy> autohealing(InstanceGroupManager group) {
        return group.getAutoHealingPoliciesCount() == 0
                ? Optional.empty()
                : Optional.of(group.getAutoHealingPolicies(0));
    }

    /** Whether a version is the canary. An empty size, which some clients send, is no size. */
    public static boolean isCanary(Version version) {
        return isSet(version.getTargetSize());
    }

    /** How many of a group's instances a canary's share comes to. */
    public static int canarySize(FixedOrPercent share, int size) {
        return Math.min(size, Math.max(share.getFixed(), Math.ceilDiv(share.getPercent() * size, 100)));
    }

    public static boolean isSet(FixedOrPercent amount) {
        return amount.hasFixed() || amount.hasPercent();
    }

    public static boolean isZero(FixedOrPercent amount) {
        return isSet(amount) && amount.getFixed() == 0 && amount.getPercent() == 0;
    }

    /** The setting that keeps the group from having an autoscaler. */
    public static Optional<Problem> barToAutoscaling(InstanceGroupManager group) {
        if (shape(group) == Shape.ANY || shape(group) == Shape.ANY_SINGLE_ZONE) {
            return Optional.of(Problem.of(
                    GroupChecks.SHAPE,
                    shape(group),
                    "A group with the shape " + shape(group) + " cannot be autoscaled. Use EVEN or BALANCED"));
        }
        if (hasStatefulPolicy(group)) {
            return Optional.of(Problem.of(
                    FieldPath.of("stateful_policy"),
                    "set",
                    "A stateful group cannot be autoscaled. Remove its stateful policy"));
        }
        return repairs(group)
                ? Optional.empty()
                : Optional.of(Problem.of(
                        FieldPath.of("instance_lifecycle_policy.default_action_on_failure"),
                        "DO_NOTHING",
                        "A group with repairs off cannot be autoscaled. Set default_action_on_failure to REPAIR"));
    }

    /** The settings that would lose instances' names or state, for a group that has any to keep. */
    public static void checkKeepsState(InstanceGroupManager group, Problems problems) {
        FieldPath policy = UpdateChecks.POLICY;
        if (redistributes(group) && problems.known(GroupChecks.SHAPE)) {
            problems.add(
                    policy.field("instance_redistribution_type"),
                    "PROACTIVE",
                    "Redistribution would delete stateful or named instances. Set the group's"
                            + " instance_redistribution_type to NONE.");
        }
        if (rollsOut(group) && !recreates(group)) {
            problems.add(
                    policy.field("replacement_method"),
                    "SUBSTITUTE",
                    "A substitute would not keep a stateful instance's name. Set the group's"
                            + " replacement_method to RECREATE.");
        }
        if (changesZoneOnRepair(group)) {
            problems.add(
                    GroupChecks.CHANGING_ZONE,
                    "YES",
                    "A stateful instance stays in its zone. Set the group's allow_changing_zone to NO.");
        }
    }
}
