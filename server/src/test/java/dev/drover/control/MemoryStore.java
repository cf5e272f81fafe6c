package dev.drover.control;

import com.google.common.collect.Maps;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** A store that can be told to fail. */
public final class MemoryStore implements Store {
    private final Map<String, Map<String, byte[]>> tables = new HashMap<>();
    public boolean failing;
    public int commits;

    /** What a backup made now would restore. */
    public Runnable backUp() {
        Map<String, Map<String, byte[]>> copy = Map.copyOf(Maps.transformValues(tables, Map::copyOf));
        return () -> {
            tables.clear();
            copy.forEach((table, rows) -> tables.put(table, new TreeMap<>(rows)));
        };
    }

    public long bytes() {
        return tables.values().stream()
                .flatMap(rows -> rows.values().stream())
                .mapToLong(row -> row.length)
                .sum();
    }

    @Override
    public long epoch() {
        return 0;
    }

    @Override
    public void load(String table, BiConsumer<String, byte[]> row) {
        tables.getOrDefault(table, Map.of()).forEach(row);
    }

    @Override
    public void commit(List<Write> writes) {
        if (failing) {
            throw new StoreException("The disk is full.", null);
        }
        commits++;
        for (Write write : writes) {
            tables.computeIfAbsent(write.table(), _ -> new TreeMap<>())
                    .compute(
                            write.key(),
                            (_, _) ->
                                    write.value() == null ? null : write.value().toByteArray());
        }
    }

    @Override
    public void close() {}
}
