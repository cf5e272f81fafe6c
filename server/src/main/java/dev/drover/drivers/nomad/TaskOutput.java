package dev.drover.drivers.nomad;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ports.Driver;
import dev.drover.drivers.SecretFiles;
import dev.drover.engine.capacity.Errors;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;

/** What a task's node says of it: its logs and its CPU. A node that does not answer has nothing to say. */
record TaskOutput(NomadApi api, SecretFiles secrets) {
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
        return secrets.redact(both.toString(), launch);
    }

    String describeEnd(Allocation allocation, Driver.Launch launch) throws IOException, InterruptedException {
        String output;
        try {
            output = recent(allocation, launch);
        } catch (NomadApi.Rejected _) {
            output = "";
        }
        return Errors.quoting(
                "Its Nomad allocation is " + allocation.status() + ": " + secrets.redact(allocation.ending(), launch)
                        + ".",
                output);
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
