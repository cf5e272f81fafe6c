package dev.drover.grpc;

import dev.drover.control.ScalingOperations;
import dev.drover.v1.Explanation;
import dev.drover.v1.GetRequest;
import dev.drover.v1.ScalingGrpc;
import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.WriteMetricResponse;
import io.grpc.stub.StreamObserver;

final class ScalingService extends ScalingGrpc.ScalingImplBase {
    private final ScalingOperations scaling;

    ScalingService(ScalingOperations scaling) {
        this.scaling = scaling;
    }

    @Override
    public void writeMetric(WriteMetricRequest request, StreamObserver<WriteMetricResponse> reply) {
        Replies.send(reply, () -> scaling.writeMetric(request));
    }

    @Override
    public void explain(GetRequest request, StreamObserver<Explanation> reply) {
        Replies.send(reply, () -> scaling.explain(request.getPath()));
    }
}
