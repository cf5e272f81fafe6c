package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import dev.drover.resources.Explanations;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code groups} commands that show or follow one group. */
final class GroupStatusCommands {
    private GroupStatusCommands() {}

    @Command(
            name = "describe",
            description = "Shows a group's settings and status.",
            footer = "%nExample: drover groups describe web --format json")
    static final class Describe implements Runnable {
        @Mixin
        private final GroupArgument group = new GroupArgument();

        @Mixin
        private final Output output = new Output();

        @Override
        public void run() {
            group.call((server, path) -> {
                InstanceGroupManager found = server.resources(InstanceGroupManager.getDefaultInstance())
                        .get(path);
                output.result(found, text(found));
            });
        }

        private static String text(InstanceGroupManager group) {
            GroupStatus status = group.getStatus();
            Map<String, String> facts = ImmutableMap.<String, String>builder()
                    .put("Path", group.getPath())
                    .put("Description", group.getDescription())
                    .put("State", Explanations.state(status))
                    .put("Problems", String.join(" ", status.getProblemsList()))
                    .put("Instances", GroupProgress.counts(group))
                    .put("Zones", GroupsCommand.servingPerZone(List.of(group)))
                    .put("Shape", group.hasZone() ? "" : GroupRules.shape(group).name())
                    .put(
                            "Templates",
                            group.getVersionsList().stream()
                                    .map(version -> Paths.name(version.getInstanceTemplate()))
                                    .collect(joining(", ")))
                    .put(
                            "Updates",
                            group.getUpdatePolicy().getType()
                                    + (status.getVersionTarget().getIsReached()
                                            ? ", up to date"
                                            : ", not all instances are up to date"))
                    .put(
                            "Health check",
                            GroupRules.autohealing(group)
                                    .map(policy -> Paths.name(policy.getHealthCheck()))
                                    .orElse(""))
                    .put("Autoscaler", Paths.name(status.getAutoscaler()))
                    .put("Created", group.getCreationTimestamp())
                    .buildOrThrow();
            return facts.entrySet().stream()
                    .filter(fact -> !fact.getValue().isEmpty())
                    .map(fact -> Strings.padEnd(fact.getKey(), 14, ' ') + Output.printable(fact.getValue()))
                    .collect(joining("\n"));
        }
    }

    @Command(
            name = "logs",
            description = "Prints the last 64 KiB of the output of an instance, or of each.",
            footer = "%nExample: drover groups logs web web-k3x9")
    static final class Logs implements Runnable {
        @Mixin
        private final GroupArgument group = new GroupArgument();

        @Parameters(index = "1", arity = "0..1", paramLabel = "INSTANCE")
        private String instance = "";

        @Mixin
        private final Output output = new Output();

        @Override
        public void run() {
            group.call((server, path) -> {
                Map<String, String> logs = new TreeMap<>();
                server.instancesOf(path).stream()
                        .filter(each -> instance.isEmpty() || each.getName().equals(instance))
                        .forEach(each -> logs.put(
                                each.getName(),
                                server.instances()
                                        .readLog(GetRequest.newBuilder()
                                                .setPath(each.getInstance())
                                                .build())
                                        .getText()));
                if (logs.isEmpty() && !instance.isEmpty()) {
                    throw new CommandFailure(
                            CommandFailure.NOT_FOUND,
                            "The group has no instance '" + instance + "'. See `drover groups instances "
                                    + Paths.name(path)
                                    + "`. A deleted process's log stays for a day on its machine, in `instances/logs`.");
                }
                output.result(
                        logs,
                        logs.entrySet().stream()
                                .flatMap(log -> log.getValue()
                                        .lines()
                                        .map(line -> (instance.isEmpty() ? log.getKey() + "  " : "")
                                                + Output.printable(line)))
                                .collect(joining("\n")));
            });
        }
    }

    @Command(
            name = "wait",
            description = "Returns when a group is stable, and shows its progress meanwhile.",
            footer = "%nExample: drover groups wait web --updated --timeout 5m")
    static final class Wait implements Runnable {
        @Mixin
        private final GroupArgument group = new GroupArgument();

        @Option(names = "--updated", description = "Also waits until each instance has its version.")
        private boolean updated;

        @Option(names = "--timeout", paramLabel = "SPAN", description = "15m by default.")
        private Duration timeout = Duration.ofMinutes(15);

        @Mixin
        private final Output output = new Output();

        @Override
        public void run() {
            group.call((server, path) -> {
                var call = ManagedInstancesGrpc.newFutureStub(server.channel());
                GetRequest request = GetRequest.newBuilder().setPath(path).build();
                InstanceGroupManager ready = GroupProgress.await(
                        server,
                        path,
                        timeout,
                        updated ? call.waitUntilUpdated(request) : call.waitUntilStable(request));
                output.result(ready, "Stable: " + GroupProgress.counts(ready) + ".");
            });
        }
    }

    @Command(
            name = "watch",
            description = "Prints a line for each change to a group or its instances, until it is interrupted.",
            footer = "%nExample: drover groups watch web")
    static final class Watch implements Runnable {
        @Mixin
        private final GroupArgument group = new GroupArgument();

        @Mixin
        private final Output output = new Output();

        @Override
        public void run() {
            group.call((server, path) -> {
                Map<String, String> shown = new HashMap<>();
                Iterator<WatchEvent> events = ChangesGrpc.newBlockingStub(server.channel())
                        .watch(WatchRequest.newBuilder().setPath(path).build());
                while (events.hasNext() && !Terminal.get().out().checkError()) {
                    WatchEvent event = events.next();
                    String words = words(event);
                    if (event.getType() != WatchEvent.Type.SYNCED && !words.equals(shown.put(event.getPath(), words))) {
                        output.line(event, Output.printable(Paths.name(event.getPath()) + "  " + words));
                    }
                    if (event.getType() == WatchEvent.Type.DELETED
                            && shown.remove(event.getPath()) != null
                            && event.getPath().equals(path)) {
                        return;
                    }
                }
            });
        }

        private static String words(WatchEvent event) {
            ManagedInstance instance = event.getManagedInstance();
            if (event.hasManagedInstance()) {
                return Stream.of(
                                instance.getZone(),
                                instance.getInstanceStatus().name(),
                                instance.getCurrentAction() == InstanceAction.Value.NONE
                                        ? ""
                                        : instance.getCurrentAction().name(),
                                instance.hasHealth() ? instance.getHealth().name() : "",
                                instance.hasLastAttempt()
                                        ? instance.getLastAttempt().getErrors(0).getMessage()
                                        : "")
                        .filter(word -> !word.isEmpty())
                        .collect(joining("  "));
            }
            return event.hasInstanceGroupManager()
                    ? GroupProgress.of(event.getInstanceGroupManager())
                    : event.getType() == WatchEvent.Type.DELETED ? "deleted" : "changed";
        }
    }
}
