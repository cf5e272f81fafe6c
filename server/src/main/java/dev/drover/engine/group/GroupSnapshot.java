package dev.drover.engine.group;

import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceGroupManager;
import java.util.SortedMap;

/**
 * All that one pass may know about a group.
 *
 * @param instances by name
 * @param autoscaled whether an autoscaler sets the size
 */
public record GroupSnapshot(
        InstanceGroupManager spec,
        GroupState state,
        SortedMap<String, Instance> instances,
        boolean autoscaled,
        Surroundings surroundings) {}
