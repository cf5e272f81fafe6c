package dev.drover.drivers.nomad;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.ZoneReport;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.NomadSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** What one zone's driver knows of the cluster's nodes and allocations. */
final class Cluster {
    private record Node(boolean takesWork, int cpuMhz, int memoryMb) {}

    private final NomadSettings settings;
    private final Predicate<String> isOwnJob;
    private final Map<String, Node> readyNodes = new HashMap<>();
    private final Set<String> downNodes = new HashSet<>();

    /** The first allocation of each own job, since a second would be a second run. */
    private final Map<String, Allocation> own = new HashMap<>();

    private final Map<String, Allocation> foreign = new HashMap<>();

    Cluster(NomadSettings settings, Predicate<String> isOwnJob) {
        this.settings = settings;
        this.isOwnJob = isOwnJob;
    }

    synchronized void setNodes(List<Tree> nodes) {
        readyNodes.clear();
        downNodes.clear();
        for (Tree node : nodes) {
            if (Set.of("down", "disconnected").contains(node.text("Status"))) {
                downNodes.add(node.text("ID"));
            }
            boolean inZone = (settings.getDatacenter().isEmpty()
                            || node.text("Datacenter").equals(settings.getDatacenter()))
                    && (settings.getNodePool().equals("all")
                            || node.text("NodePool").equals(settings.getNodePool()));
            if (inZone && node.text("Status").equals("ready")) {
                readyNodes.put(
                        node.text("ID"),
                        new Node(
                                node.text("SchedulingEligibility").equals("eligible"),
                                free(node, "Cpu", "CpuShares"),
                                free(node, "Memory", "MemoryMB")));
            }
        }
    }

    private static int free(Tree node, String kind, String amount) {
        return (int) (node.number("NodeResources", kind, amount) - node.number("ReservedResources", kind, amount));
    }

    synchronized void update(Allocation allocation) {
        if (isOwnJob.test(allocation.job())) {
            own.merge(
                    allocation.job(),
                    allocation,
                    (known, next) -> known.id().equals(next.id()) && next.index() >= known.index() ? next : known);
            notifyAll();
        } else {
            foreign.compute(allocation.id(), (_, _) -> allocation.hasEnded() ? null : allocation);
        }
    }

    /** One on a node that is down may stay pending or unknown for ever. If the node returns, its job has been stopped. */
    synchronized boolean isLost(Allocation allocation) {
        return downNodes.contains(allocation.node());
    }

    boolean isOver(Allocation allocation) {
        return allocation.hasEnded() || isLost(allocation);
    }

    synchronized Optional<Allocation> allocation(String job) {
        return Optional.ofNullable(own.get(job));
    }

    /** So that jobs which Nomad has collected, or soon will, take no memory. */
    synchronized void forget(String job) {
        own.remove(job);
    }

    /** Returns whether nothing of the job runs any more. */
    boolean awaitEnd(String job, Duration limit) throws InterruptedException {
        return await(job, limit, _ -> false);
    }

    /** Returns whether the job has ended or its allocation passes a test. */
    @CanIgnoreReturnValue
    synchronized boolean await(String job, Duration limit, Predicate<Allocation> test) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (allocation(job)
                .filter(allocation -> !isOver(allocation) && !test.test(allocation))
                .isPresent()) {
            if (deadline - System.nanoTime() <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return true;
    }

    synchronized ZoneReport.Nodes report() {
        Map<String, Node> open = Maps.filterValues(readyNodes, Node::takesWork);
        List<Allocation> others = foreign.values().stream()
                .filter(allocation -> open.containsKey(allocation.node()))
                .toList();
        // The zone's own instances count against the supply wherever they are, so those on closed nodes are added back.
        List<Allocation> stranded = open.size() == readyNodes.size()
                ? List.of()
                : own.values().stream()
                        .filter(allocation -> !isOver(allocation) && !open.containsKey(allocation.node()))
                        .toList();
        InstanceResources supply = InstanceResources.newBuilder()
                .setCpuMhz(sum(open.values(), Node::cpuMhz)
                        - sum(others, Allocation::cpuMhz)
                        + sum(stranded, Allocation::cpuMhz))
                .setMemoryMb(sum(open.values(), Node::memoryMb)
                        - sum(others, Allocation::memoryMb)
                        + sum(stranded, Allocation::memoryMb))
                .build();
        return new ZoneReport.Nodes(
                supply,
                readyNodes.isEmpty()
                        ? "No Nomad node is ready in the node pool '" + settings.getNodePool()
                                + (settings.getDatacenter().isEmpty()
                                        ? "'."
                                        : "' of the datacenter '" + settings.getDatacenter() + "'.")
                        : "");
    }

    private static <T> int sum(Collection<T> items, ToIntFunction<T> amount) {
        return items.stream().mapToInt(amount).sum();
    }
}
