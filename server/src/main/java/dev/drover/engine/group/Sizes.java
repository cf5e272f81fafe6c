package dev.drover.engine.group;

import dev.drover.state.GroupState;
import dev.drover.state.Instance;

/** The size in force for each role. */
final class Sizes {
    private Sizes() {}

    static int of(GroupState.Builder state, Instance.Role role) {
        return switch (role) {
            case STOPPED_STANDBY -> state.getStoppedSize();
            case SUSPENDED_STANDBY -> state.getSuspendedSize();
            default -> state.getTargetSize();
        };
    }

    static void change(GroupState.Builder state, Instance.Role role, int by) {
        int size = Math.max(0, of(state, role) + by);
        switch (role) {
            case STOPPED_STANDBY -> state.setStoppedSize(size);
            case SUSPENDED_STANDBY -> state.setSuspendedSize(size);
            default -> state.setTargetSize(size);
        }
    }
}
