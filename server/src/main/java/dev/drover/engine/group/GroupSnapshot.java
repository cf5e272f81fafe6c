package dev.drover.engine.group;

import dev.drover.state.GroupState;
import dev.drover.v1.InstanceGroupManager;
import java.util.OptionalInt;

/**
 * All that one pass may know about a group.
 *
 * @param recommendedSize present if an autoscaler sets the size
 */
public record GroupSnapshot(
        InstanceGroupManager spec,
        GroupState state,
        Roster instances,
        OptionalInt recommendedSize,
        Surroundings surroundings) {
    public Serving serving() {
        return Serving.of(spec, surroundings);
    }

    boolean autoscaled() {
        return recommendedSize.isPresent();
    }
}
