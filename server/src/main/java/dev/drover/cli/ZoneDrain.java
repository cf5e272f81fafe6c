package dev.drover.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.cli.Output.Column;
import dev.drover.client.Connection;
import dev.drover.resources.Paths;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.GetRequest;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.List;

/** Follows a zone's drain, and shows what is left. */
final class ZoneDrain {
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private ZoneDrain() {}

    private static List<DrainProgress.Remaining> moving(DrainProgress progress) {
        return progress.getRemainingList().stream()
                .filter(each -> !each.getCannotMove())
                .toList();
    }

    /** Says on standard error whenever what it waits for has changed. */
    static DrainProgress await(Connection server, DrainProgress begun, Duration timeout) {
        long began = System.nanoTime();
        GetRequest zone =
                GetRequest.newBuilder().setPath(begun.getZone().getPath()).build();
        DrainProgress progress = begun;
        String shown = "";
        while (!moving(progress).isEmpty()) {
            DrainProgress.Remaining first = moving(progress).getFirst();
            String now = Output.printable("%d to go. %s: %s"
                    .formatted(moving(progress).size(), Paths.name(first.getInstance()), first.getReason()));
            if (System.nanoTime() - began > timeout.toNanos()) {
                throw new CommandFailure(CommandFailure.TIMED_OUT, "Timed out with " + now + " The drain goes on.");
            }
            if (!now.equals(shown)) {
                Terminal.get().err().println("Waiting: " + now);
                shown = now;
            }
            Uninterruptibles.sleepUninterruptibly(INTERVAL);
            try {
                progress = server.zoneControls().getDrainProgress(zone);
            } catch (StatusRuntimeException e) {
                // The drain outlives a restart or a handover, so the wait does too.
                if (!Connection.isLost(e)) {
                    throw e;
                }
            }
        }
        if (!progress.getZone().getDraining()) {
            throw new CommandFailure("The zone was undrained meanwhile.");
        }
        return progress;
    }

    /** @param mustBeEmpty whether instances that are left make the command fail, so that a script does not go on to stop them */
    static void show(DrainProgress progress, boolean mustBeEmpty, Output output) {
        String zone = progress.getZone().getName();
        output.result(
                progress,
                progress.getRemainingCount() == 0
                        ? "The zone " + zone + " is drained: no instance runs there. `drover zones undrain " + zone
                                + "` opens it again."
                        : "The zone " + zone + " is draining. Still there:\n"
                                + Output.table(
                                        progress.getRemainingList(),
                                        List.of(
                                                new Column<>("INSTANCE", each -> Paths.name(each.getInstance())),
                                                new Column<>(
                                                        "GROUP",
                                                        each -> Paths.project(each.getGroup()) + "/"
                                                                + Paths.name(each.getGroup())),
                                                new Column<>("MOVES", each -> each.getCannotMove() ? "no" : "yes"),
                                                new Column<>("WHY", DrainProgress.Remaining::getReason))));
        if (mustBeEmpty && progress.getRemainingCount() > 0) {
            throw new CommandFailure(
                    "Instances that cannot move: " + progress.getRemainingCount() + ". They go down with the machine.");
        }
    }
}
