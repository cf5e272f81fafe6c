package dev.drover.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** A store whose next commit can go wrong in each way that a real one's can. */
final class FaultyStore implements Store {
    enum Fault {
        NONE,
        DISK_FULL,
        CRASH_BEFORE_WRITING,
        CRASH_AFTER_WRITING,
        LEASE_LOST_BEFORE_WRITING,
        LEASE_LOST_AFTER_WRITING
    }

    Fault fault = Fault.NONE;

    /** How many commits succeed before the fault. */
    int patience;

    Runnable afterWriting = () -> {};

    boolean held = true;

    /** Whether the last commit was refused, so that what the server has heard may not show yet. */
    boolean refusing;

    private final Map<String, Map<String, Message>> tables = new HashMap<>();

    @SuppressWarnings("unchecked")
    <T extends Message> Map<String, T> rows(String table, Class<T> type) {
        return (Map<String, T>) tables.computeIfAbsent(table, _ -> new TreeMap<>());
    }

    @Override
    public long epoch() {
        return 0;
    }

    @Override
    public boolean isHeld() {
        return held;
    }

    @Override
    public void load(String table, BiConsumer<String, byte[]> row) {
        rows(table, Message.class).forEach((key, message) -> row.accept(key, message.toByteArray()));
    }

    @Override
    public void commit(List<Write> writes) {
        assertThat(held).as("a commit after the lease was lost").isTrue();
        Fault now = patience-- > 0 ? Fault.NONE : fault;
        if (now == Fault.NONE || now == Fault.CRASH_AFTER_WRITING || now == Fault.LEASE_LOST_AFTER_WRITING) {
            writes.forEach(write -> rows(write.table(), Message.class).compute(write.key(), (_, _) -> write.value()));
            afterWriting.run();
        }
        refusing = now != Fault.NONE;
        switch (now) {
            case NONE -> {}
            case CRASH_BEFORE_WRITING, CRASH_AFTER_WRITING -> throw new Crash();
            default -> {
                held = now == Fault.DISK_FULL;
                throw new StoreException(now.name(), null);
            }
        }
    }

    @Override
    public void close() {}
}
