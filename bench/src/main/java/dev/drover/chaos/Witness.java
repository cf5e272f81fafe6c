package dev.drover.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.v1.ManagedInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares what Drover says is serving with the processes on the agents' machines. */
final class Witness {
    private static final Duration INTERVAL = Duration.ofMillis(200);
    private static final Pattern INSTANCE = Pattern.compile("\0DROVER_INSTANCE=([^\0]+)");

    /** @param answers whether a request could reach it and find it awake */
    record WebServer(String zone, String instance, long pid, boolean answers) {}

    private final Cluster cluster;
    private final Queue<String> findings;

    /** When each instance was first found to be reported as serving, and not to answer. */
    private final Map<String, Long> untrueSinceNanos = new HashMap<>();

    private volatile Duration longestUntruth = Duration.ZERO;

    /** @param findings takes what it finds wrong */
    Witness(Cluster cluster, Queue<String> findings) {
        this.cluster = cluster;
        this.findings = findings;
    }

    void start() {
        Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, failure) -> findings.add("The comparison failed: " + failure))
                .start(() -> {
                    while (true) {
                        reported().ifPresent(this::compare);
                        Uninterruptibles.sleepUninterruptibly(INTERVAL);
                    }
                });
    }

    /** The longest that an instance was reported as serving while it did not answer, since the last call. */
    Duration takeLongestUntruth() {
        Duration longest = longestUntruth;
        longestUntruth = Duration.ZERO;
        return longest;
    }

    Optional<List<ManagedInstance>> reported() {
        return cluster.ask(server -> server.instancesOf(Cluster.GROUP));
    }

    private void compare(List<ManagedInstance> instances) {
        long now = System.nanoTime();
        List<WebServer> real = real();
        if (real.stream().map(WebServer::instance).distinct().count() < real.size()) {
            findings.add("An instance is doubled: " + real);
        }
        Set<Long> answering =
                real.stream().filter(WebServer::answers).map(WebServer::pid).collect(toSet());
        Set<String> untrue = instances.stream()
                .filter(instance -> instance.getServing()
                        && !answering.contains(instance.getEndpoint().getPid()))
                .map(ManagedInstance::getName)
                .collect(toSet());
        untrueSinceNanos.keySet().retainAll(untrue);
        for (String name : untrue) {
            longestUntruth = Comparators.max(
                    longestUntruth, Duration.ofNanos(now - untrueSinceNanos.computeIfAbsent(name, _ -> now)));
        }
    }

    List<WebServer> real() {
        return cluster.agents.stream()
                .flatMap(agent -> agent.processes().stream().flatMap(pid -> webServer(agent, pid).stream()))
                .toList();
    }

    private static Optional<WebServer> webServer(Machine agent, long pid) {
        try {
            String stat = read(pid, "stat");
            Matcher instance = INSTANCE.matcher("\0" + read(pid, "environ"));
            return stat.contains("(jwebserver)") && instance.find()
                    ? Optional.of(new WebServer(
                            agent.name, instance.group(1), pid, !agent.isCutOff() && !stat.contains(") T ")))
                    : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private static String read(long pid, String file) throws IOException {
        return Files.readString(Path.of("/proc/" + pid + "/" + file), ISO_8859_1);
    }
}
