package dev.drover.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.StringValue;
import com.google.protobuf.UnknownFieldSet;
import dev.drover.client.Connection;
import dev.drover.control.AsServer;
import dev.drover.control.Rig;
import dev.drover.control.Script;
import dev.drover.v1.ActRequest;
import dev.drover.v1.AutoscalersGrpc;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.CreateAutoscalerRequest;
import dev.drover.v1.CreateInstanceTemplateRequest;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.InstanceTemplatesGrpc;
import dev.drover.v1.ListRequest;
import dev.drover.v1.ListZonesResponse;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.UpdateAutoscalerRequest;
import dev.drover.v1.UpdateInstanceGroupManagerRequest;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import dev.drover.v1.Zone;
import dev.drover.v1.ZonesGrpc;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(AsServer.class)
class GrpcApiTest {
    private static final String GROUP = Rig.groupPath("g");

    private final Script script = new Script(new Rig(true, 1));
    private Server server;
    private ManagedChannel anonymous;
    private Channel channel;
    private Future<?> loop;

    @BeforeEach
    void serve() throws IOException {
        script.run("group g target_size: 2", "autoscaler g max_num_replicas: 5 mode: OFF");
        String name = InProcessServerBuilder.generateName();
        server = InProcessServerBuilder.forName(name)
                .addServices(GrpcApi.services(script.rig.plane, ""))
                .build()
                .start();
        anonymous = InProcessChannelBuilder.forName(name).build();
        channel = with("Bearer right");
        loop = Executors.newVirtualThreadPerTaskExecutor().submit(() -> {
            script.rig.plane.loop.run();
            return null;
        });
    }

    @AfterEach
    void stop() throws Exception {
        anonymous.shutdownNow();
        server.shutdownNow();
        script.rig.plane.loop.end();
        loop.get();
    }

