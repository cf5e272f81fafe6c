package dev.drover.grpc;

import com.google.protobuf.Empty;
import dev.drover.control.ControlPlane;
import dev.drover.control.Token;
import dev.drover.control.catalog.Catalog;
import dev.drover.v1.AutoscalersGrpc;
import dev.drover.v1.BackendServicesGrpc;
import dev.drover.v1.HealthChecksGrpc;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.InstanceTemplatesGrpc;
import dev.drover.v1.PerInstanceConfigsGrpc;
import dev.drover.v1.QuotasGrpc;
import dev.drover.v1.ReservationsGrpc;
import dev.drover.v1.ResourcePoliciesGrpc;
import dev.drover.v1.ServerInfo;
import dev.drover.v1.ServersGrpc;
import dev.drover.v1.ZonesGrpc;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Every service, behind the token. */
public final class GrpcApi {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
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

    private GrpcApi() {}

    /** @param url where the server's HTTP port is */
    public static Server build(ServerBuilder<?> server, ControlPlane plane, Token token, String url) {
        for (Catalog<?> catalog : plane.catalogs.all()) {
            ServiceDescriptor service = CATALOG_SERVICES.stream()
                    .filter(each -> each.getName()
                            .equalsIgnoreCase("drover.v1." + catalog.kind().collection()))
                    .findFirst()
                    .orElseThrow();
            server.addService(new CatalogService<>(catalog).bind(service));
        }
        return server.addService(new ManagedInstancesService(plane.groups, plane.logs))
                .addService(new EmulatorService(plane.emulator))
                .addService(new ScalingService(plane.scaling))
                .addService(new ChangesService(plane.watchers))
                .addService(new ServersGrpc.ServersImplBase() {
                    @Override
                    public void describe(Empty request, StreamObserver<ServerInfo> reply) {
                        Replies.send(
                                reply,
                                () -> CompletableFuture.completedFuture(
                                        plane.info().toBuilder().setUrl(url).build()));
                    }
                })
                .addService(new HealthStatusManager().getHealthService())
                .addService(ProtoReflectionServiceV1.newInstance())
                .intercept(requiring(token))
                .build();
    }

    private static ServerInterceptor requiring(Token token) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                if (token.admits(headers.get(AUTHORIZATION))) {
                    return next.startCall(call, headers);
                }
                call.close(Status.UNAUTHENTICATED.withDescription(Token.REMEDY), new Metadata());
                return new ServerCall.Listener<>() {};
            }
        };
    }
}
