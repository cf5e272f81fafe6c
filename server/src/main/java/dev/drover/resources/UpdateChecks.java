package dev.drover.resources;

import com.google.common.collect.ImmutableMap;
import dev.drover.v1.Disruption;
import dev.drover.v1.DistributionPolicy.Shape;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.Redistribution;
import dev.drover.v1.UpdatePolicy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rules of an update policy. */
public final class UpdateChecks {
    private static final int FEWEST_FOR_PERCENT = 10;
    static final FieldPath POLICY = FieldPath.of("update_policy");

    private static final FieldPath SURGE = POLICY.field("max_surge");
    private static final FieldPath UNAVAILABLE = POLICY.field("max_unavailable");

    private UpdateChecks() {}

    static void check(InstanceGroupManager group, Problems problems) {
        UpdatePolicy policy = group.getUpdatePolicy();
        checkLevels(policy.getMinimalAction(), GroupRules.mostDisruptive(policy), POLICY, problems);
        checkBudget(group, policy.getMaxSurge(), SURGE, problems);
        checkBudget(group, policy.getMaxUnavailable(), UNAVAILABLE, problems);

        FixedOrPercent surge = policy.getMaxSurge();
        boolean recreates = GroupRules.recreates(group);
        if (recreates && GroupRules.isSet(surge) && !GroupRules.isZero(surge)) {
            problems.add(
                    part(SURGE, surge),
                    Math.max(surge.getFixed(), surge.getPercent()),
                    "maxSurge must be equal to 0 when replacement method is set to RECREATE. Write 0, or use"
                            + " SUBSTITUTE.");
        }
        if (GroupRules.isZero(policy.getMaxUnavailable())
                && (recreates || GroupRules.isZero(surge))
                && problems.known(SURGE, UNAVAILABLE)) {
            problems.add(
                    part(UNAVAILABLE, policy.getMaxUnavailable()),
                    0,
                    "With no surge, no instance could ever be updated. Raise it, or allow a surge with SUBSTITUTE.");
        }
        if (GroupRules.isZero(policy.getMaxUnavailable())
                && GroupRules.rollsOut(group)
                && policy.getMostDisruptiveAllowedAction() == Disruption.Level.RESTART) {
            problems.add(
                    part(UNAVAILABLE, policy.getMaxUnavailable()),
                    0,
                    "A restart takes an instance down. Raise this, or allow REPLACE so that a surge can stand in.");
        }
        Shape shape = GroupRules.shape(group);
        if (policy.getInstanceRedistributionType() == Redistribution.Type.PROACTIVE
                && (shape == Shape.BALANCED || shape == Shape.ANY_SINGLE_ZONE)) {
            problems.add(
                    POLICY.field("instance_redistribution_type"),
                    "PROACTIVE",
                    "A group with the shape " + shape
                            + " cannot redistribute its instances. Write NONE, or use the shape EVEN.");
        }
    }

    /** A group that has shrunk may keep the percentage that it has. */
    public static void checkPercentages(
            InstanceGroupManager group, @Nullable InstanceGroupManager stored, int size, Problems problems) {
        UpdatePolicy before = stored == null ? UpdatePolicy.getDefaultInstance() : stored.getUpdatePolicy();
        Map<FieldPath, Function<UpdatePolicy, FixedOrPercent>> budgets =
                ImmutableMap.of(SURGE, UpdatePolicy::getMaxSurge, UNAVAILABLE, UpdatePolicy::getMaxUnavailable);
        budgets.forEach((path, budget) -> {
            int percent = budget.apply(group.getUpdatePolicy()).getPercent();
            if (percent > 0
                    && size < FEWEST_FOR_PERCENT
                    && percent != budget.apply(before).getPercent()) {
                problems.add(
                        path.field("percent"),
                        percent,
                        "A percentage needs a group of " + FEWEST_FOR_PERCENT
                                + " or more instances. Use a fixed number.");
            }
        });
    }

    /** How many zones a group gets by default is known only once it is created. */
    static List<Advice> advise(InstanceGroupManager group, Problems problems) {
        if (!group.hasDistributionPolicy()
                || !GroupRules.zones(group).isEmpty()
                || !problems.known(FieldPath.of("zone"), FieldPath.of("distribution_policy.zones"))) {
            return List.of();
        }
        return ImmutableMap.of(
                        SURGE,
                        group.getUpdatePolicy().getMaxSurge(),
                        UNAVAILABLE,
                        group.getUpdatePolicy().getMaxUnavailable())
                .entrySet()
                .stream()
                .filter(budget -> budget.getValue().getFixed() > 0
                        && budget.getValue().getFixed() < GroupRules.DEFAULT_ZONE_COUNT)
                .map(budget -> new Advice(
                        budget.getKey().field("fixed"),
                        "An update budget is below the usual number of zones",
                        "A regional group has " + GroupRules.DEFAULT_ZONE_COUNT + " zones by default, and "
                                + budget.getValue().getFixed()
                                + " is then refused. Write 0, or at least the number of zones, or list the zones."))
                .toList();
    }

    static void checkLevels(Disruption.Level least, Disruption.Level most, FieldPath owner, Problems problems) {
        if (least.compareTo(most) > 0) {
            problems.add(
                    owner.field("minimal_action"),
                    least,
                    "This is more than the most_disruptive_allowed_action of " + most + ". Lower it, or raise that.");
        }
    }

    static void checkOneAmount(FixedOrPercent amount, FieldPath path, Problems problems) {
        if (amount.getFixed() > 0 && amount.getPercent() > 0) {
            problems.add(
                    path.field("percent"), amount.getPercent(), "A fixed number is also set. Remove one of the two.");
        }
    }

    private static void checkBudget(
            InstanceGroupManager group, FixedOrPercent budget, FieldPath path, Problems problems) {
        checkOneAmount(budget, path, problems);
        int zones = GroupRules.zones(group).size();
        if (budget.getFixed() > 0 && budget.getFixed() < zones) {
            problems.add(
                    path.field("fixed"),
                    budget.getFixed(),
                    "In a regional group this has to be either 0 or at least equal to the number of zones. Write 0, or "
                            + zones + " or more.");
        }
    }

    private static FieldPath part(FieldPath path, FixedOrPercent amount) {
        return path.field(amount.hasFixed() && amount.getPercent() == 0 ? "fixed" : "percent");
    }
}
