package dev.drover.control;

import com.google.protobuf.util.Timestamps;
import dev.drover.control.catalog.Workplace;
import dev.drover.resources.Refusal;
import dev.drover.v1.ClockReading;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What only an emulator allows. Each call replies once its effects are reconciled. */
public final class EmulatorControls {
    private static final Instant LATEST = Instant.parse("9000-01-01T00:00:00Z");

    private final Workplace at;

    EmulatorControls(Workplace at) {
        this.at = at;
    }

    public CompletableFuture<ClockReading> clock() {
        return control(() -> {}, this::reading);
    }

    /** Moves the clock to the time that {@code move} gives for the present one. */
    public CompletableFuture<ClockReading> moveClock(UnaryOperator<Instant> move) {
        return control(
                () -> {
                    Instant now = Instant.ofEpochMilli(at.timeline().now());
                    Instant to = move.apply(now);
                    if (to.isBefore(now)) {
                        throw Refusal.invalid(
                                "to",
                                to,
                                "The clock is at " + now + " and cannot move back. Give a later time, or"
                                        + " start an emulator with --now in a new data directory.");
                    }
                    if (to.isAfter(LATEST)) {
                        throw Refusal.invalid("to", to, "Give a time before " + LATEST + ".");
                    }
                    at.timeline().travelTo(to.toEpochMilli());
                },
                this::reading);
    }

    private ClockReading reading() {
        return ClockReading.newBuilder()
                .setNow(Timestamps.fromMillis(at.timeline().now()))
                .setStopped(at.timeline().isStopped())
                .build();
    }

    private <T> CompletableFuture<T> control(Runnable change, Supplier<T> answer) {
        return at.loop()
                .changeAndWait(
                        () -> {
                            if (!at.fleet().server().getEmulated()) {
                                throw new Refusal(
                                        Refusal.Code.CONDITION_NOT_MET,
                                        "This server runs real instances, so it has no emulator"
                                                + " controls. Start an emulator with `drover server --emulate`.");
                            }
                            change.run();
                        },
                        () -> at.loop().isSettled() && !at.timeline().isTravelling()
                                ? Optional.of(answer.get())
                                : Optional.empty());
    }
}
