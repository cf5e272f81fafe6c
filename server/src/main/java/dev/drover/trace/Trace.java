package dev.drover.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.resources.BadInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A value over time, in order. A value holds until the next row, and the last row ends the trace. */
public final class Trace {
    private final long[] times;
    private final double[] values;
    private final String label;
    private final List<String> remarks;

    Trace(long[] times, double[] values, String label, List<String> remarks) {
        this.times = times;
        this.values = values;
        this.label = label;
        this.remarks = remarks;
    }

    public static Trace idle(long from) {
        return new Trace(new long[] {from}, new double[1], "", List.of());
    }

    public static Trace read(Path file, TraceFormat format) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new BadInput(file + (Files.exists(file) ? " is not a file." : " does not exist.")
                    + " Give a CSV file, or a monitoring system's JSON.");
        }
        try {
            Recording recording =
                    JsonTrace.isOne(file) ? JsonTrace.read(file, format) : new CsvTrace(file, format).read();
            return recording.toTrace().withoutRepeats();
        } catch (BadInput e) {
            throw new BadInput(file + ": " + e.getMessage());
        }
    }

    /** Bytes that are not UTF-8 can only be in a heading or a comment, where they do no harm. */
    static BufferedReader open(Path file) throws IOException {
        return new BufferedReader(new InputStreamReader(
                org.apache.commons.io.input.BOMInputStream.builder()
                        .setPath(file)
                        .get(),
                UTF_8));
    }

    /** So that a replay cannot depend on how often a value was written down. */
    Trace withoutRepeats() {
        int[] kept = IntStream.range(0, size())
                .filter(row -> row == 0 || row == size() - 1 || values[row] != values[row - 1])
                .toArray();
        return new Trace(
                IntStream.of(kept).mapToLong(this::time).toArray(),
                IntStream.of(kept).mapToDouble(this::value).toArray(),
                label,
                remarks);
    }

    public int size() {
        return times.length;
    }

    /** In milliseconds since 1970. */
    public long time(int row) {
        return times[row];
    }

    LongStream times() {
        return LongStream.of(times);
    }

    public double value(int row) {
        return values[row];
    }

    DoubleStream values() {
        return DoubleStream.of(values);
    }

    /** The row that holds at a time, or the first. */
    public int rowAt(long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }

    /** That of the first row after a time; the highest of all if there is none. */
    public long nextTime(long time) {
        int next = rowAt(time) + 1;
        return next < size() ? times[next] : Long.MAX_VALUE;
    }

    /** What the file calls the values. */
    String label() {
        return label;
    }

    /** What the reader passed over, for the user to check. */
    public List<String> remarks() {
        return remarks;
    }
}
