package dev.drover.cli;

import com.google.protobuf.Empty;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import dev.drover.v1.ClockReading;
import dev.drover.v1.MoveClockRequest;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "clock", description = "An emulator's clock. A move returns once its effects are reconciled.")
final class ClockCommand {
    @Command(name = "show", description = "Prints the time.")
    void show(@Mixin Remote remote, @Mixin Output output) {
        remote.callEmulator(server -> print(server.emulator().getClock(Empty.getDefaultInstance()), output));
    }

    @Command(name = "set", description = "Moves the clock forward to a time, such as 2027-03-15T07:00:00-04:00.")
    void set(@Parameters(paramLabel = "INSTANT") Instant time, @Mixin Remote remote, @Mixin Output output) {
        move(
                MoveClockRequest.newBuilder()
                        .setTo(Timestamp.newBuilder()
                                .setSeconds(time.getEpochSecond())
                                .setNanos(time.getNano())),
                remote,
                output);
    }

    @Command(name = "advance", description = "Moves the clock forward by a length of time, such as 15m.")
    void advance(@Parameters(paramLabel = "DURATION") Duration span, @Mixin Remote remote, @Mixin Output output) {
        move(
                MoveClockRequest.newBuilder()
                        .setBy(com.google.protobuf.Duration.newBuilder()
                                .setSeconds(span.toSeconds())
                                .setNanos(span.toNanosPart())),
                remote,
                output);
    }

    private static void move(MoveClockRequest.Builder request, Remote remote, Output output) {
        remote.callEmulator(server -> print(server.emulator().moveClock(request.build()), output));
    }

    private static void print(ClockReading clock, Output output) {
        output.result(clock, Timestamps.toString(clock.getNow()));
    }
}
