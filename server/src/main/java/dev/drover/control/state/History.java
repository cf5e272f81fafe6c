package dev.drover.control.state;

import com.google.common.base.Strings;
import com.google.protobuf.Message;
import java.util.List;
import java.util.NavigableMap;

/** The latest entries of each group, up to a fixed number. */
public final class History<T extends Message> {
    public static final int LIMIT = 500;

    private static final int DIGITS = 12;

    private final Table<T> table;

    History(Table<T> table) {
        this.table = table;
    }

    private NavigableMap<String, T> of(String group) {
        return table.startingWith(group + "#");
    }

    private static long number(String key) {
        return Long.parseLong(key.substring(key.length() - DIGITS));
    }

    public void append(String group, List<T> entries) {
        if (entries.isEmpty()) {
            return;
        }
        NavigableMap<String, T> rows = of(group);
        long last = rows.isEmpty() ? 0 : number(rows.lastKey());
        for (T entry : entries.subList(Math.max(0, entries.size() - LIMIT), entries.size())) {
            table.put(group + "#" + Strings.padStart(Long.toString(++last), DIGITS, '0'), entry);
        }
        while (last - number(rows.firstKey()) >= LIMIT) {
            table.remove(rows.firstKey());
        }
    }

    /** Newest first, each under a key by which a list can go on. */
    public NavigableMap<String, T> newestFirst(String group) {
        return of(group).descendingMap();
    }

    public void clear(String group) {
        List.copyOf(of(group).keySet()).forEach(table::remove);
    }
}
