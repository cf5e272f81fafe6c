package dev.drover.control.catalog;

import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/** What is particular to keeping one kind of resource. All of it runs on the control loop. */
interface Steward<T extends Message> {
    /**
     * Checks a valid resource against the rest of the fleet, makes the changes that go with it, and returns it as it is
     * to be stored.
     *
     * @param stored the resource that it replaces, if any
     */
    default T admit(T resource, @Nullable T stored) {
        return resource;
    }

    /** Refuses or begins a deletion. Returns whether the resource can go now; if not, the reconciler removes it. */
    default boolean release(T resource) {
        return true;
    }

    /** The resource with its status. */
    default T present(T resource) {
        return resource;
    }
}
