package dev.drover.control.ports;

import com.google.protobuf.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Durable rows. Only one server may write to a store: opening it fences off whoever had it before. */
public interface Store extends AutoCloseable {
    /** A row to write, or to delete if it has no value. */
    record Write(String table, String key, @Nullable Message value) {}

    interface Reader {
        void load(String table, BiConsumer<String, byte[]> row);
    }

    /** Higher for each later writer. */
    long epoch();

    /**
     * Once it is false, another server may write, and the last commit may or may not have been made. It may block for a few
     * seconds while that is in doubt.
     */
    default boolean isHeld() {
        return true;
    }

    void load(String table, BiConsumer<String, byte[]> row);

    /** Why it should be given nothing new to hold, if it is living on its reserve. It still takes what frees room. */
    default Optional<String> shortage() {
        return Optional.empty();
    }

    /**
     * Writes all or nothing, and returns once that is durable.
     *
     * @throws StoreException if nothing was written, or the store is no longer held
     */
    void commit(List<Write> writes);

    @Override
    void close();
}
