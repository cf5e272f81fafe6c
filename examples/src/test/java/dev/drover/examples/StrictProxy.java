package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between Google's clients and the server, and checks that each reply fits the Java client's message types. */
final class StrictProxy implements AutoCloseable {
    private static final Map<String, String> KINDLESS = Map.of(
            "listManagedInstances", "InstanceGroupManagersListManagedInstancesResponse",
            "listErrors", "InstanceGroupManagersListErrorsResponse",
            "listPerInstanceConfigs", "InstanceGroupManagersListPerInstanceConfigsResp",
            "listInstances", "InstanceGroupsListInstances");

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<String> misfits = new CopyOnWriteArrayList<>();
    private final AtomicInteger parsed = new AtomicInteger();
    private final String target;
    private final String token;

    /** Starts an emulator, and points the sandbox's clients at it through this proxy. */
    StrictProxy(Sandbox sandbox, String now) throws IOException, InterruptedException {
        sandbox.startServer("--emulate", "--now=" + now);
        sandbox.loadEnv();
        target = sandbox.environment.get("DROVER_URL");
        token = sandbox.environment.get("DROVER_TOKEN");
        sandbox.environment.replaceAll((_, value) -> value.replace(target + "/compute", url() + "/compute"));
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::forward);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** A call below the default project, with single quotes for double ones. */
    HttpResponse<String> call(String verb, String path, String body) throws IOException, InterruptedException {
        return client.send(
                HttpRequest.newBuilder(URI.create(url() + "/compute/v1/projects/default/" + path))
                        .header("Authorization", "Bearer " + token)
                        .method(verb, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @CanIgnoreReturnValue
    JsonObject ok(String verb, String path, String body) throws IOException, InterruptedException {
        HttpResponse<String> reply = call(verb, path, body);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return JsonParser.parseString(reply.body()).getAsJsonObject();
    }

    private void forward(HttpExchange exchange) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(target + exchange.getRequestURI()))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()));
        for (String name : List.of("Authorization", "Content-Type", "Content-Encoding", "X-HTTP-Method-Override")) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        HttpResponse<String> reply = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        // Each JSON body is one line, in a batch too.
        reply.body()
                .lines()
                .filter(line -> line.startsWith("{"))
                .forEach(json -> check(exchange.getRequestURI().getPath(), json));
        byte[] body = reply.body().getBytes(UTF_8);
        exchange.getResponseHeaders()
                .set("Content-Type", reply.headers().firstValue("Content-Type").orElseThrow());
        exchange.sendResponseHeaders(reply.statusCode(), body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    private void check(String path, String body) {
        JsonObject json = JsonParser.parseString(body).getAsJsonObject();
        String kind = json.has("kind") ? json.get("kind").getAsString().replace("compute#", "") : "";
        // The Java client has no legacy health checks.
        if (kind.startsWith("httpHealthCheck")) {
            return;
        }
        try {
            if (json.has("error")) {
                JsonObject error = json.getAsJsonObject("error");
                assertThat(error.keySet()).containsExactly("code", "message", "errors");
                assertThat(error.getAsJsonArray("errors")
                                .get(0)
                                .getAsJsonObject()
                                .keySet())
                        .containsExactly("domain", "reason", "message");
            } else {
                String type = kind.isEmpty()
                        ? KINDLESS.get(Paths.name(path))
                        : CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, kind);
                JsonFormat.parser().merge(body, (Message.Builder) Class.forName("com.google.cloud.compute.v1." + type)
                        .getMethod("newBuilder")
                        .invoke(null));
            }
            parsed.incrementAndGet();
        } catch (ReflectiveOperationException | InvalidProtocolBufferException | AssertionError e) {
            misfits.add(kind + ": " + e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        client.shutdownNow();
        assertThat(Set.copyOf(misfits)).isEmpty();
        assertThat(parsed.get()).isPositive();
    }
}
