package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.resources.Fields;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ActRequest;
import dev.drover.v1.AllowProjectRequest;
import dev.drover.v1.ApiToken;
import dev.drover.v1.AuditGrpc;
import dev.drover.v1.Autoscaler;
import dev.drover.v1.BackendService;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.GetRequest;
import dev.drover.v1.GroupPageRequest;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ListRequest;
import dev.drover.v1.ManagedInstance;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.PreservedState;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.SetLoadRequest;
import dev.drover.v1.SetZoneRequest;
import dev.drover.v1.TokensGrpc;
import dev.drover.v1.WatchRequest;
import dev.drover.v1.WriteMetricRequest;
import dev.drover.v1.Zone;
import io.grpc.Context;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Every gRPC method. */
record GrpcOperations(Timings timings, Connection server) {
    /** Each may refer to those before it, and # stands for the run. */
    private static final Map<Message, String> RESOURCES = ImmutableMap.of(
            Zone.getDefaultInstance(), "region: 'lab'",
            Quota.getDefaultInstance(), "region: 'us-central1' limit: 1000000",
            InstanceTemplate.getDefaultInstance(), "",
            HealthCheck.getDefaultInstance(), "tcp_health_check {}",
            ResourcePolicy.getDefaultInstance(),
                    "region: 'us-central1' group_placement_policy { collocation: COLLOCATED }",
            Reservation.getDefaultInstance(),
                    "zone: 'us-central1-a' specific_reservation { count: 1 instance_properties { machine_type: 'e2-medium' } }",
            InstanceGroupManager.getDefaultInstance(),
                    "zone: 'us-central1-a' target_size: 20 versions { instance_template: 'x#' }",
            Autoscaler.getDefaultInstance(),
                    "zone: 'us-central1-a' target: 'x#' autoscaling_policy { max_num_replicas: 30 }",
            BackendService.getDefaultInstance(), "backends { group: 'zones/us-central1-a/instanceGroupManagers/x#' }",
            PerInstanceConfig.getDefaultInstance(), "zone: 'us-central1-a' instance_group_manager: 'plain'");

    void time() throws Exception {
        String plain = LargeFleet.plainGroup(server, "plain", "us-central1-a");
        resources();
        instances(plain);
        scaling();
        access();
        zones(plain);
    }

    private void time(String method, IntFunction<?> call) throws Exception {
        timings.time("grpc " + method, run -> {
            var _ = call.apply(run);
        });
    }

    private void resources() throws Exception {
        Deque<Bench.Work> deletions = new ArrayDeque<>();
        for (Map.Entry<Message, String> kind : RESOURCES.entrySet()) {
            Resources<Message> api = server.resources(kind.getKey());
            var service =
                    kind.getKey().getDescriptorForType().getFile().getServices().getFirst();
            List<Message> made = new ArrayList<>();
            timings.time("grpc " + service.getName() + " Create", run -> {
                Message.Builder resource = kind.getKey().newBuilderForType();
                TextFormat.merge(("name: 'x#' " + kind.getValue()).replace("#", "" + run), resource);
                made.add(api.create(resource.build()));
            });
            time(service.getName() + " Get", run -> api.get(Fields.text(made.get(run), "path")));
            time(service.getName() + " List", _ -> api.list("", ""));
            if (service.findMethodByName("Update") != null) {
                time(service.getName() + " Update", run -> api.update(changed(made.get(run))));
            }
            deletions.push(() -> timings.time(
                    "grpc " + service.getName() + " Delete", run -> api.delete(Fields.text(made.get(run), "path"))));
        }
        for (Bench.Work deletion : deletions) {
            deletion.run();
        }
    }

    private static Message changed(Message resource) {
        return switch (resource) {
            case PerInstanceConfig config ->
                config.toBuilder()
                        .setPreservedState(PreservedState.newBuilder().putMetadata("k", "v"))
                        .build();
            case InstanceGroupManager group ->
                group.toBuilder().setTargetSize(21).build();
            case Reservation reservation ->
                reservation.toBuilder()
                        .setSpecificReservation(
                                reservation.getSpecificReservation().toBuilder().setCount(2))
                        .build();
            default ->
                Fields.set(resource.toBuilder(), "description", "changed").build();
        };
    }

    private void instances(String plain) throws Exception {
        GetRequest get = GetRequest.newBuilder().setPath(LargeFleet.FIRST).build();
        GroupPageRequest page =
                GroupPageRequest.newBuilder().setPath(LargeFleet.FIRST).build();
        List<ManagedInstance> members = server.instancesOf(LargeFleet.FIRST);
        var api = server.instances();
        time("ManagedInstances List", _ -> api.list(page));
        time("ManagedInstances ListErrors", _ -> api.listErrors(page));
        time("ManagedInstances ListDecisions", _ -> api.listDecisions(page));
        time(
                "ManagedInstances ReadLog",
                run -> api.readLog(GetRequest.newBuilder()
                        .setPath(members.get(run).getInstance())
                        .build()));
        time(
                "ManagedInstances Resize",
                run -> api.resize(ResizeRequest.newBuilder()
                        .setPath(plain)
                        .setSize(20 + run % 2 * 20)
                        .build()));
        time(
                "ManagedInstances Act",
                run -> api.act(ActRequest.newBuilder()
                        .setPath(LargeFleet.FIRST)
                        .setVerb(ActRequest.Verb.RECREATE)
                        .addInstances(members.get(run).getName())
                        .build()));
        time("ManagedInstances WaitUntilStable", _ -> api.waitUntilStable(get));
        time("ManagedInstances WaitUntilUpdated", _ -> api.waitUntilUpdated(get));
        time(
                "Changes Watch",
                _ -> first(() -> ChangesGrpc.newBlockingStub(server.channel())
                        .watch(WatchRequest.newBuilder()
                                .setPath(LargeFleet.FIRST)
                                .build())));
    }

