package dev.drover.cli;

import dev.drover.client.Tls;
import dev.drover.client.Transports;
import dev.drover.compute.ComputeApi;
import dev.drover.console.Console;
import dev.drover.control.ControlPlane;
import dev.drover.control.ports.Faults;
import dev.drover.grpc.GrpcApi;
import dev.drover.grpc.RequestMeter;
import dev.drover.grpc.Switchboard;
import dev.drover.http.Handler;
import dev.drover.http.HealthEndpoint;
import dev.drover.http.HttpApi;
import dev.drover.http.Relay;
import dev.drover.http.Reply;
import dev.drover.http.Routes;
import dev.drover.resources.Refusal;
import dev.drover.store.PostgresDatabase;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.util.MutableHandlerRegistry;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A server's two ports, which stay open whether it leads, follows or can do neither. */
final class Front implements AutoCloseable {
    final PostgresDatabase.Address address;
    private final Parts parts = new Parts();
    private final Switchboard calls = new Switchboard();
    private final MutableHandlerRegistry extraCalls = new MutableHandlerRegistry();
    private final HttpApi http;
    private final String caFile;

    Front(ServerSettings settings, boolean emulated, Faults faults) throws IOException {
        Connections connections = new Connections(why -> faults.record("Accepting connections", "", why));
        RequestMeter meter = new RequestMeter();
        Listening listening = settings.listening;
        caFile = settings.caFile();
        Optional<javax.net.ssl.SSLContext> tls = listening.isSecure()
                ? Optional.of(Tls.context(listening.certificateFile(), listening.keyFile(), caFile))
                : Optional.empty();
        http = parts.add(listening.on(
                "--http-port",
                settings.httpPort(emulated),
                at -> new HttpApi(at, tls, connections.most, () -> connections.full("HTTP"))));
        Server grpc;
        try {
            grpc = listening.on(
                    "--grpc-port",
                    settings.grpcPort(emulated),
                    at -> calls.install(listening.grpc(at, connections))
                            .addStreamTracerFactory(meter)
                            .intercept(meter)
                            .fallbackHandlerRegistry(extraCalls)
                            .build()
                            .start());
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }

        parts.add(grpc::shutdownNow);
        address = settings.address(grpc.getPort(), http.port());
    }

    void serve(ControlPlane plane) throws IOException {
        calls.serve(GrpcApi.services(plane, address.url()));
        Handler compute = new ComputeApi(plane);
        http.serve(Map.of(
                "/",
                new Routes(plane),
                HealthEndpoint.PATH,
                new HealthEndpoint(_ -> plane.writeCheck.check()),
                "/compute/",
                compute,
                "/batch",
                compute,
                "/console",
                new Console(plane, address.url())));
    }

    /** Closing what it returns fails the calls that are under way, as those to a frozen leader must. */
    Parts forwardTo(PostgresDatabase.Address leader) {
        Parts links = new Parts();
        ManagedChannel channel = Transports.open(leader.endpoint(), caFile);
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(Duration.ofSeconds(3))
                .sslContext(Tls.context("", "", caFile))
                .build();
        links.add(channel::shutdownNow);
        links.add(client::shutdownNow);
        calls.forwardTo(channel);
        Relay relay = new Relay(client, leader.url());
        http.serve(Map.of("/", relay, HealthEndpoint.PATH, new HealthEndpoint(relay::askHealth)));
        return links;
    }

    /** Serves a gRPC service that is no part of the API, until what it returns is closed. */
    AutoCloseable alsoServe(ServerServiceDefinition service) {
        extraCalls.addService(service);
        return () -> extraCalls.removeService(service);
    }

    void refuse(Refusal why) {
        calls.refuse(why);
        http.serve(Map.of(
                "/",
                _ -> Reply.of(why),
                HealthEndpoint.PATH,
                new HealthEndpoint(_ -> CompletableFuture.failedFuture(why))));
    }

    @Override
    public void close() {
        parts.close();
    }
}
