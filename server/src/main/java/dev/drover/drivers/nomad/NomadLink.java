package dev.drover.drivers.nomad;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.control.ports.Authority;
import dev.drover.control.ports.DriverContext;
import dev.drover.control.ports.ZoneReport;
import dev.drover.drivers.Conventions;
import dev.drover.drivers.Lanes;
import dev.drover.drivers.Reconnecting;
import dev.drover.drivers.SecretFiles;
import dev.drover.engine.capacity.Errors;
import dev.drover.resources.Refusal;
import dev.drover.state.Ending;
import dev.drover.terraform.protocol.Launch;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.Zone;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;

/** One zone's connection to Nomad. A stopped job is left for Nomad to collect, so that a late start of it is refused. */
public final class NomadLink implements Reconnecting.Link {
    private static final Duration RECHECK = Duration.ofSeconds(5);

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    private final Zone zone;
    private final DriverContext context;
    private final Function<Run, Map<String, String>> credentials;
    private final SecretFiles secrets;
    private final NomadApi api;
    private final Jobs jobs;
    private final Cluster cluster;
    private final EventFeed events;
    private final TaskOutput output;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Lanes lanes;

    /** The last signal that this link sent to each job, which Nomad's own record shows only a moment later. */
    private final Map<String, String> lastSignals = new ConcurrentHashMap<>();

    /** By job. */
    private final Map<String, Launch> watched = new ConcurrentHashMap<>();

    public NomadLink(
            Zone zone,
            DriverContext context,
            Authority authority,
            Function<Run, Map<String, String>> credentials,
            SecretFiles secrets)
            throws IOException {
        this.zone = zone;
        this.context = context;
        this.credentials = credentials;
        this.secrets = secrets;
        api = new NomadApi(zone.getNomad(), authority.isHeld());
        jobs = new Jobs(authority.storeId(), zone.getName());
        cluster = new Cluster(zone.getNomad(), job -> job.startsWith(jobs.prefix()));
        lanes = new Lanes(threads, context);
        events = new EventFeed(api);
        output = new TaskOutput(api);
    }

    @Override
    public void follow() throws IOException, InterruptedException {
        events.open();
        readNodes();
        new Tree(api.get("allocations?resources=true"))
                .parts().stream()
                        .sorted(comparingDouble(each -> each.number("CreateIndex")))
                        .map(Allocation::of)
                        .forEach(cluster::update);
        ZoneReport.Nodes nodes = cluster.report();
        context.report(zone.getName(), nodes);
        survey();
        while (true) {
            List<Tree> batch = events.next();
            if (batch.stream().anyMatch(event -> event.text("Topic").equals("Node"))) {
                readNodes();
                watched.keySet().stream()
                        .flatMap(job -> cluster.allocation(job).stream())
                        .filter(cluster::isLost)
                        .forEach(this::allocated);
            }
            for (Tree event : batch) {
                switch (event.text("Topic")) {
                    case "Allocation" -> allocated(Allocation.of(event.at("Payload", "Allocation")));
                    case "Evaluation" -> evaluated(event.at("Payload", "Evaluation"));
                    default -> {}
                }
            }
            ZoneReport.Nodes latest = cluster.report();
            if (!latest.equals(nodes)) {
                nodes = latest;
                context.report(zone.getName(), nodes);
            }
        }
    }

    private void readNodes() throws IOException, InterruptedException {
        cluster.setNodes(new Tree(api.get("nodes?resources=true")).parts());
    }

    private void survey() throws IOException, InterruptedException {
        List<Run> alive = new Tree(api.get("jobs?meta=true&prefix=" + jobs.prefix()))
                .parts().stream()
                        .filter(job -> !job.text("Stop").equals("true")
                                && !job.text("Status").equals("dead"))
                        .map(Jobs::run)
                        .toList();
        context.report(zone.getName(), new ZoneReport.Surveyed(alive, Optional.empty(), Jobs.RESTRICTIONS));
    }

    @Override
    public void attach(Zone same) {
        threads.execute(() -> attempt(this::survey));
    }

    private void allocated(Allocation allocation) {
        cluster.update(allocation);
        Launch launch = watched.get(allocation.job());
        if (launch != null) {
            inOrder(launch.run(), () -> look(launch));
        }
    }