    private static Object first(Supplier<Iterator<?>> stream) {
        try (Context.CancellableContext call = Context.ROOT.withCancellation()) {
            call.run(() -> stream.get().next());
            return call;
        }
    }

    private void scaling() throws Exception {
        var emulator = server.emulator();
        time("Scaling Explain", _ -> server.explainGroup(LargeFleet.FIRST));
        time(
                "Scaling WriteMetric",
                run -> server.scaling()
                        .writeMetric(WriteMetricRequest.newBuilder()
                                .setPath(LargeFleet.FIRST)
                                .setMetric("jobs")
                                .setValue(run)
                                .build()));
        time(
                "Emulator SetLoad",
                run -> emulator.setLoad(SetLoadRequest.newBuilder()
                        .setPath(LargeFleet.FIRST)
                        .putMetrics("jobs", run)
                        .build()));
        time(
                "Emulator SetZone",
                run -> emulator.setZone(SetZoneRequest.newBuilder()
                        .setZone("us-central1-a")
                        .setCapacity(1_000_000 + run)
                        .build()));
        time("Emulator GetClock", _ -> emulator.getClock(Empty.getDefaultInstance()));
        Instant now = Instant.now();
        timings.time(
                "grpc Emulator MoveClock", run -> ReactionBench.moveTo(server, now.plus(Duration.ofHours(run + 1))));
    }

    /** The zone that is drained has a third of every group, and the one that is forgotten has twenty instances of one. */
    private void zones(String plain) throws Exception {
        var api = server.zoneControls();
        GetRequest busy = GetRequest.newBuilder().setPath("zones/us-central1-b").build();
        // Only the first drain or forget of a zone has work to do.
        timings.time("grpc ZoneControls Drain", 1, _ -> api.drain(busy));
        time("ZoneControls GetDrainProgress", _ -> api.getDrainProgress(busy));
        time("ZoneControls Undrain", _ -> api.undrain(busy));
        // The groups move their shares back now, and not while something else is timed.
        ReactionBench.moveTo(server, Instant.now().plus(Duration.ofHours(12)));
        time(
                "ZoneControls Allow",
                run -> api.allow(AllowProjectRequest.newBuilder()
                        .setPath(busy.getPath())
                        .setProject("p" + run)
                        .build()));
        var _ = LargeFleet.plainGroup(server, "forgotten", "us-east1-b");
        var _ = server.emulator()
                .setZone(SetZoneRequest.newBuilder()
                        .setZone("us-east1-b")
                        .setDown(true)
                        .build());
        timings.time(
                "grpc ZoneControls Forget",
                1,
                _ -> api.forget(
                        GetRequest.newBuilder().setPath("zones/us-east1-b").build()));
        time(
                "ManagedInstances StopUnknown",
                _ -> server.instances()
                        .stopUnknown(GetRequest.newBuilder().setPath(plain).build()));
        time(
                "Servers ListFaults",
                _ -> ServersGrpc.newBlockingStub(server.channel()).listFaults(Empty.getDefaultInstance()));
    }

    private void access() throws Exception {
        Empty nothing = Empty.getDefaultInstance();
        var tokens = TokensGrpc.newBlockingStub(server.channel());
        time(
                "Tokens Create",
                run -> tokens.create(ApiToken.newBuilder()
                        .setName("t" + run)
                        .putRoles("default", AccessRole.VIEWER)
                        .build()));
        time("Tokens List", _ -> tokens.list(nothing));
        time(
                "Tokens Revoke",
                run -> tokens.revoke(
                        GetRequest.newBuilder().setPath("tokens/t" + run).build()));
        time("Tokens SignIn", _ -> tokens.signIn(nothing));
        time(
                "Audit List",
                _ -> AuditGrpc.newBlockingStub(server.channel())
                        .list(ListRequest.newBuilder()
                                .setParent("projects/default")
                                .build()));
        time(
                "Servers Describe",
                _ -> ServersGrpc.newBlockingStub(server.channel()).describe(nothing));
        var health = HealthGrpc.newBlockingStub(server.channel());
        var anyService = HealthCheckRequest.getDefaultInstance();
        time("grpc.health.v1.Health Check", _ -> health.check(anyService));
        time("grpc.health.v1.Health Watch", _ -> first(() -> health.watch(anyService)));
        timings.time("grpc grpc.reflection.v1.ServerReflection ServerReflectionInfo", _ -> {
            var call = ServerReflectionGrpc.newBlockingV2Stub(server.channel()).serverReflectionInfo();
            call.write(ServerReflectionRequest.newBuilder().setListServices("").build());
            checkState(call.read().hasListServicesResponse());
            call.halfClose();
        });
    }
}
