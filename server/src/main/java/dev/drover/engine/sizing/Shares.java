package dev.drover.engine.sizing;

import static java.util.stream.Collectors.groupingBy;

import dev.drover.engine.Wake;
import dev.drover.engine.group.Instances;
import dev.drover.state.Instance;
import dev.drover.state.Series;
import dev.drover.v1.CustomMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Each serving instance's part of a per-instance signal. */
final class Shares {
    final List<Instance> serving;
    private final long shrunkAt;
    private final int initializationSec;
    private final Wake wake;

    Shares(GroupLoad load, int initializationSec, Wake wake) {
        this.initializationSec = initializationSec;
        this.wake = wake;
        serving = load.instances().where(Instances::isServing);
        shrunkAt = load.shrunkAt();
    }

    private long initializedAt(Instance instance) {
        return Instances.initializedAt(instance, initializationSec);
    }

    List<Ballots.Share> spread(double total, ToDoubleFunction<Instance> scale) {
        List<Ballots.Share> shares = new ArrayList<>(serving.size());
        for (Instance instance : serving) {
            OptionalDouble value = OptionalDouble.of(total / serving.size() * scale.applyAsDouble(instance));
            shares.add(new Ballots.Share(
                    value, value, wake.reached(initializedAt(instance)) ? value : OptionalDouble.empty()));
        }
        return shares;
    }

    List<Ballots.Share> measured(List<Series> series, CustomMetric.Type type, ToDoubleFunction<Instance> scale) {
        Map<String, List<Series>> byInstance = series.stream().collect(groupingBy(Series::getInstance));
        return serving.stream()
                .map(instance -> {
                    List<Series> own = byInstance.getOrDefault(instance.getName(), List.of());
                    double weight = scale.applyAsDouble(instance);
                    java.util.function.LongFunction<OptionalDouble> since =
                            from -> sum(own, weight, each -> Samples.read(each, type, from, _ -> 1, wake));
                    // A mean still holds load that newer instances have since taken over, and report themselves.
                    double newest = sum(own, weight, each -> Samples.readNewest(each, type, wake))
                            .orElse(0);
                    return new Ballots.Share(
                            since.apply(instance.getLaunchedAt()),
                            since.apply(Math.max(instance.getLaunchedAt(), shrunkAt + 1)),
                            since.apply(initializedAt(instance)).stream()
                                    .map(mean -> Math.min(mean, newest))
                                    .findFirst());
                })
                .toList();
    }

    /** Empty unless every series has a value: part of a sum would pass for a fall in load. */
    private static OptionalDouble sum(List<Series> series, double weight, Function<Series, OptionalDouble> read) {
        List<OptionalDouble> values = series.stream().map(read).toList();
        return values.isEmpty() || values.stream().anyMatch(OptionalDouble::isEmpty)
                ? OptionalDouble.empty()
                : OptionalDouble.of(weight
                        * values.stream()
                                .mapToDouble(OptionalDouble::getAsDouble)
                                .sum());
    }
}
