package dev.drover.engine.group;

import dev.drover.resources.GroupRules;
import dev.drover.state.Instance;
import dev.drover.v1.FixedOrPercent;
import dev.drover.v1.UpdatePolicy;
import java.util.List;

/** How many more instances of one zone an update may add, and how many more it may take down. */
final class Budget {
    private int surge;
    private int unavailable;
    private final boolean onlySurges;

    /** @param serving the zone's members */
    Budget(Draft draft, String zone, List<Instance> serving) {
        UpdatePolicy policy = draft.spec.getUpdatePolicy();
        List<String> zones = GroupRules.zones(draft.spec);
        surge = GroupRules.recreates(draft.spec)
                ? 0
                : share(policy.getMaxSurge(), zones, zone, Math.ceilDiv(percentOf(policy.getMaxSurge(), serving), 100));
        unavailable =
                share(policy.getMaxUnavailable(), zones, zone, percentOf(policy.getMaxUnavailable(), serving) / 100);
        onlySurges = surge > 0 && unavailable == 0;
        unavailable = Math.max(1, unavailable);

        surge -= draft.unsettled(instance ->
                        instance.getSuperseded() && instance.getZone().equals(zone))
                .size();
        unavailable -= (int)
                serving.stream().filter(instance -> !isCovered(draft, instance)).count();
    }

    /** Whether it, or the instance that it will replace, is available. */
    private static boolean isCovered(Draft draft, Instance instance) {
        return Instances.isAvailable(instance)
                || Substitutions.standIn(draft, instance)
                        .filter(Instances::isAvailable)
                        .isPresent();
    }

    private static int percentOf(FixedOrPercent amount, List<Instance> serving) {
        return amount.getPercent() * serving.size();
    }

    /** A fixed number is split evenly, with the odd ones going to the last zones. The default is one a zone. */
    private static int share(FixedOrPercent amount, List<String> zones, String zone, int ofPercent) {
        if (!GroupRules.isSet(amount)) {
            return 1;
        }
        int fromEnd = zones.size() - 1 - zones.indexOf(zone);
        return ofPercent + amount.getFixed() / zones.size() + (fromEnd < amount.getFixed() % zones.size() ? 1 : 0);
    }

    /** Whether the policy wants instances replaced by a surge, and never taken down. */
    boolean onlySurges() {
        return onlySurges;
    }

    boolean takeSurge() {
        return surge-- > 0;
    }

    /** Where the policy allows no downtime and no surge can serve, one instance at a time may go down. */
    boolean takeUnavailable() {
        return unavailable-- > 0;
    }
}
