package dev.drover.drivers.nomad;

import dev.drover.v1.Endpoint;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Set;

/**
 * One placement of a job on a node.
 *
 * @param index Nomad's count of changes when this was its state
 * @param ending what happened to its task last
 * @param wasKilled whether SIGKILL ended its task, and neither Drover nor Nomad asked for that
 * @param signals those that its task has been sent, oldest first, as far as Nomad has heard and remembers
 */
record Allocation(
        String id,
        String job,
        String node,
        long index,
        String status,
        int cpuMhz,
        int memoryMb,
        Endpoint endpoint,
        boolean succeeded,
        String ending,
        boolean outOfMemory,
        boolean wasKilled,
        Instant startedAt,
        List<String> signals) {

    private static final Set<String> ENDED = Set.of("complete", "failed", "lost");
    private static final Set<String> FAULTS =
            Set.of("Terminated", "Driver Failure", "Setup Failure", "Failed Validation", "Killing");

    static Allocation of(Tree json) {
        List<Tree> tasks = json.parts("AllocatedResources", "Tasks");
        Endpoint endpoint = json.parts("AllocatedResources", "Shared", "Ports").stream()
                .findFirst()
                .map(port -> Endpoint.newBuilder()
                        .setHost(port.text("HostIP"))
                        .setPort((int) port.number("Value"))
                        .build())
                .orElse(Endpoint.getDefaultInstance());
        Tree event = json.parts("TaskStates", Jobs.TASK, "Events").reversed().stream()
                .filter(each -> FAULTS.contains(each.text("Type")))
                .findFirst()
                .orElse(new Tree(null));
        String started = json.text("TaskStates", Jobs.TASK, "StartedAt");
        String status = json.text("ClientStatus");
        boolean wanted = json.text("DesiredStatus").equals("run");
        List<String> signals = json.parts("TaskStates", Jobs.TASK, "Events").stream()
                .filter(each -> each.text("Type").equals("Signaling"))
                .map(each -> each.text("Details", "signal"))
                .toList();
        return new Allocation(
                json.text("ID"),
                json.text("JobID"),
                json.text("NodeID"),
                (long) json.number("ModifyIndex"),
                status,
                tasks.stream()
                        .mapToInt(task -> (int) task.number("Cpu", "CpuShares"))
                        .sum(),
                tasks.stream()
                        .mapToInt(task -> (int) task.number("Memory", "MemoryMB"))
                        .sum(),
                endpoint,
                wanted && status.equals("complete"),
                wanted ? event.text("DisplayMessage") : json.text("DesiredDescription"),
                json.parts("TaskStates", Jobs.TASK, "Events").stream()
                        .anyMatch(each -> each.text("Details", "oom_killed").equals("true")),
                wanted && event.text("Details", "signal").equals("9") && signals.isEmpty(),
                started.isEmpty()
                        ? Instant.EPOCH
                        : OffsetDateTime.parse(started).toInstant(),
                signals);
    }

    boolean isRunning() {
        return status.equals("running");
    }

    boolean hasEnded() {
        return ENDED.contains(status);
    }
}
