package dev.drover.grpc;

import dev.drover.control.GroupOperations;
import dev.drover.control.InstanceLogs;
import dev.drover.control.catalog.Page;
import dev.drover.v1.ActRequest;
import dev.drover.v1.ActResponse;
import dev.drover.v1.Decision;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceError;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ListDecisionsResponse;
import dev.drover.v1.ListErrorsResponse;
import dev.drover.v1.ListManagedInstancesResponse;
import dev.drover.v1.Log;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.StopUnknownResponse;
import io.grpc.stub.StreamObserver;

final class ManagedInstancesService extends ManagedInstancesGrpc.ManagedInstancesImplBase {
    private final GroupOperations groups;

    private final InstanceLogs logs;

    ManagedInstancesService(GroupOperations groups, InstanceLogs logs) {
        this.logs = logs;
        this.groups = groups;
    }

    @Override
    public void list(GroupPageRequest request, StreamObserver<ListManagedInstancesResponse> reply) {
        Replies.send(
                reply,
                () -> groups.listInstances(request),
                (Page<ManagedInstance> page) -> ListManagedInstancesResponse.newBuilder()
                        .addAllItems(page.items())
                        .setNextPageToken(page.nextToken())
                        .build());
    }

    @Override
    public void listErrors(GroupPageRequest request, StreamObserver<ListErrorsResponse> reply) {
        Replies.send(
                reply,
                () -> groups.listErrors(request),
                (Page<InstanceError> page) -> ListErrorsResponse.newBuilder()
                        .addAllItems(page.items())
                        .setNextPageToken(page.nextToken())
                        .build());
    }

    @Override
    public void listDecisions(GroupPageRequest request, StreamObserver<ListDecisionsResponse> reply) {
        Replies.send(
                reply,
                () -> groups.listDecisions(request),
                (Page<Decision> page) -> ListDecisionsResponse.newBuilder()
                        .addAllItems(page.items())
                        .setNextPageToken(page.nextToken())
                        .build());
    }

    @Override
    public void readLog(GetRequest request, StreamObserver<Log> reply) {
        Replies.send(reply, () -> logs.read(request.getPath()));
    }

    @Override
    public void act(ActRequest request, StreamObserver<ActResponse> reply) {
        Replies.send(reply, () -> groups.act(request));
    }

    @Override
    public void stopUnknown(GetRequest request, StreamObserver<StopUnknownResponse> reply) {
        Replies.send(reply, () -> groups.stopUnknown(request.getPath()));
    }

    @Override
    public void resize(ResizeRequest request, StreamObserver<InstanceGroupManager> reply) {
        Replies.send(reply, () -> groups.resize(request));
    }

    @Override
    public void waitUntilUpdated(GetRequest request, StreamObserver<InstanceGroupManager> reply) {
        Replies.send(reply, () -> groups.waitUntilUpdated(request.getPath()));
    }

    @Override
    public void waitUntilStable(GetRequest request, StreamObserver<InstanceGroupManager> reply) {
        Replies.send(reply, () -> groups.waitUntilStable(request.getPath()));
    }
}
