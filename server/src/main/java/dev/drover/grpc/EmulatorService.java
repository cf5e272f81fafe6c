package dev.drover.grpc;

import com.google.protobuf.Empty;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.Timestamps;
import dev.drover.control.EmulatorControls;
import dev.drover.resources.Refusal;
import dev.drover.v1.ClockReading;
import dev.drover.v1.EmulatorGrpc;
import dev.drover.v1.MoveClockRequest;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.Zone;
import io.grpc.stub.StreamObserver;
import java.time.Instant;

final class EmulatorService extends EmulatorGrpc.EmulatorImplBase {
    private final EmulatorControls emulator;

    EmulatorService(EmulatorControls emulator) {
        this.emulator = emulator;
    }

    @Override
    public void getClock(Empty request, StreamObserver<ClockReading> reply) {
        Replies.send(reply, emulator::clock);
    }

    @Override
    public void setZone(SetZoneRequest request, StreamObserver<Zone> reply) {
        Replies.send(reply, () -> emulator.setZone(request));
    }

    @Override
    public void setLoad(SetLoadRequest request, StreamObserver<Empty> reply) {
        Replies.send(reply, () -> emulator.setLoad(request));
    }

    @Override
    public void moveClock(MoveClockRequest request, StreamObserver<ClockReading> reply) {
        Replies.send(reply, () -> {
            if (request.hasTo() && Timestamps.isValid(request.getTo())) {
                return emulator.moveClock(_ -> Instant.ofEpochMilli(Timestamps.toMillis(request.getTo())));
            }
            if (request.hasBy() && Durations.isValid(request.getBy())) {
                return emulator.moveClock(now -> now.plusMillis(Durations.toMillis(request.getBy())));
            }
            throw Refusal.invalid("to", null, "Set `to` to a valid time, or `by` to a valid duration.");
        });
    }
}
