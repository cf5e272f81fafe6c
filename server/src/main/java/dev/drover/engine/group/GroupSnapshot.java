package dev.drover.engine.group;

import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceGroupManager;
import java.util.OptionalInt;
import java.util.SortedMap;

/**
 * All that one pass may know about a group.
 *
 * @param instances by name
 * @param recommendedSize present if an autoscaler sets the size
 */
public record GroupSnapshot(
        InstanceGroupManager spec,
        GroupState state,
        SortedMap<String, Instance> instances,
        OptionalInt recommendedSize,
        Surroundings surroundings) {
    boolean autoscaled() {
        return recommendedSize.isPresent();
    }
}
