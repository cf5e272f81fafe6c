package dev.drover.trace;

import static java.util.Comparator.comparingLong;

import com.google.common.primitives.ImmutableDoubleArray;
import com.google.common.primitives.ImmutableLongArray;
import dev.drover.resources.BadInput;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Collects the points of one series, in any order. */
final class Series {
    private final ImmutableLongArray.Builder times = ImmutableLongArray.builder();
    private final ImmutableDoubleArray.Builder values = ImmutableDoubleArray.builder();
    private final ImmutableLongArray.Builder lines = ImmutableLongArray.builder();
    private final List<String> remarks = new ArrayList<>();
    private final String unit;
    private int blanks;

    /** @param unit what the file's rows are numbered as, such as {@code line} */
    Series(String unit) {
        this.unit = unit;
    }

    /** @param value NaN if the row has none */
    void add(long line, long time, double value) {
        if (Double.isNaN(value)) {
            if (blanks++ == 0) {
                remarks.add(unit + " " + line
                        + " has no value, so the one before it holds, as for any later row without one.");
            }
        } else if (value < 0 || Double.isInfinite(value)) {
            throw new BadInput(unit + " " + line + " has the value " + value + ". Write a finite load of 0 or more.");
        } else {
            times.add(time);
            values.add(value);
            lines.add(line);
        }
    }

    Trace build(String label) {
        ImmutableLongArray time = times.build();
        ImmutableDoubleArray value = values.build();
        ImmutableLongArray line = lines.build();
        int[] order = IntStream.range(0, time.length()).toArray();
        if (IntStream.range(1, order.length).anyMatch(i -> time.get(i) < time.get(i - 1))) {
            order = IntStream.of(order)
                    .boxed()
                    .sorted(comparingLong(time::get))
                    .mapToInt(i -> i)
                    .toArray();
        }
        int kept = 0;
        for (int row : order) {
            int last = kept == 0 ? -1 : order[kept - 1];
            if (last < 0 || time.get(last) != time.get(row)) {
                order[kept++] = row;
            } else if (value.get(last) != value.get(row)) {
                throw new BadInput(
                        "%s %d and %1$s %d give different values for %s. Remove one, or if the clocks went back then, write the times with their offsets. If a column names several series, add --sum."
                                .formatted(unit, line.get(last), line.get(row), Instant.ofEpochMilli(time.get(row))));
            }
        }
        Trace trace = new Trace(
                Arrays.stream(order, 0, kept).mapToLong(time::get).toArray(),
                Arrays.stream(order, 0, kept).mapToDouble(value::get).toArray(),
                label,
                remarks);
        if (kept > 20) {
            noteGap(trace, order, line);
        }
        return trace;
    }

    /** A gap that is most of the trace is more likely a mistyped date. */
    private void noteGap(Trace trace, int[] order, ImmutableLongArray line) {
        int widest = IntStream.range(1, trace.size())
                .boxed()
                .max(comparingLong(i -> trace.time(i) - trace.time(i - 1)))
                .orElseThrow();
        long gap = trace.time(widest) - trace.time(widest - 1);
        if (gap > 20 * ((trace.time(trace.size() - 1) - trace.time(0) - gap) / (trace.size() - 1))) {
            remarks.add("nothing lies between %s %d and %1$s %d, so one value holds from %s to %s."
                    .formatted(
                            unit,
                            line.get(order[widest - 1]),
                            line.get(order[widest]),
                            Instant.ofEpochMilli(trace.time(widest - 1)),
                            Instant.ofEpochMilli(trace.time(widest))));
        }
    }
}
