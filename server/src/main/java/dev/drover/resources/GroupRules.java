package dev.drover.resources;

import com.google.common.base.Ascii;
import dev.drover.v1.DistributionPolicy;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Listing;
import java.util.List;
import java.util.Optional;

/** The rules of a group, and the values that follow from its settings. */
public final class GroupRules implements Kind.Rules<InstanceGroupManager> {
    private static final int LONGEST_BASE_NAME = 58;
    private static final int ZONAL_SIZE_LIMIT = 1000;

    GroupRules() {}

    public static int sizeLimit(InstanceGroupManager group) {
        return ZONAL_SIZE_LIMIT * (group.hasZone() ? 1 : 2) * (isPaginated(group) ? 2 : 1);
    }

    public static boolean isPaginated(InstanceGroupManager group) {
        return group.getListManagedInstancesResults() == Listing.Mode.PAGINATED;
    }

    /** In order of name. */
    public static List<String> zones(InstanceGroupManager group) {
        return group.hasZone()
                ? List.of(group.getZone())
                : group.getDistributionPolicy().getZonesList();
    }

    /** A zonal group counts as {@code EVEN} over its one zone. */
    public static DistributionPolicy.Shape shape(InstanceGroupManager group) {
        return group.hasZone()
                ? DistributionPolicy.Shape.EVEN
                : group.getDistributionPolicy().getTargetShape();
    }

    /** Why the group cannot have an autoscaler, and what to change. */
    public static Optional<String> barToAutoscaling(InstanceGroupManager group) {
        return switch (shape(group)) {
            case ANY, ANY_SINGLE_ZONE ->
                Optional.of("A group with the shape " + shape(group) + " cannot be autoscaled. Use EVEN or BALANCED");
            default -> Optional.empty();
        };
    }

    public static void checkSize(InstanceGroupManager group, int size, FieldPath path, Problems problems) {
        if (size > sizeLimit(group)) {
            problems.add(
                    path,
                    size,
                    "This group can hold at most " + sizeLimit(group) + " instances. "
                            + (isPaginated(group)
                                    ? "Use several groups."
                                    : "Set list_managed_instances_results to PAGINATED to double that."));
        }
    }

    @Override
    public InstanceGroupManager withDefaults(InstanceGroupManager group) {
        if (!group.getBaseInstanceName().isEmpty()) {
            return group;
        }
        String base = Ascii.truncate(group.getName(), LONGEST_BASE_NAME, "");
        return group.toBuilder().setBaseInstanceName(base).build();
    }

    @Override
    public void check(InstanceGroupManager group, Problems problems) {
        String base = group.getBaseInstanceName();
        if (!base.equals(group.getName())
                && !FieldChecks.NAME.matcher(base + "-0000").matches()) {
            problems.add(
                    FieldPath.of("base_instance_name"),
                    base,
                    "Write up to " + LONGEST_BASE_NAME
                            + " lower-case letters, digits and hyphens, starting with a letter.");
        }
        if (problems.known(FieldPath.of("list_managed_instances_results"))) {
            checkSize(group, group.getTargetSize(), FieldPath.of("target_size"), problems);
        }
    }
}
