package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import dev.drover.resources.Paths;
import dev.drover.v1.GroupStatus;
import dev.drover.v1.InstanceGroupManager;
import io.grpc.Status;
import java.time.Duration;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** How far a group has got. */
final class GroupProgress {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);

    private GroupProgress() {}

    /** With the reason, if something is wrong. */
    static String of(InstanceGroupManager group) {
        String reason = Iterables.getFirst(group.getStatus().getProblemsList(), "");
        return counts(group) + (reason.isEmpty() ? "" : " (" + Output.printable(reason) + ")");
    }

    static String counts(InstanceGroupManager group) {
        GroupStatus status = group.getStatus();
        String actions = new TreeMap<>(group.getCurrentActionsMap())
                .entrySet().stream()
                        .filter(action -> !action.getKey().equals("none"))
                        .map(action -> ", " + action.getValue() + " " + action.getKey())
                        .collect(joining());
        return "%d of %d serving%s".formatted(status.getServing(), status.getTargetSize(), actions);
    }

    /** Waits for a call, and says on standard error whenever the group's counts have changed. */
    @CanIgnoreReturnValue
    static <T> T await(Connection server, String path, Duration timeout, Future<T> call) {
        long began = System.nanoTime();
        String shown = "";
        while (true) {
            try {
                return Uninterruptibles.getUninterruptibly(call, PROGRESS_INTERVAL);
            } catch (ExecutionException e) {
                throw Status.fromThrowable(e).asRuntimeException(Status.trailersFromThrowable(e));
            } catch (TimeoutException _) {
                String now = server.resources(InstanceGroupManager.getDefaultInstance())
                        .find(path)
                        .map(GroupProgress::of)
                        .orElse(shown);
                if (System.nanoTime() - began > timeout.toNanos()) {
                    throw new CommandFailure(
                            CommandFailure.TIMED_OUT,
                            "Timed out with " + now + ". `drover explain " + Paths.name(path)
                                    + "` shows what it waits for.");
                }
                if (!now.equals(shown)) {
                    Terminal.get().err().println("Waiting: " + now);
                    shown = now;
                }
            }
        }
    }
}
