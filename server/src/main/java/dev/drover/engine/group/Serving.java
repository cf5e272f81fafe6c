package dev.drover.engine.group;

import dev.drover.engine.capacity.Supply;
import dev.drover.state.Instance;
import dev.drover.v1.Health;
import dev.drover.v1.InstanceGroupManager;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The one definition of a serving instance, for the instances of one group.
 *
 * @param checked whether the group has a health check
 */
public record Serving(boolean checked, Set<String> unreachableZones) {
    public static Serving of(InstanceGroupManager group, Supply zones) {
        return new Serving(group.getAutoHealingPoliciesCount() > 0, zones.unreachableZones());
    }

    /** It is known to run, has passed its health check if it has one, and is not draining. */
    public boolean isServing(Instance instance) {
        return Instances.isOnDuty(instance)
                && (checked ? passesCheck(instance) : instance.getProbationUntil() == 0 && !isUnreachable(instance));
    }

    /** Something of it may run, but neither its driver nor a health check can say so. */
    public boolean isUnknown(Instance instance) {
        return isUnreachable(instance) && Instances.hasRun(instance) && !passesCheck(instance);
    }

    public boolean isUnreachable(Instance instance) {
        return !unreachableZones.isEmpty() && unreachableZones.contains(instance.getZone());
    }

    /** It has served and still has its place in the size, but carries no load. */
    public boolean isOutOfService(Instance instance) {
        return Instances.isActiveMember(instance)
                && (isUnknown(instance)
                        || (Instances.isRunning(instance)
                                && Instances.isUnhealthy(instance)
                                && instance.getHealthySince() != 0));
    }

    /** Balancers keep an unknown instance until a probe fails or its zone is lost, since it most likely still runs. */
    public static boolean isPublished(Instance instance) {
        return Instances.isOnDuty(instance) && Instances.isAvailable(instance) && !instance.getLost();
    }

    boolean passesCheck(Instance instance) {
        return checked && Instances.isRunning(instance) && instance.getHealth() == Health.State.HEALTHY;
    }

    /** Only the zones that have any. */
    public Map<String, Integer> countByZone(Collection<Instance> instances) {
        Map<String, Integer> counts = new HashMap<>();
        for (Instance instance : instances) {
            if (isServing(instance)) {
                counts.merge(instance.getZone(), 1, Integer::sum);
            }
        }
        return counts;
    }
}