    private void evaluated(Tree evaluation) {
        String job = evaluation.text("JobID");
        Launch launch = watched.get(job);
        if (launch != null && !evaluation.parts("FailedTGAllocs").isEmpty()) {
            inOrder(launch.run(), () -> {
                if (cluster.allocation(job).isEmpty()) {
                    Tree why = evaluation.parts("FailedTGAllocs").getFirst();
                    end(
                            launch,
                            Errors.of(
                                    Errors.STOCKOUT,
                                    "Nomad has no node for it in the zone '" + zone.getName() + "': "
                                            + Stream.of("DimensionExhausted", "ConstraintFiltered")
                                                    .flatMap(kind -> why.names(kind).stream())
                                                    .collect(joining(", "))
                                            + "."),
                            false);
                }
            });
        }
    }

    @Override
    public void start(Launch launch) {
        String job = jobs.id(launch.run());
        inOrder(launch.run(), () -> {
            watched.put(job, launch);
            if (cluster.allocation(job).isEmpty()) {
                register(launch, job);
            } else {
                thaw(job);
            }
            look(launch);
        });
    }

    private void register(Launch launch, String job) throws IOException, InterruptedException {
        Map<String, String> hidden =
                new HashMap<>(Maps.filterValues(launch.properties().getEnvMap(), Jobs::wouldBeExpanded));
        try {
            Conventions.check(Jobs.RESTRICTIONS, launch);
            hidden.putAll(secrets.read(launch));
        } catch (IOException e) {
            end(launch, Errors.startFailed(e), false);
            return;
        }
        try {
            if (!hidden.isEmpty()) {
                api.put("var/" + Jobs.variablePath(job), Map.of("Items", hidden));
            }
            api.put(
                    "jobs",
                    Map.of(
                            "Job",
                            jobs.describe(launch, credentials.apply(launch.run()), !hidden.isEmpty()),
                            "EnforceIndex",
                            true,
                            "JobModifyIndex",
                            0));
        } catch (NomadApi.Rejected e) {
            // It may exist, from an earlier try.
            Optional<Tree> existing = api.find("job/" + job).map(Tree::new);
            if (existing.isEmpty() && !e.isFinal()) {
                throw e;
            } else if (existing.isEmpty()) {
                end(launch, Errors.startFailed(e), false);
            } else if (existing.get().text("Status").equals("dead")) {
                end(launch, Errors.exited("Its Nomad job has ended."), false);
            } else {
                new Tree(api.get("job/" + job + "/evaluations")).parts().forEach(this::evaluated);
            }
        }
    }

    private void look(Launch launch) throws IOException, InterruptedException {
        String job = jobs.id(launch.run());
        Allocation allocation = cluster.allocation(job).orElse(null);
        if (allocation == null || !watched.containsKey(job)) {
            return;
        }
        if (cluster.isLost(allocation)) {
            end(launch, Errors.exited("Its Nomad node is down."), false);
        } else if (allocation.hasEnded()) {
            end(launch, output.describeEnd(allocation, launch), allocation.succeeded());
        } else if (allocation.isRunning()) {
            context.report(new Started(launch.run(), allocation.endpoint(), Conventions.PROBATION));
        }
    }

    private void end(Launch launch, ErrorDetail why, boolean withSuccess) throws IOException, InterruptedException {
        if (watched.remove(jobs.id(launch.run())) != null) {
            remove(jobs.id(launch.run()));
            context.report(new Exited(launch.run(), why, withSuccess));
        }
    }

    /** Returns when nothing of the job is left running, as far as Nomad knows. */
    private void remove(String job) throws IOException, InterruptedException {
        Optional<Tree> stored = api.find("job/" + job).map(Tree::new);
        if (stored.isPresent()) {
            api.delete("job/" + job);
            // Read afresh, since an allocation may have been made just before, or a second one for a lost node.
            List<Allocation> left;
            do {
                left = new Tree(api.find("job/" + job + "/allocations").orElse(null))
                        .parts().stream()
                                .map(Allocation::of)
                                .filter(each -> !cluster.isOver(each))
                                .toList();
                if (!left.isEmpty()) {
                    cluster.forget(job);
                    cluster.update(left.getFirst());
                    var _ = cluster.awaitEnd(job, RECHECK);
                }
            } while (!left.isEmpty());
        }
        if (stored.map(Jobs::readsVariable).orElse(true)) {
            deleteVariable(job);
        }
        cluster.forget(job);
        lastSignals.remove(job);
    }

