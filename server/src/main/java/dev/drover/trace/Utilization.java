package dev.drover.trace;

import dev.drover.resources.BadInput;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns a group's mean utilization and its size into the load that it carried. */
public final class Utilization {
    /** Compute Engine's figure can exceed 1, while a shared core bursts. */
    private static final double HIGHEST_SHARE = 2;

    private static final Pattern NAME = Pattern.compile("(?i)utili[sz]ation|percent|%|\\bcpu\\b");

    private Utilization() {}

    /** Whether a trace that was given as a load is more likely a mean utilization. */
    public static boolean isOne(Trace trace) {
        double peak = peak(trace);
        return NAME.matcher(trace.label()).find()
                ? peak <= 100
                : peak <= 1 && trace.values().anyMatch(value -> value % 1 != 0);
    }

    /** A size that holds for as long as another trace lasts. */
    public static Trace constant(double size, Trace during) {
        return new Trace(new long[] {during.time(0), last(during)}, new double[] {size, size}, "", List.of());
    }

    /** In fully used instances, for the time that both cover. */
    public static Trace load(Trace utilization, Trace size) {
        double peak = peak(utilization);
        if (peak > 100 * HIGHEST_SHARE) {
            throw new BadInput("--utilization reaches " + peak
                    + ". Give the mean over the group's instances, as a share or in percent.");
        }
        if (peak(size) <= 1 && peak > HIGHEST_SHARE && size.values().anyMatch(value -> value % 1 != 0)) {
            throw new BadInput("--size never exceeds 1, and --utilization reaches " + peak + ". Swap the two files.");
        }
        long from = Math.max(utilization.time(0), size.time(0));
        long to = Math.min(last(utilization), last(size));
        if (from >= to) {
            throw new BadInput(
                    "--utilization lasts from %s to %s, and --size from %s to %s. Download both for the same time."
                            .formatted(Stream.of(utilization.time(0), last(utilization), size.time(0), last(size))
                                    .map(Instant::ofEpochMilli)
                                    .toArray()));
        }
        boolean percent = peak > HIGHEST_SHARE;
        long[] times = LongStream.concat(utilization.times(), size.times())
                .filter(time -> time >= from && time <= to)
                .sorted()
                .distinct()
                .toArray();
        double[] loads = LongStream.of(times)
                .mapToDouble(time -> {
                    double value = utilization.value(utilization.rowAt(time));
                    return (percent ? Amounts.fromPercent(value) : value) * size.value(size.rowAt(time));
                })
                .toArray();
        List<String> remarks = new ArrayList<>();
        if (percent) {
            remarks.add("it reaches " + peak + ", so it is read as percent.");
        }
        if (to - from < 0.9 * (last(utilization) - utilization.time(0))) {
            remarks.add("--size covers only a part of it, from " + Instant.ofEpochMilli(from) + " to "
                    + Instant.ofEpochMilli(to) + ", and the rest is left out.");
        }
        return new Trace(times, loads, "", remarks).withoutRepeats();
    }

    private static double peak(Trace trace) {
        return trace.values().max().orElse(0);
    }

    private static long last(Trace trace) {
        return trace.time(trace.size() - 1);
    }
}
