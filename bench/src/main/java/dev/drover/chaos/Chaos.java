package dev.drover.chaos;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.drivers.process.Shutdown;
import dev.drover.resources.Endpoints;
import dev.drover.v1.Endpoint;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;

/** Takes the steps in seeded order, and judges each by the requests and the processes. */
public final class Chaos {
    /** Traefik's poll and reload, and a second for a busy machine, on top of the check's threshold. */
    private static final Duration NOTICE = Cluster.CHECK_THRESHOLD.plusMillis(1600);

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Outcome(Step step, int failed, Duration lastFailure, Duration untruth) {}

    private final Random random;
    private final Cluster cluster = new Cluster();
    private final Queue<String> findings = new ConcurrentLinkedQueue<>();
    private final Witness witness = new Witness(cluster, findings);
    private final Traffic traffic = new Traffic(cluster.traefik.address);
    private final List<Outcome> outcomes = new ArrayList<>();
    private final AtomicInteger load = new AtomicInteger(6);
    private volatile boolean finished;

    private Chaos(long seed) throws IOException, InterruptedException {
        random = new Random(seed);
    }

    public static void main(String[] args) throws Exception {
        List<String> words = List.of(args);
        Duration length = Duration.ofMinutes(Long.parseLong(Iterables.get(words, 0, "0")));
        List<Step> steps =
                words.size() > 2 ? words.stream().skip(2).map(Step::named).toList() : Step.all();
        Machine.layBridge();
        Chaos chaos = new Chaos(Long.parseLong(Iterables.get(words, 1, "0")));
        try {
            chaos.run(steps, length);
        } catch (IllegalStateException e) {
            chaos.findings.add(String.valueOf(e.getMessage()));
        }
        chaos.finished = true;
        System.exit(chaos.report() ? 0 : 1);
    }

    private void run(List<Step> steps, Duration length) throws Exception {
        Thread.ofPlatform().daemon().start(this::pushLoad);
        awaitAgreement();
        traffic.start();
        witness.start();
        long began = System.nanoTime();
        Deque<Step> left = new ArrayDeque<>();
        while (findings.isEmpty()
                && (length.isZero() ? outcomes.size() < steps.size() : System.nanoTime() - began < length.toNanos())) {
            if (left.isEmpty()) {
                List<Step> shuffled = new ArrayList<>(steps);
                Collections.shuffle(shuffled, random);
                left.addAll(shuffled);
            }
            take(left.remove());
        }
    }

    private void pushLoad() {
        while (!finished) {
            var _ = cluster.ask(server -> server.scaling()
                    .writeMetric(WriteMetricRequest.newBuilder()
                            .setPath(Cluster.GROUP)
                            .setMetric("load")
                            .setValue(load.get())
                            .build()));
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
        }
    }

    private Machine machine(String part) throws Exception {
        await("a leader", () -> cluster.leader().isPresent());
        Machine leader = cluster.leader().orElseThrow();
        return switch (part) {
            case "leader" -> leader;
            case "standby" -> Iterables.find(cluster.servers, server -> !server.equals(leader));
            case "postgres" -> cluster.postgres;
            case "traefik" -> cluster.traefik;
            default -> Iterables.find(cluster.agents, agent -> agent.name.equals(part));
        };
    }

    private void take(Step step) throws Exception {
        Machine machine = machine(step.part());
        // The group grows or shrinks while the step is taken.
        load.set(random.nextInt(5, 9));
        Thread.sleep(random.nextInt(3000));
        Duration outage = Duration.ofMillis(random.nextInt(2000, 12_000));
        boolean untilReplaced = step.isDeath() && (step.verb() == Step.Verb.POWER_OFF || random.nextBoolean());
        Set<String> before = namesOn(machine);
        long began = System.nanoTime();
        breakPart(step, machine);
        if (untilReplaced) {
            await("the full size without " + machine.name, () -> isWhole(Witness.WebServer::answers));
        } else if (step.verb() != Step.Verb.RESTART && step.verb() != Step.Verb.DRAIN) {
            Thread.sleep(outage);
        }
        mend(step, machine);
        awaitAgreement();
        if (!step.isOnAgent()) {
            // Traefik backs off after failed polls. Only a change that reaches it shows that it is polling again.
            load.incrementAndGet();
            awaitAgreement();
        }
        long recovered = System.nanoTime();
        Thread.sleep(Traffic.TIMEOUT);
        Outcome outcome = judge(step, began, recovered);
        System.out.printf(
                "%-20s %-14s size %d, %2d instances there, %3d requests failed%n",
                step, untilReplaced ? "until replaced" : "", load.get(), before.size(), outcome.failed());
        outcomes.add(outcome);
    }

    private Set<String> namesOn(Machine machine) {
        return witness.real().stream()
                .filter(server -> server.zone().equals(machine.name))
                .map(Witness.WebServer::instance)
                .collect(toSet());
    }

    private void breakPart(Step step, Machine machine) throws Exception {
        switch (step.verb()) {
            case KILL -> {
                // PostgreSQL's other processes would hold its data directory.
                if (machine.equals(cluster.postgres)) {
                    machine.signalAll("KILL");
                } else {
                    machine.end("KILL");
                }
            }
            // For PostgreSQL SIGTERM would wait for its clients, and SIGINT is what pg_ctl sends.
            case RESTART -> machine.end(machine.equals(cluster.postgres) ? "INT" : "TERM");
            case FREEZE -> machine.signalAll("STOP");
            case CUT -> machine.setCutOff(true);
            case POWER_OFF -> {
                machine.setCutOff(true);
                machine.signalAll("KILL");
            }
            case DRAIN -> {
                cluster.zones("drain " + machine.name + " --wait --timeout 2m");
                checkState(namesOn(machine).isEmpty(), "The drain has ended, but %s still run", namesOn(machine));
                machine.signalAll("KILL");
            }
        }
    }