    private void deleteVariable(String job) throws IOException, InterruptedException {
        try {
            api.delete("var/" + Jobs.variablePath(job));
        } catch (NomadApi.Rejected e) {
            // A token that may not touch variables has written none.
            if (!e.isFinal()) {
                throw e;
            }
        }
    }

    @Override
    public void suspend(Launch launch) {
        String job = jobs.id(launch.run());
        inOrder(launch.run(), () -> {
            watched.put(job, launch);
            if (signal(job, "SIGSTOP")) {
                // A later link thaws the task only if Nomad's record says that it is frozen.
                cluster.await(job, RECHECK, allocation -> isFrozen(allocation.signals()));
                context.report(new Suspended(launch.run()));
            } else {
                end(launch, Errors.exited("Its Nomad task has ended, or cannot be frozen."), false);
            }
        });
    }

    @Override
    public void stop(Run run, Duration grace, Ending ending) {
        String job = jobs.id(run);
        inOrder(run, () -> {
            watched.remove(job);
            thaw(job);
            if (ending != Ending.ABANDON) {
                // Nomad's own time limit is fixed when a job is made, and a group's grace can change.
                if ((wasTerminated(job) || signal(job, "SIGTERM")) && !cluster.awaitEnd(job, grace)) {
                    signal(job, "SIGKILL");
                }
                remove(job);
            }
            lastSignals.remove(job);
            context.report(new Stopped(run, ending));
        });
    }

    private List<String> signalsSent(String job) {
        List<String> sent =
                new ArrayList<>(cluster.allocation(job).map(Allocation::signals).orElse(List.of()));
        Optional.ofNullable(lastSignals.get(job)).ifPresent(sent::add);
        return sent;
    }

    /** Many programs take a second SIGTERM as an order to quit now, so a later link or server must not send one. */
    private boolean wasTerminated(String job) {
        return signalsSent(job).contains("SIGTERM");
    }

    private static boolean isFrozen(List<String> signals) {
        return signals.lastIndexOf("SIGSTOP") > signals.lastIndexOf("SIGCONT");
    }

    private void thaw(String job) throws IOException, InterruptedException {
        if (isFrozen(signalsSent(job))) {
            signal(job, "SIGCONT");
        }
    }

    /** Returns whether the task got it. */
    @CanIgnoreReturnValue
    private boolean signal(String job, String signal) throws IOException, InterruptedException {
        Optional<Allocation> running =
                cluster.allocation(job).filter(each -> each.isRunning() && !cluster.isLost(each));
        try {
            if (running.isPresent()) {
                api.put(
                        "client/allocation/" + running.get().id() + "/signal",
                        Map.of("Task", Jobs.TASK, "Signal", signal));
                lastSignals.put(job, signal);
            }
            return running.isPresent();
        } catch (NomadApi.Rejected e) {
            // 404 is for a node that is not connected.
            if (e.status != 404 && !cluster.awaitEnd(job, RECHECK)) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void measure(List<Run> runs) {
        for (Run run : runs) {
            cluster.allocation(jobs.id(run))
                    .filter(Allocation::isRunning)
                    .ifPresent(allocation -> threads.execute(() -> attempt(() ->
                            output.cores(allocation).ifPresent(cores -> context.report(new Measured(run, cores))))));
        }
    }

    @Override
    public String output(Launch launch) {
        try {
            Optional<Allocation> allocation = cluster.allocation(jobs.id(launch.run()));
            return allocation.isEmpty() ? "" : output.recent(allocation.get(), launch);
        } catch (IOException | InterruptedException e) {
            throw new Refusal(Refusal.Code.UNAVAILABLE, e.getMessage() + ".");
        }
    }

    private void inOrder(Run run, Step step) {
        lanes.inOrder(run, () -> attempt(step));
    }

    /** A step whose outcome is unknown breaks the connection, so that the next one looks again. */
    private void attempt(Step step) {
        try {
            step.run();
        } catch (IOException e) {
            events.fail(e);
        } catch (RuntimeException e) {
            if (!threads.isShutdown()) {
                context.report(zone.getName(), new ZoneReport.Fault("Calling Nomad", e.toString()));
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        api.close();
    }
}
