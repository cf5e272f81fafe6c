package dev.drover.engine.sizing;

import static java.util.stream.Collectors.groupingBy;

import dev.drover.engine.Wake;
import dev.drover.engine.group.Instances;
import dev.drover.engine.group.Serving;
import dev.drover.state.Instance;
import dev.drover.state.Sample;
import dev.drover.state.Series;
import dev.drover.v1.CustomMetric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToDoubleFunction;

/** Each instance's part of a per-instance signal. */
final class Shares {
    /** An instance is taken to work on for this long after its driver has gone, so that an agent's restart grows no group. */
    private static final long DRIVER_GRACE = Duration.ofSeconds(30).toMillis();

    final List<Instance> serving = new ArrayList<>();

    /** They run but do not serve yet, so their load counts only against a scale-in. */
    private final List<Instance> starting = new ArrayList<>();

    private final Serving definition;
    private int outOfService;
    private final long shrunkAt;
    private final int initializationSec;
    private final Wake wake;

    Shares(GroupLoad load, int initializationSec, Wake wake) {
        this.initializationSec = initializationSec;
        this.wake = wake;
        definition = load.serving();
        shrunkAt = load.shrunkAt();
        for (Instance instance : load.instances().all()) {
            if (definition.isServing(instance) || isInGrace(instance, load)) {
                serving.add(instance);
            } else if (definition.isOutOfService(instance)) {
                outOfService++;
            } else if (Instances.isOnDuty(instance) && Instances.isMember(instance)) {
                starting.add(instance);
            }
        }
    }

    private boolean isInGrace(Instance instance, GroupLoad load) {
        return definition.isUnknown(instance)
                && Instances.isActiveMember(instance)
                && Serving.isPublished(instance)
                && !wake.reached(load.unreachableSince().applyAsLong(instance.getZone()) + DRIVER_GRACE);
    }

    /** How many have a place in the size, but carry no load because they are unknown or have turned unhealthy. */
    int outOfService() {
        return outOfService;
    }

    private long initializedAt(Instance instance) {
        return Instances.initializedAt(instance, initializationSec);
    }

    /** An emulated per-group value as it would read now: the work that it meant when it was set, over those that serve. */
    Sample respread(Sample set) {
        return set.toBuilder()
                .setValue(set.getValue() * Math.max(1, set.getRunning()) / Math.max(1, serving.size()))
                .setRunning(serving.size())
                .setInitialized((int) serving.stream()
                        .filter(instance -> wake.reached(initializedAt(instance)))
                        .count())
                .build();
    }

    List<Ballots.Share> spread(double total, ToDoubleFunction<Instance> scale) {
        List<Ballots.Share> shares = new ArrayList<>(serving.size());
        for (Instance instance : serving) {
            OptionalDouble value = OptionalDouble.of(total / serving.size() * scale.applyAsDouble(instance));
            shares.add(new Ballots.Share(
                    value, value, wake.reached(initializedAt(instance)) ? value : OptionalDouble.empty()));
        }
        shares.addAll(Collections.nCopies(outOfService, Ballots.Share.UNMEASURABLE));
        return shares;
    }

    List<Ballots.Share> measured(List<Series> series, CustomMetric.Type type, ToDoubleFunction<Instance> scale) {
        Map<String, List<Series>> byInstance = series.stream().collect(groupingBy(Series::getInstance));
        Function<Instance, Ballots.Share> measure = instance -> measured(
                instance, byInstance.getOrDefault(instance.getName(), List.of()), type, scale.applyAsDouble(instance));
        List<Ballots.Share> shares = new ArrayList<>(Collections.nCopies(outOfService, Ballots.Share.UNMEASURABLE));
        for (Instance instance : serving) {
            Ballots.Share share = measure.apply(instance);
            shares.add(
                    share.value().isEmpty() && definition.isUnreachable(instance) ? Ballots.Share.UNMEASURABLE : share);
        }
        for (Instance instance : starting) {
            shares.add(new Ballots.Share(
                    OptionalDouble.empty(), measure.apply(instance).sinceShrink(), OptionalDouble.empty()));
        }
        return shares;
    }

    private Ballots.Share measured(Instance instance, List<Series> own, CustomMetric.Type type, double weight) {
        LongFunction<OptionalDouble> since =
                from -> sum(own, weight, each -> Samples.read(each, type, from, _ -> 1, wake));
        // A mean still holds load that newer instances have since taken over, and report themselves.
        double newest =
                sum(own, weight, each -> Samples.readNewest(each, type, wake)).orElse(0);
        return new Ballots.Share(
                since.apply(instance.getLaunchedAt()),
                since.apply(Math.max(instance.getLaunchedAt(), shrunkAt + 1)),
                since.apply(initializedAt(instance)).stream()
                        .map(mean -> Math.min(mean, newest))
                        .findFirst());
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
