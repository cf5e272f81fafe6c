package dev.drover.engine.sizing;

import com.google.common.collect.Iterables;
import dev.drover.engine.Wake;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Roster;
import dev.drover.resources.AutoscalerRules;
import dev.drover.state.Instance;
import dev.drover.state.Sample;
import dev.drover.state.Series;
import dev.drover.v1.AutoscalingPolicy;
import dev.drover.v1.CustomMetric;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** Keeps and reads the samples of one series. Times are milliseconds since 1970. */
public final class Samples {
    /** A sample counts for this long. */
    static final long WINDOW = Duration.ofMinutes(2).toMillis();
    /** A series that has had no sample for this long is silent. */
    private static final long RETENTION = Duration.ofMinutes(10).toMillis();

    /** How long a silent part of a sum goes on counting. */
    static final long LAST_VALUE_HOLDS = Duration.ofHours(1).toMillis();

    private Samples() {}

    /** A sample of the whole group, which remembers how many instances were serving. */
    public static Sample ofGroup(double value, List<Instance> running, int initializationSec, long now) {
        long initialized = running.stream()
                .filter(instance -> Instances.initializedAt(instance, initializationSec) <= now)
                .count();
        return Sample.newBuilder()
                .setTime(now)
                .setValue(value)
                .setRunning(running.size())
                .setInitialized((int) initialized)
                .build();
    }

    /** Keeps one sample a second, the latest, and one from before the window for a counter's first step. */
    public static Series append(Series series, Sample sample) {
        long now = sample.getTime();
        List<Sample> earlier = series.getSamplesList().stream()
                .filter(each -> each.getTime() / 1000 < now / 1000)
                .toList();
        long expired =
                earlier.stream().filter(each -> each.getTime() <= now - WINDOW).count();
        return series.toBuilder()
                .clearSamples()
                .addAllSamples(Iterables.skip(earlier, (int) Math.max(0, expired - 1)))
                .addSamples(sample)
                .setUpdatedAt(now)
                .build();
    }

    /** Whether it is about an instance that the group does not have. */
    public static boolean isOrphan(Series series, Roster instances) {
        return !series.getInstance().isEmpty() && !instances.has(series.getInstance());
    }

    static boolean isSilent(Series series, Wake wake) {
        return wake.reached(series.getUpdatedAt() + RETENTION);
    }

    /**
     * A part of a signal's sum that was last above 0 is kept for an hour, or the rest of the sum would pass for a fall in load.
     */
    public static boolean canForget(Series series, AutoscalingPolicy policy, Wake wake) {
        boolean counts = series.getPushed()
                && series.getInstance().isEmpty()
                && series.getSamplesList().getLast().getValue() > 0
                && AutoscalerRules.reads(policy, series.getMetric());
        return counts ? wake.reached(series.getUpdatedAt() + LAST_VALUE_HOLDS) : isSilent(series, wake);
    }

    /** What the series said last, however long ago. Empty for a counter that never made a step. */
    static OptionalDouble readLast(Series series, CustomMetric.Type type, ToDoubleFunction<Sample> weight) {
        return readNewest(series, type, weight, new Wake(series.getUpdatedAt()));
    }

    /** The same as {@link #read} gives, from the newest sample or step alone. */
    static OptionalDouble readNewest(Series series, CustomMetric.Type type, Wake wake) {
        return readNewest(series, type, _ -> 1, wake);
    }

    private static OptionalDouble readNewest(
            Series series, CustomMetric.Type type, ToDoubleFunction<Sample> weight, Wake wake) {
        int needed = type == CustomMetric.Type.DELTA_PER_SECOND || type == CustomMetric.Type.DELTA_PER_MINUTE ? 2 : 1;
        int count = series.getSamplesCount();
        return count < needed
                ? OptionalDouble.empty()
                : read(series, type, series.getSamples(count - needed).getTime(), weight, wake);
    }

    /**
     * A gauge's mean, or a counter's mean growth, over the window and from a time on.
     *
     * @param weight what to multiply each sample's part by
     */
    static OptionalDouble read(
            Series series, CustomMetric.Type type, long from, ToDoubleFunction<Sample> weight, Wake wake) {
        List<Sample> samples = series.getSamplesList().stream()
                .filter(sample -> sample.getTime() >= from)
                .toList();
        if (type != CustomMetric.Type.DELTA_PER_SECOND && type != CustomMetric.Type.DELTA_PER_MINUTE) {
            return samples.stream()
                    .filter(sample -> isFresh(sample, wake))
                    .mapToDouble(sample -> sample.getValue() * weight.applyAsDouble(sample))
                    .average();
        }
        double growth = 0;
        long millis = 0;
        for (int i = 1; i < samples.size(); i++) {
            Sample before = samples.get(i - 1);
            Sample sample = samples.get(i);
            if (isFresh(sample, wake)) {
                // A counter that fell has started again from 0.
                growth += (sample.getValue() < before.getValue()
                                ? sample.getValue()
                                : sample.getValue() - before.getValue())
                        * weight.applyAsDouble(sample);
                millis += sample.getTime() - before.getTime();
            }
        }
        return millis == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(growth / millis * (type == CustomMetric.Type.DELTA_PER_SECOND ? 1000 : 60_000));
    }

    private static boolean isFresh(Sample sample, Wake wake) {
        return sample.getTime() <= wake.now() && !wake.reached(sample.getTime() + WINDOW);
    }
}
