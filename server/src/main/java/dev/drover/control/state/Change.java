package dev.drover.control.state;

import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/** One row before and after; null is no row. */
public record Change<T extends Message>(
        Table<T> table,
        String key,
        @Nullable T before,
        @Nullable T after) {
    void undo() {
        table.replace(key, before);
    }

    /** From this change's starting point to what the row holds now. */
    Change<T> untilNow() {
        return new Change<>(table, key, before, table.find(key));
    }
}
