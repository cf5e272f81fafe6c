package dev.drover.control.catalog;

import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import dev.drover.resources.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Part of a list. An empty token means that nothing follows. */
public record Page<T>(List<T> items, String nextToken) {
    public static final int STANDARD_SIZE = 500;
    /** A page ends before the item that would take it past this, so that it fits in gRPC's usual 4 MiB. */
    public static final int MOST_BYTES = 3 << 20;

    /** An item that is no message, and may be large. */
    public interface Sized {
        long bytes();
    }

    public static long bytesOf(@Nullable Object item) {
        return item instanceof Message message
                ? message.getSerializedSize()
                : item instanceof Sized sized ? sized.bytes() : 0;
    }

    /** The rows that follow a token, in the map's own order. */
    public static <R, T> Page<T> of(
            SortedMap<String, R> rows, String token, int size, Predicate<R> wanted, Function<R, T> view) {
        return of(
                Iterables.filter(
                        after(rows, token).entrySet(),
                        row -> !row.getKey().equals(token) && wanted.test(row.getValue())),
                Map.Entry::getKey,
                size,
                row -> view.apply(row.getValue()));
    }

    /** The first of some rows, whose keys serve as tokens. */
    public static <R, T> Page<T> of(Iterable<R> rows, Function<R, String> key, int size, Function<R, T> view) {
        if (size < 0) {
            throw Refusal.invalid("page_size", size, "Write 0 for the default, or a positive number.");
        }
        List<T> items = new ArrayList<>();
        String last = "";
        long bytes = 0;
        for (R row : rows) {
            if (items.size() == size) {
                return new Page<>(items, last);
            }
            T item = view.apply(row);
            bytes += bytesOf(item);
            if (bytes > MOST_BYTES && !items.isEmpty()) {
                return new Page<>(items, last);
            }
            items.add(item);
            last = key.apply(row);
        }
        return new Page<>(items, "");
    }

    /** A size of 0 asks for the standard one. */
    public static int size(int asked, int largest) {
        return asked == 0 ? STANDARD_SIZE : Math.min(asked, largest);
    }

    /** Every page of a list, given the one that follows a token. */
    public static <T> List<T> all(Function<String, Page<T>> following) {
        List<T> all = new ArrayList<>();
        String token = "";
        do {
            Page<T> page = following.apply(token);
            all.addAll(page.items());
            token = page.nextToken();
        } while (!token.isEmpty());
        return all;
    }

    private static <R> SortedMap<String, R> after(SortedMap<String, R> rows, String token) {
        try {
            return token.isEmpty() ? rows : rows.tailMap(token);
        } catch (IllegalArgumentException _) {
            throw Refusal.invalid("page_token", token, "It belongs to another list. Start again without one.");
        }
    }
}
