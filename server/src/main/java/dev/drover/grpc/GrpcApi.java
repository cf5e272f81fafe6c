package dev.drover.grpc;

import com.google.protobuf.Empty;
import dev.drover.control.ControlPlane;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Page;
import dev.drover.v1.AuditEntry;
import dev.drover.v1.AuditGrpc;
import dev.drover.v1.AutoscalersGrpc;
import dev.drover.v1.BackendServicesGrpc;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.EmulatorGrpc;
import dev.drover.v1.HealthChecksGrpc;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.InstanceTemplatesGrpc;
import dev.drover.v1.ListAuditResponse;
import dev.drover.v1.ListFaultsResponse;
import dev.drover.v1.ListRequest;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.PerInstanceConfigsGrpc;
import dev.drover.v1.QuotasGrpc;
import dev.drover.v1.ReservationsGrpc;
import dev.drover.v1.ResourcePoliciesGrpc;
import dev.drover.v1.ScalingGrpc;
import dev.drover.v1.ServerInfo;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.TokensGrpc;
import dev.drover.v1.ZoneControlsGrpc;
import dev.drover.v1.ZonesGrpc;
import io.grpc.BindableService;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.stream.Stream;

/** Every service of one control plane, behind its tokens. */
public final class GrpcApi {
    private static final List<ServiceDescriptor> CATALOG_SERVICES = List.of(
            ZonesGrpc.getServiceDescriptor(),
            InstanceTemplatesGrpc.getServiceDescriptor(),
            InstanceGroupManagersGrpc.getServiceDescriptor(),
            AutoscalersGrpc.getServiceDescriptor(),
            HealthChecksGrpc.getServiceDescriptor(),
            ReservationsGrpc.getServiceDescriptor(),
            ResourcePoliciesGrpc.getServiceDescriptor(),
            QuotasGrpc.getServiceDescriptor(),
            PerInstanceConfigsGrpc.getServiceDescriptor(),
            BackendServicesGrpc.getServiceDescriptor());

    static final List<ServiceDescriptor> DESCRIPTORS = Stream.concat(
                    CATALOG_SERVICES.stream(),
                    Stream.of(
                            ManagedInstancesGrpc.getServiceDescriptor(),
                            ZoneControlsGrpc.getServiceDescriptor(),
                            EmulatorGrpc.getServiceDescriptor(),
                            ScalingGrpc.getServiceDescriptor(),
                            ChangesGrpc.getServiceDescriptor(),
                            TokensGrpc.getServiceDescriptor(),
                            AuditGrpc.getServiceDescriptor(),
                            ServersGrpc.getServiceDescriptor(),
                            HealthGrpc.getServiceDescriptor(),
                            ServerReflectionGrpc.getServiceDescriptor()))
            .toList();

    private GrpcApi() {}

    static boolean isCatalog(String method) {
        return CATALOG_SERVICES.stream()
                .anyMatch(service -> ("drover.v1." + method).startsWith(service.getName() + "/"));
    }

    /** @param url where the server's HTTP port is */
    public static List<ServerServiceDefinition> services(ControlPlane plane, String url) {
        Stream<BindableService> others = Stream.of(
                new ManagedInstancesService(plane.groups, plane.logs),
                new ZoneControlsService(plane.zones),
                new EmulatorService(plane.emulator),
                new ScalingService(plane.scaling),
                new ChangesService(plane.watchers),
                new TokensService(plane, url),
                new AuditGrpc.AuditImplBase() {
                    @Override
                    public void list(ListRequest request, StreamObserver<ListAuditResponse> reply) {
                        Replies.send(
                                reply,
                                () -> plane.audit.list(request),
                                (Page<AuditEntry> page) -> ListAuditResponse.newBuilder()
                                        .addAllItems(page.items())
                                        .setNextPageToken(page.nextToken())
                                        .build());
                    }
                },
                new ServersGrpc.ServersImplBase() {
                    @Override
                    public void describe(Empty request, StreamObserver<ServerInfo> reply) {
                        Replies.send(
                                reply,
                                () -> plane.loop.read(() ->
                                        plane.info().toBuilder().setUrl(url).build()));
                    }

                    @Override
                    public void listFaults(Empty request, StreamObserver<ListFaultsResponse> reply) {
                        reply.onNext(ListFaultsResponse.newBuilder()
                                .addAllItems(plane.faults.newestFirst())
                                .build());
                        reply.onCompleted();
                    }
                },
                new HealthStatusManager().getHealthService(),
                ProtoReflectionServiceV1.newInstance());
        Admission admission = new Admission(plane.gate);
        return Stream.concat(
                        plane.catalogs.all().stream().map(GrpcApi::service), others.map(BindableService::bindService))
                .map(service -> ServerInterceptors.intercept(service, admission))
                .toList();
    }

    private static ServerServiceDefinition service(Catalog<?> catalog) {
        return new CatalogService<>(catalog)
                .bind(CATALOG_SERVICES.stream()
                        .filter(each -> each.getName()
                                .equalsIgnoreCase("drover.v1." + catalog.kind().collection()))
                        .findFirst()
                        .orElseThrow());
    }
}