    private void mend(Step step, Machine machine) throws Exception {
        machine.setCutOff(false);
        if (step.verb() == Step.Verb.FREEZE) {
            machine.signalAll("CONT");
        } else if (step.verb() != Step.Verb.CUT) {
            machine.start();
        }
        if (step.verb() == Step.Verb.DRAIN) {
            cluster.zones("undrain " + machine.name);
        }
    }

    /** Whether the group is stable at the size that its load needs, with just the processes that count. */
    private boolean isWhole(Predicate<Witness.WebServer> counts) {
        Optional<GroupStatus> status = cluster.ask(server -> server.resources(InstanceGroupManager.getDefaultInstance())
                .get(Cluster.GROUP)
                .getStatus());
        Set<Long> real = witness.real().stream()
                .filter(counts)
                .map(Witness.WebServer::pid)
                .collect(toSet());
        return status.filter(group -> group.getIsStable()
                                && group.getServing() == load.get()
                                && group.getTargetSize() == load.get())
                        .isPresent()
                && serving().stream().map(Endpoint::getPid).collect(toSet()).equals(real);
    }

    private List<Endpoint> serving() {
        return witness.reported().orElse(List.of()).stream()
                .filter(ManagedInstance::getServing)
                .map(ManagedInstance::getEndpoint)
                .toList();
    }

    /** Waits until Drover, the process table and Traefik all have the same instances, and every zone is up. */
    private void awaitAgreement() throws Exception {
        await(
                "agreement",
                () -> isWhole(_ -> true)
                        && cluster.ask(server -> server.resources(Zone.getDefaultInstance()).list("", "").stream()
                                        .allMatch(zone -> zone.getState() == Zone.State.UP))
                                .orElse(false)
                        && traffic.backends()
                                .equals(serving().stream()
                                        .map(Endpoints::address)
                                        .collect(toSet())));
    }

    private void await(String what, Callable<Boolean> condition) throws Exception {
        long began = System.nanoTime();
        while (!condition.call()) {
            if (System.nanoTime() - began > PATIENCE.toNanos()) {
                throw new IllegalStateException(
                        "Timed out waiting for %s at a load of %d.%nProcesses: %s%nTraefik: %s%nDrover: %s"
                                .formatted(what, load.get(), witness.real(), traffic.backends(), witness.reported()));
            }
            Thread.sleep(200);
        }
    }

    /** A request may fail only in the moments after a death, or while Traefik itself is away. */
    private Outcome judge(Step step, long began, long recovered) {
        List<Traffic.FailedRequest> failures = traffic.takeFailures();
        long excusedUntil =
                step.part().equals("traefik") ? recovered : step.isDeath() ? began + NOTICE.toNanos() : Long.MIN_VALUE;
        failures.stream()
                .filter(failure -> failure.sentAtNanos() > excusedUntil
                        || failure.sentAtNanos() < began - Traffic.TIMEOUT.toNanos())
                .limit(5)
                .forEach(failure -> findings.add("%s failed a request after %.1f s: %s"
                        .formatted(step, (failure.sentAtNanos() - began) / 1e9, failure.why())));
        Duration untruth = witness.takeLongestUntruth();
        if (untruth.compareTo(NOTICE) > 0) {
            findings.add(step + ": an instance that did not answer was reported as serving for " + untruth);
        }
        long last = failures.stream()
                .mapToLong(Traffic.FailedRequest::sentAtNanos)
                .max()
                .orElse(began);
        return new Outcome(step, failures.size(), Duration.ofNanos(last - began), untruth);
    }

    /** Returns whether all was well. */
    private boolean report() throws IOException {
        System.out.printf("%n%d steps, %d requests%n", outcomes.size(), traffic.sent());
        Map<String, List<Outcome>> byKind =
                outcomes.stream().collect(groupingBy(outcome -> kind(outcome.step()), TreeMap::new, toList()));
        byKind.forEach((kind, alike) -> System.out.printf(
                "%-28s %3d steps, %4d requests failed, the last after %.1f s; reported wrongly for at most %.1f s%n",
                kind,
                alike.size(),
                alike.stream().mapToInt(Outcome::failed).sum(),
                longest(alike, Outcome::lastFailure),
                longest(alike, Outcome::untruth)));
        // Clearing up would itself give the witness something to find.
        boolean passed = findings.isEmpty();
        if (passed) {
            for (Machine machine :
                    Iterables.concat(cluster.agents, cluster.servers, List.of(cluster.postgres, cluster.traefik))) {
                machine.processes().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
            }
            for (Machine agent : cluster.agents) {
                // For their cgroups, which outlive the namespaces.
                Shutdown.stopAll(cluster.dir(agent).instances(), Duration.ZERO);
            }
            MoreFiles.deleteRecursively(cluster.folder);
        } else {
            findings.forEach(finding -> System.out.println("FAILED: " + finding));
            System.out.println("The logs are in " + cluster.folder);
        }
        return passed;
    }

    private static String kind(Step step) {
        if (!step.isOnAgent()) {
            return step.part();
        }
        return step.isDeath() ? "an agent's machine dies" : step.verb() == Step.Verb.DRAIN ? "drain" : "an agent alone";
    }

    private static double longest(List<Outcome> outcomes, Function<Outcome, Duration> time) {
        return outcomes.stream().map(time).mapToLong(Duration::toMillis).max().orElse(0) / 1000.0;
    }
}
