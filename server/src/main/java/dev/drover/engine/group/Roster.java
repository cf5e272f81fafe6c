package dev.drover.engine.group;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.state.Instance;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Instances of one group, in order of name. A pass mostly walks and copies them, which an array does fastest. */
public abstract sealed class Roster {
    /** For whoever owns it. */
    public static final class Editable extends Roster {
        public Editable() {
            super(List.of());
        }

        Editable(Roster original) {
            super(original.instances);
        }

        /** Gives a name its instance, or with null removes it. Returns the one that it had. */
        @CanIgnoreReturnValue
        public @Nullable Instance set(String name, @Nullable Instance instance) {
            int position = position(name);
            if (position >= 0) {
                return instance == null ? instances.remove(position) : instances.set(position, instance);
            }
            if (instance != null) {
                instances.add(-position - 1, instance);
            }
            return null;
        }
    }

    final List<Instance> instances;

    private Roster(List<Instance> instances) {
        this.instances = new ArrayList<>(instances);
    }

    /** A live view. */
    public List<Instance> all() {
        return Collections.unmodifiableList(instances);
    }

    /** A live view of those whose names sort after this one. */
    public List<Instance> after(String name) {
        int position = position(name);
        return all().subList(position >= 0 ? position + 1 : -position - 1, instances.size());
    }

    public boolean isEmpty() {
        return instances.isEmpty();
    }

    int size() {
        return instances.size();
    }

    Instance at(int position) {
        return instances.get(position);
    }

    /** A copy, so that the caller may edit as it goes. */
    public List<Instance> where(Predicate<Instance> test) {
        List<Instance> found = new ArrayList<>(instances.size());
        for (int i = 0; i < instances.size(); i++) {
            if (test.test(instances.get(i))) {
                found.add(instances.get(i));
            }
        }
        return found;
    }

    public boolean has(String name) {
        return position(name) >= 0;
    }

    public @Nullable Instance find(String name) {
        int position = position(name);
        return position < 0 ? null : instances.get(position);
    }

    /** As {@link Collections#binarySearch} gives it. */
    int position(String name) {
        // Instances often come in order.
        if (instances.isEmpty() || instances.getLast().getName().compareTo(name) < 0) {
            return -instances.size() - 1;
        }
        return Collections.binarySearch(Lists.transform(instances, Instance::getName), name);
    }
}
