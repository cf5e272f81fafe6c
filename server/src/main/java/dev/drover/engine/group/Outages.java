package dev.drover.engine.group;

import dev.drover.engine.capacity.Errors;
import dev.drover.resources.GroupRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.v1.AutoHealingPolicy;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.Zone;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** What one group makes of the zones that cannot be reached, or that have just come back. */
final class Outages {
    private final Draft draft;

    Outages(Draft draft) {
        this.draft = draft;
    }

    /**
     * The time runs only while one of the group's zones answers. With none, the fault is probably the server's own, and
     * the zone that comes back first must not make the others lost.
     */
    boolean isLost(String name) {
        Zone zone = draft.room.zone(name);
        if (!zone.getUnreachable()) {
            return false;
        }
        OptionalLong inTouchSince = GroupRules.zones(draft.spec).stream()
                .map(draft.room::zone)
                .filter(other -> !other.getUnreachable())
                .mapToLong(ZoneRules::contactChangedAt)
                .min();
        return inTouchSince.isPresent()
                && draft.wake.reached(Math.max(inTouchSince.getAsLong(), ZoneRules.contactChangedAt(zone))
                        + ZoneRules.lostAfterMillis(zone));
    }

    /** Marks the instances that are lost, and unmarks those that have been heard of again. */
    void markLost() {
        Map<String, Boolean> lostZones = new HashMap<>();
        for (Instance instance : draft.unsettled(each -> each.getLost() || draft.serving.isUnreachable(each))) {
            boolean lost = draft.serving.isUnreachable(instance)
                    && instance.getIncarnation() > 0
                    && !draft.serving.passesCheck(instance)
                    && (instance.getLost() || lostZones.computeIfAbsent(instance.getZone(), this::isLost));
            if (lost
                    && !instance.getLost()
                    && Instances.isMember(instance)
                    && instance.getPhase() != Instance.Phase.STOPPED) {
                draft.recordFailure(instance, Errors.zoneLost(instance.getZone()));
            }
            if (lost != instance.getLost()) {
                draft.put(instance.toBuilder().setLost(lost));
            }
        }
    }

    /**
     * Whether it fails its health check through its own fault. What cuts a zone's driver off fails the checks too, so a
     * verdict counts again only when the check has had time to pass since the zone came back.
     */
    boolean failsCheck(Instance instance) {
        Optional<AutoHealingPolicy> policy = GroupRules.autohealing(draft.spec);
        if (policy.isEmpty() || !Instances.isUnhealthy(instance) || draft.serving.isUnreachable(instance)) {
            return false;
        }
        HealthCheck check =
                draft.snapshot.surroundings().healthCheck(policy.get().getHealthCheck());
        long recovery =
                1000L * ((check.getHealthyThreshold() + 1L) * check.getCheckIntervalSec() + check.getTimeoutSec());
        return draft.wake.reached(ZoneRules.contactChangedAt(draft.room.zone(instance.getZone())) + recovery);
    }
}
