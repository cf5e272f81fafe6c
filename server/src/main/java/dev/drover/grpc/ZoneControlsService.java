package dev.drover.grpc;

import dev.drover.control.ZoneOperations;
import dev.drover.v1.AllowProjectRequest;
import dev.drover.v1.DrainProgress;
import dev.drover.v1.ForgetZoneResponse;
import dev.drover.v1.GetRequest;
import dev.drover.v1.Zone;
import dev.drover.v1.ZoneControlsGrpc;
import io.grpc.stub.StreamObserver;

final class ZoneControlsService extends ZoneControlsGrpc.ZoneControlsImplBase {
    private final ZoneOperations zones;

    ZoneControlsService(ZoneOperations zones) {
        this.zones = zones;
    }

    @Override
    public void drain(GetRequest request, StreamObserver<DrainProgress> reply) {
        Replies.send(reply, () -> zones.drain(request.getPath()));
    }

    @Override
    public void undrain(GetRequest request, StreamObserver<Zone> reply) {
        Replies.send(reply, () -> zones.undrain(request.getPath()));
    }

    @Override
    public void forget(GetRequest request, StreamObserver<ForgetZoneResponse> reply) {
        Replies.send(reply, () -> zones.forget(request.getPath()));
    }

    @Override
    public void allow(AllowProjectRequest request, StreamObserver<Zone> reply) {
        Replies.send(reply, () -> zones.allow(request));
    }

    @Override
    public void getDrainProgress(GetRequest request, StreamObserver<DrainProgress> reply) {
        Replies.send(reply, () -> zones.drainProgress(request.getPath()));
    }
}
