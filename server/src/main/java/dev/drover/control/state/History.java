package dev.drover.control.state;

import com.google.common.base.Strings;
import com.google.protobuf.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The latest entries of each group or project, up to a fixed number. */
public final class History<T extends Message> {
    public static final int LIMIT = 500;

    private static final int DIGITS = 12;
    /** What each owner keeps even when the heap is short. */
    private static final int LEAST = 10;

    private final Table<T> table;
    private final int limit;
    private final BooleanSupplier hasRoom;

    /** The number of each group's newest entry, as far as it is known. */
    private final Map<String, Long> newest = new HashMap<>();

    History(Table<T> table, int limit, BooleanSupplier hasRoom) {
        this.hasRoom = hasRoom;
        this.table = table;
        this.limit = limit;
    }

    private static String key(String group, long number) {
        return group + "#" + Strings.padStart(Long.toString(number), DIGITS, '0');
    }

    /** The group that a row with this key is about. */
    public static String owner(String key) {
        return key.substring(0, key.lastIndexOf('#'));
    }

    private NavigableMap<String, T> of(String group) {
        return table.startingWith(group + "#");
    }

    private static long number(String key) {
        return Long.parseLong(key.substring(key.length() - DIGITS));
    }

    public void append(String group, List<T> entries) {
        if (entries.isEmpty() || limit == 0) {
            return;
        }
        long number = newestKey(group).map(History::number).orElse(0L);
        for (T entry : entries.subList(Math.max(0, entries.size() - limit), entries.size())) {
            table.put(key(group, ++number), entry);
            table.remove(key(group, number - limit));
            // Two for each new one, so that a long history gives way to a short one.
            for (int i = 0;
                    i < 2
                            && !hasRoom.getAsBoolean()
                            && number - number(of(group).firstKey()) >= LEAST;
                    i++) {
                table.remove(of(group).firstKey());
            }
        }
        newest.put(group, number);
    }

    public boolean isKept() {
        return limit > 0;
    }

    /** The key of a group's newest entry, if it has any. */
    private Optional<String> newestKey(String group) {
        Long last = newest.get(group);
        // A rollback or a restart leaves the number unknown, or too high.
        if (last != null && table.has(key(group, last))) {
            return Optional.of(key(group, last));
        }
        return Optional.ofNullable(of(group).lastEntry()).map(Map.Entry::getKey);
    }

    public Optional<T> last(String group) {
        return newestKey(group).map(table::get);
    }

    public void replaceLast(String group, T entry) {
        table.put(newestKey(group).orElseThrow(), entry);
    }

    /** Newest first, each under a key by which a list can go on. */
    public NavigableMap<String, T> newestFirst(String group) {
        return of(group).descendingMap();
    }

    public void clear(String group) {
        newest.remove(group);
        List.copyOf(of(group).keySet()).forEach(table::remove);
    }
}
