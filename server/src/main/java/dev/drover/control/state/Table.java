package dev.drover.control.state;

import com.google.common.collect.Maps;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.resources.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows of one type, in order of key. */
public final class Table<T extends Message> {
    /** Told of every change, including loading and rolling back, so that an index cannot drift. */
    public interface Observer<T> {
        void changed(String key, @Nullable T before, @Nullable T after);
    }

    /** For rows that are stored in another form than they are used in. */
    interface Codec<T> {
        T toStored(T row);

        T fromStored(T stored);
    }

    private static final class Cell<T> {
        T row;

        Cell(T row) {
            this.row = row;
        }
    }

    private final String name;
    private final Parser<T> parser;
    private final Journal journal;
    /** Paths share long beginnings, which makes a sorted map slow to search. So only a new or a removed key touches it. */
    private final NavigableMap<String, Cell<T>> sorted = new TreeMap<>();

    private final Map<String, Cell<T>> cells = new HashMap<>();
    private final NavigableMap<String, T> rows =
            Collections.unmodifiableNavigableMap(Maps.transformValues(sorted, cell -> cell.row));

    private final List<Observer<T>> observers = new ArrayList<>();
    private @Nullable Codec<T> codec;

    Table(String name, Parser<T> parser, Journal journal) {
        this.name = name;
        this.parser = parser;
        this.journal = journal;
    }

    void load(Store.Reader store) {
        store.load(name, (key, bytes) -> {
            try {
                T stored = parser.parseFrom(bytes);
                replace(key, codec == null ? stored : codec.fromStored(stored));
            } catch (InvalidProtocolBufferException e) {
                throw new StoreException("The stored row '" + key + "' is damaged. Restore a backup.", e);
            }
        });
    }

    void storeThrough(Codec<T> given) {
        codec = given;
    }

    /** What stores the row under a key as it is now, or deletes it. */
    Store.Write toWrite(String key) {
        T row = find(key);
        return new Store.Write(name, key, row == null || codec == null ? row : codec.toStored(row));
    }

    public void observe(Observer<T> observer) {
        observers.add(observer);
    }

    public @Nullable T find(String key) {
        Cell<T> cell = cells.get(key);
        return cell == null ? null : cell.row;
    }

    /** @throws Refusal if there is no such row */
    public T get(String key) {
        T row = find(key);
        if (row == null) {
            throw Refusal.notFound(key);
        }
        return row;
    }

    public boolean has(String key) {
        return cells.containsKey(key);
    }

    /** A live view of the rows whose keys start with a prefix. */
    public NavigableMap<String, T> startingWith(String prefix) {
        return rows.subMap(prefix, true, prefix + Character.MAX_VALUE, false);
    }

    public Collection<T> all() {
        return rows.values();
    }

    public void put(String key, T row) {
        write(key, row);
    }

    public void remove(String key) {
        write(key, null);
    }

    public void replaceAll(UnaryOperator<T> edit) {
        List.copyOf(rows.keySet()).forEach(key -> put(key, edit.apply(get(key))));
    }

    private void write(String key, @Nullable T row) {
        Cell<T> cell = cells.get(key);
        T before = cell == null ? null : cell.row;
        if (!Objects.equals(before, row)) {
            journal.add(new Change<>(this, key, before, row));
            replace(key, cell, row);
        }
    }

    void replace(String key, @Nullable T row) {
        replace(key, cells.get(key), row);
    }

    private void replace(String key, @Nullable Cell<T> cell, @Nullable T row) {
        T before = cell == null ? null : cell.row;
        if (row == null) {
            cells.remove(key);
            sorted.remove(key);
        } else if (cell == null) {
            Cell<T> added = new Cell<>(row);
            cells.put(key, added);
            sorted.put(key, added);
        } else {
            cell.row = row;
        }
        for (Observer<T> observer : observers) {
            observer.changed(key, before, row);
        }
    }
}
