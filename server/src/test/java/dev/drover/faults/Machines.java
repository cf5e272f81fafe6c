package dev.drover.faults;

import com.google.common.collect.Maps;
import dev.drover.control.ports.Prober;
import dev.drover.v1.Health;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * The truth about each zone's machine, and the health checks that probe it. The server hears of an outage only after a
 * while, as it would from a keep-alive and a check's threshold.
 */
final class Machines implements Prober {
    static final Duration LONGEST_NOTICE = Duration.ofSeconds(15);

    enum Outage {
        /** The agent alone: its instances live, and answer their checks. */
        AGENT_GONE,
        /** Its instances live, and nobody can reach them. */
        CUT_OFF,
        /** Its instances have ended. Only the end of the story brings it back. */
        DEAD
    }

    private record Probe(Consumer<Health.State> onChange, Health.State said) {}

    final Map<String, Outage> outages = new TreeMap<>();

    /** How long until the server can know of each zone's latest outage. */
    private final Map<String, Duration> unnoticed = new TreeMap<>();

    /** By the instance's id. */
    private final Map<Long, Probe> probes = new TreeMap<>();

    private final RandomGenerator random;
    private final FaultyDriver driver;

    Machines(RandomGenerator random, FaultyDriver driver) {
        this.random = random;
        this.driver = driver;
    }

    void fail(String zone, Outage outage) {
        if (outages.get(zone) == Outage.DEAD) {
            return;
        }
        outages.put(zone, outage);
        driver.sever(zone, outage == Outage.DEAD);
        unnoticed.put(zone, Duration.ofSeconds(random.nextLong(LONGEST_NOTICE.toSeconds() + 1)));
        pass(Duration.ZERO);
    }

    void restore(String zone) {
        if (outages.remove(zone) != null) {
            unnoticed.remove(zone);
            driver.reconnect(zone);
            probeAll();
        }
    }

    void pass(Duration time) {
        unnoticed.replaceAll((_, left) -> left.minus(time));
        for (String zone : List.copyOf(
                Maps.filterValues(unnoticed, left -> !left.isPositive()).keySet())) {
            unnoticed.remove(zone);
            driver.describe(zone);
        }
        probeAll();
    }

    /** Whether the server has been told that a zone does not answer. */
    boolean isKnownOut(String zone) {
        return outages.containsKey(zone) && !unnoticed.containsKey(zone);
    }

    /** Whether the truth about a zone may still be on its way to the server. */
    boolean isInTransit(String zone) {
        return unnoticed.containsKey(zone) || driver.hasWorkIn(zone);
    }

    /** Whether an instance would answer a request. */
    boolean answers(long id) {
        return driver.alive.keySet().stream()
                .anyMatch(run ->
                        run.id() == id && outages.getOrDefault(run.zone(), Outage.AGENT_GONE) == Outage.AGENT_GONE);
    }

    /** Tells each probe whose instance has stopped answering, or answers again, unless that is too recent to show. */
    void probeAll() {
        probes.replaceAll((id, probe) -> {
            Health.State state = answers(id) ? Health.State.HEALTHY : Health.State.TIMEOUT;
            if (state == probe.said() || unnoticed.containsKey(driver.zoneOf(id))) {
                return probe;
            }
            probe.onChange().accept(state);
            return new Probe(probe.onChange(), state);
        });
    }

    /** One instance gives a wrong answer, until {@link #cureAll}. */
    void sickenOne() {
        probes.values().stream()
                .skip(random.nextInt(probes.size() + 1))
                .findFirst()
                .ifPresent(probe -> probe.onChange().accept(Health.State.UNHEALTHY));
    }

    void cureAll() {
        probes.values().forEach(probe -> probe.onChange().accept(probe.said()));
    }

    @Override
    public Runnable watch(Target target, Consumer<Health.State> onChange) {
        long id = target.endpoint().getPid();
        Health.State state = answers(id) ? Health.State.HEALTHY : Health.State.TIMEOUT;
        probes.put(id, new Probe(onChange, state));
        onChange.accept(state);
        return () -> probes.remove(id);
    }

    /** A server has gone, and its probes with it. */
    @Override
    public void close() {
        probes.clear();
    }
}