    private Channel with(String authorization) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), authorization);
        return ClientInterceptors.intercept(anonymous, MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    private InstanceGroupManager update(String text) {
        return InstanceGroupManagersGrpc.newBlockingStub(channel)
                .update(Rig.parse(UpdateInstanceGroupManagerRequest.newBuilder(), text)
                        .build());
    }

    private InstanceGroupManager resize(int size) {
        return ManagedInstancesGrpc.newBlockingStub(channel)
                .resize(ResizeRequest.newBuilder().setPath(GROUP).setSize(size).build());
    }

    @Test
    void aTokenNeedsItsScheme() {
        assertThatThrownBy(
                        () -> HealthGrpc.newBlockingStub(with("right")).check(HealthCheckRequest.getDefaultInstance()))
                .hasMessageStartingWith("UNAUTHENTICATED");
        assertThat(HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .hasToString("SERVING");
    }

    private InstanceGroupManager getWithUnknownFieldsNested(int levels) {
        UnknownFieldSet nested = UnknownFieldSet.getDefaultInstance();
        for (int i = 0; i < levels; i++) {
            nested = UnknownFieldSet.newBuilder()
                    .addField(
                            99,
                            UnknownFieldSet.Field.newBuilder().addGroup(nested).build())
                    .build();
        }
        // A marshaller of another type has the request parsed, which an in-process call otherwise skips.
        var method = InstanceGroupManagersGrpc.getGetMethod();
        return ClientCalls.blockingUnaryCall(
                channel,
                method.toBuilder(
                                ProtoUtils.marshaller(StringValue.getDefaultInstance()), method.getResponseMarshaller())
                        .build(),
                CallOptions.DEFAULT,
                StringValue.newBuilder()
                        .setValue(GROUP)
                        .setUnknownFields(nested)
                        .build());
    }

    @Test
    void aRequestMayNestAHundredLevels() {
        assertThatThrownBy(() -> getWithUnknownFieldsNested(101)).isInstanceOf(StatusRuntimeException.class);
        assertThat(getWithUnknownFieldsNested(100).getPath()).isEqualTo(GROUP);
    }

    @Test
    void everyProblemComesBackWithItsField() {
        CreateAutoscalerRequest request =
                Rig.parse(CreateAutoscalerRequest.newBuilder(), """
                resource { name: 'Bad' region: 'r' target: 'g' autoscaling_policy { min_num_replicas: 3 max_num_replicas: 2
                  scaling_schedules { key: 's' value { schedule: '99 * * * *' time_zone: 'Mars/Olympus' duration_sec: 299 } } } }
                """).build();
        assertThatThrownBy(() -> AutoscalersGrpc.newBlockingStub(channel).create(request))
                .isInstanceOfSatisfying(
                        StatusRuntimeException.class,
                        failure -> assertThat(Connection.violations(failure))
                                .map(violation -> violation
                                        .getField()
                                        .replace("autoscaling_policy.", "")
                                        .replace("scaling_schedules[\"s\"].", ""))
                                .containsExactlyInAnyOrder(
                                        "name",
                                        "min_num_replicas",
                                        "schedule",
                                        "time_zone",
                                        "duration_sec",
                                        "min_required_replicas"));
    }

    @Test
    void aMaskChangesOnlyItsFieldsAndAStaleEtagIsRefused() {
        InstanceGroupManager first = update("resource { path: '" + GROUP
                + "' description: 'one' target_size: 9 } update_mask { paths: 'description' }");
        assertThat(first.getTargetSize()).isEqualTo(2);

        String second = "resource { path: '" + GROUP + "' etag: '" + first.getEtag()
                + "' description: 'two' } update_mask { paths: 'description' }";
        assertThat(update(second).getDescription()).isEqualTo("two");
        assertThatThrownBy(() -> update(second)).hasMessageStartingWith("ABORTED");
        assertThatThrownBy(() ->
                        update(second.replace("etag", "base_instance_name").replace("'description'", "'nonsense'")))
                .hasMessageContaining("update_mask");
    }

    @Test
    void u2_aPatchThatRemovesTheLastSignalIsRefused() {
        UpdateAutoscalerRequest request = Rig.parse(
                        UpdateAutoscalerRequest.newBuilder(),
                        "resource { name: 'g' region: 'r' autoscaling_policy {} } update_mask { paths:"
                                + " 'autoscaling_policy.cpu_utilization' }")
                .build();
        assertThatThrownBy(() -> AutoscalersGrpc.newBlockingStub(channel).update(request))
                .hasMessageContaining("at least one signal");
    }

    @Test
    void aCreateCanBeRepeatedWithItsRequestIdOnly() {
        var templates = InstanceTemplatesGrpc.newBlockingStub(channel);
        CreateInstanceTemplateRequest.Builder request =
                Rig.parse(CreateInstanceTemplateRequest.newBuilder(), "resource { name: 'x' } request_id: 'one'");
        assertThat(templates.create(request.build())).isEqualTo(templates.create(request.build()));
        assertThatThrownBy(() -> templates.create(request.setRequestId("two").build()))
                .hasMessageStartingWith("ALREADY_EXISTS");
    }

    @Test
    void aPageOfInstancesFollowsItsTokenEvenIfThatInstanceIsGone() {
        var _ = update("resource { path: '" + GROUP + "' list_managed_instances_results: PAGINATED target_size: 5 }"
                + " update_mask { paths: 'list_managed_instances_results' paths: 'target_size' }");
        var instances = ManagedInstancesGrpc.newBlockingStub(channel);
        GroupPageRequest.Builder request = GroupPageRequest.newBuilder().setPath(GROUP);
        List<String> all = instances.list(request.build()).getItemsList().stream()
                .map(ManagedInstance::getName)
                .toList();
        request.setPageToken(instances.list(request.setPageSize(2).build()).getNextPageToken());
        assertThat(instances.list(request.build()).getItemsList())
                .map(ManagedInstance::getName)
                .isEqualTo(all.subList(2, 4));

        var _ = instances.act(ActRequest.newBuilder()
                .setPath(GROUP)
                .setVerb(ActRequest.Verb.DELETE)
                .addInstances(all.get(1))
                .build());
        var _ = instances.waitUntilStable(GetRequest.newBuilder().setPath(GROUP).build());
        assertThat(instances.list(request.build()).getItemsList())
                .map(ManagedInstance::getName)
                .isEqualTo(all.subList(2, 4));
    }

    @Test
    void pagesCoverAListExactlyOnce() {
        var zones = ZonesGrpc.newBlockingStub(channel);
        List<Zone> paged = new ArrayList<>();
        ListRequest.Builder request = ListRequest.newBuilder().setPageSize(7);
        do {
            ListZonesResponse page = zones.list(request.build());
            paged.addAll(page.getItemsList());
            request.setPageToken(page.getNextPageToken());
        } while (!request.getPageToken().isEmpty());
        assertThat(paged)
                .hasSizeGreaterThan(7)
                .isEqualTo(zones.list(ListRequest.getDefaultInstance()).getItemsList());
    }

    @Test
    void watchSendsWhatExistsAndThenEachChange() {
        Iterator<WatchEvent> events = ChangesGrpc.newBlockingStub(channel)
                .withDeadlineAfter(20, TimeUnit.SECONDS)
                .watch(WatchRequest.newBuilder().setPath(GROUP).build());
        assertThat(Stream.generate(events::next).limit(4).map(event -> event.getType() + " " + event.getResourceCase()))
                .containsExactly(
                        "PUT INSTANCE_GROUP_MANAGER",
                        "PUT MANAGED_INSTANCE",
                        "PUT MANAGED_INSTANCE",
                        "SYNCED RESOURCE_NOT_SET");

        assertThat(resize(1).getTargetSize()).isEqualTo(1);
        assertThat(events.next().getManagedInstance().getCurrentAction()).isEqualTo(InstanceAction.Value.DELETING);
        assertThat(events.next().getInstanceGroupManager().getStatus().getIsStable())
                .isFalse();
        assertThat(events.next().getType()).isEqualTo(WatchEvent.Type.DELETED);
        assertThat(events.next().getInstanceGroupManager().getStatus().getIsStable())
                .isTrue();
    }
}
