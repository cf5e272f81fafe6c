package dev.drover.control.state;

import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The changes that are not durable yet, so that they can be committed together or taken back. */
public final class Journal {
    private record Row(Table<?> table, String key) {}

    private final List<Change<?>> changes = new ArrayList<>();

    private Runnable beforeCommit = () -> {};
    private Runnable afterCommit = () -> {};

    /** @param before may make further changes */
    void aroundCommit(Runnable before, Runnable after) {
        beforeCommit = before;
        afterCommit = after;
    }

    void add(Change<?> change) {
        changes.add(change);
    }

    /** The number of changes so far, which also marks a point to roll back to. */
    public int size() {
        return changes.size();
    }

    public List<Change<?>> since(int size) {
        return List.copyOf(changes.subList(size, changes.size()));
    }

    public void rollBackTo(int size) {
        while (changes.size() > size) {
            changes.removeLast().undo();
        }
    }

    /** Makes the changes durable and returns their net effect. If the store fails, they are all taken back. */
    public List<Change<?>> commit(Store store) {
        if (changes.isEmpty()) {
            return List.of();
        }
        beforeCommit.run();
        Set<Row> seen = new HashSet<>();
        List<Change<?>> net = new ArrayList<>();
        List<Store.Write> writes = new ArrayList<>();
        for (Change<?> first : changes) {
            Change<?> change = first.untilNow();
            if (seen.add(new Row(change.table(), change.key())) && !Objects.equals(change.before(), change.after())) {
                net.add(change);
                writes.add(change.table().toWrite(change.key()));
            }
        }
        try {
            if (!writes.isEmpty()) {
                store.commit(writes);
            }
        } catch (StoreException e) {
            rollBackTo(0);
            throw e;
        }
        changes.clear();
        afterCommit.run();
        return Collections.unmodifiableList(net);
    }
}
