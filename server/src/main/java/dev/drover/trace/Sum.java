package dev.drover.trace;

import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Adds up series as the monitoring systems do. Their points need not line up, so each holds for its series' own interval.
 * After that the series adds nothing, since its instance has gone or had nothing to count.
 */
final class Sum {
    private Sum() {}

    static Trace of(List<Trace> parts) {
        long[] times =
                parts.stream().flatMapToLong(Trace::times).sorted().distinct().toArray();
        long finest = parts.stream().flatMapToLong(Sum::spacings).min().orElse(1);
        // Decimals, so that taking a value away again leaves no rounding behind.
        BigDecimal[] changes = new BigDecimal[times.length + 1];
        Arrays.fill(changes, BigDecimal.ZERO);
        Set<String> withGaps = new LinkedHashSet<>();
        for (Trace part : parts) {
            long interval = interval(part).orElse(finest);
            for (int row = 0; row < part.size(); row++) {
                boolean last = row == part.size() - 1;
                boolean goesOn = !last && isClose(part.time(row + 1) - part.time(row), interval);
                int end = firstFrom(times, goesOn ? part.time(row + 1) : part.time(row) + interval);
                int start = firstFrom(times, part.time(row));
                BigDecimal value = BigDecimal.valueOf(part.value(row));
                changes[start] = changes[start].add(value);
                changes[end] = changes[end].subtract(value);
                if (!last && times[end] < part.time(row + 1)) {
                    withGaps.add(part.label());
                }
            }
        }
        Arrays.parallelPrefix(changes, BigDecimal::add);
        List<String> remarks = new ArrayList<>(List.of(
                "added up " + parts.size() + " series: " + Recording.list(Lists.transform(parts, Trace::label)) + "."));
        if (!withGaps.isEmpty()) {
            remarks.add("these have gaps, in which they add nothing: " + Recording.list(List.copyOf(withGaps)) + ".");
        }
        return new Trace(
                times,
                Stream.of(changes)
                        .limit(times.length)
                        .mapToDouble(BigDecimal::doubleValue)
                        .toArray(),
                "",
                remarks);
    }

    /** Empty for a series whose points are few or scattered. */
    private static OptionalLong interval(Trace part) {
        long[] spacings = spacings(part).sorted().toArray();
        return spacings.length > 1 && isClose(spacings[spacings.length / 2], spacings[spacings.length / 4])
                ? OptionalLong.of(spacings[spacings.length / 2])
                : OptionalLong.empty();
    }

    private static boolean isClose(long spacing, long interval) {
        return spacing <= interval * 3 / 2;
    }

    private static LongStream spacings(Trace part) {
        return IntStream.range(1, part.size()).mapToLong(row -> part.time(row) - part.time(row - 1));
    }

    private static int firstFrom(long[] times, long time) {
        int found = Arrays.binarySearch(times, time);
        return found >= 0 ? found : -found - 1;
    }
}
