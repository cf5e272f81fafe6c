package dev.drover.sample;

import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.ListManagedInstancesResponse;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.ResizeRequest;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import java.util.concurrent.TimeUnit;

/** Resizes a group, waits until it is stable, and lists its instances. It uses only the generated stubs. */
public final class ResizeGroup {
    private ResizeGroup() {}

    /** Takes the group's path and its new size. Run {@code eval "$(drover env)"} first. */
    public static void main(String[] args) {
        Metadata headers = new Metadata();
        headers.put(
                Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
                "Bearer " + System.getenv("DROVER_TOKEN"));
        ManagedChannel channel = Grpc.newChannelBuilder(
                        System.getenv("DROVER_ENDPOINT"), InsecureChannelCredentials.create())
                .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
                .build();
        try {
            var instances = ManagedInstancesGrpc.newBlockingStub(channel).withDeadlineAfter(5, TimeUnit.MINUTES);
            String path = instances
                    .resize(ResizeRequest.newBuilder()
                            .setPath(args[0])
                            .setSize(Integer.parseInt(args[1]))
                            .build())
                    .getPath();
            InstanceGroupManager stable = instances.waitUntilStable(
                    GetRequest.newBuilder().setPath(path).build());
            System.out.println(
                    stable.getName() + " is stable at " + stable.getStatus().getTargetSize());

            GroupPageRequest.Builder request = GroupPageRequest.newBuilder().setPath(path);
            do {
                ListManagedInstancesResponse page = instances.list(request.build());
                page.getItemsList()
                        .forEach(instance -> System.out.println(instance.getName() + " " + instance.getZone()));
                request.setPageToken(page.getNextPageToken());
            } while (!request.getPageToken().isEmpty());
        } catch (StatusRuntimeException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        } finally {
            channel.shutdownNow();
        }
    }
}
