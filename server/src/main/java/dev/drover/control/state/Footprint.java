package dev.drover.control.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.drover.state.GroupState;
import dev.drover.state.Instance;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;

/**
 * An estimate of the heap that the stored rows take, and the shares of the heap that they may have. It depends on the rows
 * alone, so a server that has kept within them always starts again in the same heap.
 */
public final class Footprint {
    public static final long NO_LIMIT = Long.MAX_VALUE;

    private static final int RESOURCES_PERCENT = 40;
    private static final int HISTORY_PERCENT = 15;
    /** With its indexes, alarms and probes. */
    private static final long INSTANCE_BYTES = 1500;

    private static final long ROW_BYTES = 300;
    /** Below this size a message is mostly objects, and takes about six times its encoded size. */
    private static final int SMALL_MESSAGE = 4096;
    /** An edit that adds less is always allowed, since it may be the one that makes room. */
    private static final long SLIGHT_GROWTH = 1024;

    /** The totals at one moment. */
    public record Mark(long rows, long bytes, long promised) {}

    private final long heapBytes;
    private long rows;
    private long resourceBytes;
    private long historyBytes;
    private long instances;
    private long promised;

    Footprint(long heapBytes) {
        this.heapBytes = heapBytes;
    }

    private <T extends Message> void observe(Table<T> table, ToLongFunction<T> measure, LongConsumer total) {
        if (heapBytes != NO_LIMIT) {
            table.observe((_, before, after) -> total.accept((after == null ? 0 : measure.applyAsLong(after))
                    - (before == null ? 0 : measure.applyAsLong(before))));
        }
    }

    void countResources(Table<? extends Message> table) {
        observe(table, _ -> 1, change -> rows += change);
        observe(table, row -> ROW_BYTES + bytes(row), change -> resourceBytes += change);
    }

    void countHistory(Table<? extends Message> table) {
        observe(table, row -> ROW_BYTES + bytes(row), change -> historyBytes += change);
    }

    /** A group's size counts from when it is set, since its instances follow only later. */
    void countInstances(Table<Instance> table, Table<GroupState> states) {
        observe(table, _ -> 1, change -> instances += change);
        observe(
                states,
                state -> (long) state.getTargetSize() + state.getStoppedSize() + state.getSuspendedSize(),
                change -> promised += change);
        // A revision's properties are shared, and counted where they are stored.
        observe(
                states,
                state -> ROW_BYTES
                        + state.getRevisionsMap().values().stream()
                                .mapToLong(revision -> ROW_BYTES + bytes(revision.getAllInstancesConfig()))
                                .sum(),
                change -> resourceBytes += change);
    }

    private static long bytes(Message message) {
        return message.getSerializedSize() < SMALL_MESSAGE ? 6L * message.getSerializedSize() : valueBytes(message);
    }

    private static long valueBytes(Object value) {
        return switch (value) {
            case Message message ->
                100
                        + message.getAllFields().values().stream()
                                .mapToLong(Footprint::valueBytes)
                                .sum();
            case List<?> list -> list.stream().mapToLong(Footprint::valueBytes).sum();
            // A large array may leave as much again unused, in the collector's regions.
            case String text -> 50 + 2L * text.length();
            case ByteString bytes -> 50L + bytes.size();
            default -> 6;
        };
    }

    private long free() {
        return heapBytes / 100 * RESOURCES_PERCENT - resourceBytes - Math.max(instances, promised) * INSTANCE_BYTES;
    }

    public Mark mark() {
        return new Mark(rows, resourceBytes, promised);
    }

    public boolean hasGrownSince(Mark before) {
        return rows > before.rows() || promised > before.promised() || resourceBytes > before.bytes() + SLIGHT_GROWTH;
    }

    public boolean isOverfull() {
        return free() < 0;
    }

    public int roomForInstances() {
        return Math.clamp(free() / INSTANCE_BYTES, 0, Integer.MAX_VALUE);
    }

    boolean hasRoomForHistory() {
        return historyBytes < heapBytes / 100 * HISTORY_PERCENT;
    }

    /** Why nothing more fits, and the remedy. */
    public String shortage() {
        return "The server's heap of " + (heapBytes >> 20)
                + " MiB holds no more resources or instances. Delete some, or restart it with more, as in DROVER_JAVA_OPTIONS=-Xmx"
                + (heapBytes >> 19) + "m.";
    }
}
