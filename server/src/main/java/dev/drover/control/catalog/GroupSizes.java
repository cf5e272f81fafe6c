package dev.drover.control.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.loop.Reconciler;
import dev.drover.control.state.Fleet;
import dev.drover.resources.Refusal;
import dev.drover.state.GroupState;
import dev.drover.v1.InstanceGroupManager;

/** Who may set a group's size, and when. */
public final class GroupSizes {
    private GroupSizes() {}

    /** The group's state, unless it is being deleted. */
    @CanIgnoreReturnValue
    public static GroupState changeable(Fleet fleet, String path) {
        GroupState state = fleet.groupStates.get(path);
        if (state.getDeleting()) {
            throw new Refusal(Refusal.Code.NOT_READY, "The resource '" + path + "' is not ready: it is being deleted.");
        }
        return state;
    }

    /** Sets the size in force. A zonal group's autoscaler may override it at once. */
    public static void resize(Fleet fleet, Reconciler reconciler, InstanceGroupManager group, int size) {
        String path = group.getPath();
        if (group.hasRegion() && fleet.isAutoscaled(path)) {
            throw new Refusal(
                    Refusal.Code.CONDITION_NOT_MET,
                    "Resizing of autoscaled regional managed instance groups is not allowed."
                            + " If you want to manually adjust target size remove the autoscaler or set"
                            + " autoscaling policy mode to OFF.");
        }
        GroupState state = changeable(fleet, path);
        fleet.groupStates.put(path, state.toBuilder().setTargetSize(size).build());
        reconciler.recordResize(path, state.getTargetSize());
    }
}
