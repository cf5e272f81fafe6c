package dev.drover.control.state;

import dev.drover.engine.forecast.LoadHistory;
import dev.drover.state.LoadDay;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The load history of each predictive autoscaler, a row a day. */
public final class LoadBook {
    /** Keeps a day's number positive and of one length, so that keys sort by it. */
    private static final long OFFSET = 50_000_000;

    private final Table<LoadDay> table;

    private final Map<String, Map<Long, LoadHistory.Day>> days = new HashMap<>();

    LoadBook(Table<LoadDay> table) {
        this.table = table;
        table.observe((key, _, after) -> {
            int split = key.lastIndexOf('#');
            days.compute(key.substring(0, split), (_, known) -> {
                Map<Long, LoadHistory.Day> own = known == null ? new HashMap<>() : known;
                own.compute(
                        Long.parseLong(key.substring(split + 1)) - OFFSET,
                        (_, _) -> after == null ? null : new LoadHistory.Day(after));
                return own.isEmpty() ? null : own;
            });
        });
    }

    private static String key(String autoscaler, long day) {
        return autoscaler + "#" + (OFFSET + day);
    }

    public LoadHistory read(String autoscaler, long now) {
        return new LoadHistory(days.getOrDefault(autoscaler, Map.of()), now);
    }

    public void write(String autoscaler, LoadHistory history) {
        history.forEachEdited((day, loads) -> {
            String key = key(autoscaler, day);
            if (!table.has(key)) {
                List.copyOf(table.startingWith(autoscaler + "#")
                                .headMap(key(autoscaler, history.firstDay()))
                                .keySet())
                        .forEach(table::remove);
            }
            table.put(key, loads);
        });
    }

    public void clear(String autoscaler) {
        List.copyOf(table.startingWith(autoscaler + "#").keySet()).forEach(table::remove);
    }
}
