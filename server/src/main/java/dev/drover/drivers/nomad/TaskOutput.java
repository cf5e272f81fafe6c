package dev.drover.drivers.nomad;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ports.Driver;
import dev.drover.drivers.SecretMask;
import dev.drover.engine.capacity.Errors;
import dev.drover.resources.TemplateRules;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceResources;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;

/** What a task's node says of it: its logs and its CPU. A node that does not answer has nothing to say. */
record TaskOutput(NomadApi api) {
    private static final int BYTES_OF_EACH_STREAM = 32 << 10;

    /** A client says 0 until it has read a task's counters twice, 5 s apart. */
    private static final Duration FALSE_ZERO = Duration.ofSeconds(8);

    /** Standard output, then standard error. */
    String recent(Allocation allocation, Driver.Launch launch) throws IOException, InterruptedException {
        StringBuilder both = new StringBuilder();
        for (String stream : List.of("stdout", "stderr")) {
            String text = api.text("client/fs/logs/" + allocation.id() + "?plain=true&origin=end&task=" + Jobs.TASK
                    + "&offset=" + BYTES_OF_EACH_STREAM + "&type=" + stream);
            // A line that was cut could hold part of a secret, which would not be recognised.
            both.append(
                    text.getBytes(UTF_8).length < BYTES_OF_EACH_STREAM ? text : text.substring(text.indexOf('\n') + 1));
        }
        return masked(both.toString(), allocation, launch);
    }

    /** By the values in the job's variable, which are those that the task was given, whatever their files hold by now. */
    private String masked(String output, Allocation allocation, Driver.Launch launch)
            throws IOException, InterruptedException {
        Set<String> names = launch.properties().getSecretEnvMap().keySet();
        if (names.isEmpty()) {
            return output;
        }
        try {
            Tree items = new Tree(api.get("var/" + Jobs.variablePath(allocation.job()))).at("Items");
            return new SecretMask(names.stream().map(items::text).toList()).apply(output);
        } catch (NomadApi.Rejected _) {
            return "(Hidden, since it may hold a secret. Let Drover's Nomad token read the variables nomad/jobs/drover-*.)";
        }
    }

    ErrorDetail describeEnd(Allocation allocation, Driver.Launch launch) throws IOException, InterruptedException {
        String output;
        try {
            output = recent(allocation, launch);
        } catch (NomadApi.Rejected _) {
            output = "";
        }
        InstanceResources resources = TemplateRules.resources(launch.properties());
        if (allocation.outOfMemory()) {
            return Errors.outOfMemory(resources, output);
        }
        // Unlike Nomad's other task drivers, raw_exec does not say when it was the kernel that killed a task.
        if (allocation.wasKilled()
                && launch.properties().getResources().hasMemoryMb()
                && !launch.properties().hasContainerImage()
                && launch.zone().getNomad().getTaskDriver().equals("raw_exec")) {
            return Errors.probablyOutOfMemory(resources.getMemoryMb(), output);
        }
        return Errors.exited(Errors.quoting(
                "Its Nomad allocation is " + allocation.status() + ": "
                        + masked(allocation.ending(), allocation, launch) + ".",
                output));
    }

    OptionalDouble cores(Allocation allocation) throws IOException, InterruptedException {
        try {
            Tree task = new Tree(api.get("client/allocation/" + allocation.id() + "/stats")).at("Tasks", Jobs.TASK);
            Instant measuredAt = Instant.EPOCH.plusNanos((long) task.number("Timestamp"));
            return measuredAt.isBefore(allocation.startedAt().plus(FALSE_ZERO))
                    ? OptionalDouble.empty()
                    : OptionalDouble.of(task.number("ResourceUsage", "CpuStats", "Percent") / 100);
        } catch (NomadApi.Rejected _) {
            return OptionalDouble.empty();
        }
    }
}
