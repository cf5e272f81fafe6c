package dev.drover.engine.group;

import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.Decision;
import dev.drover.v1.InstanceError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pass decided. Driver calls follow from the instances' phases, once those are stored.
 *
 * @param releases reservations' slots that instances have left, and that come free later
 * @param waitsForRoom whether freed room in the region could change the decision
 */
public record Plan(
        GroupState state,
        List<Step> steps,
        List<InstanceError> errors,
        List<Decision> decisions,
        List<Release> releases,
        boolean waitsForRoom) {
    /** An instance before and after the pass; null is no instance. */
    public record Step(@Nullable Instance before, @Nullable Instance after) {
        /** Whether an autoscaler would see the instance differently now. */
        public boolean changesService() {
            return before != null
                    && Instances.isAtWork(before)
                    && (after == null
                            || after.getPhase() != before.getPhase()
                            || after.getRole() != before.getRole()
                            || after.getProbationUntil() != before.getProbationUntil()
                            || after.getSuperseded() != before.getSuperseded());
        }
    }

    public record Release(String reservation, long freeAt) {}
}
