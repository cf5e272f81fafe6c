package dev.drover.drivers.nomad;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.client.Tls;
import dev.drover.drivers.Reconnecting;
import dev.drover.v1.NomadSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Nomad's HTTP API, for one zone's namespace. */
final class NomadApi implements AutoCloseable {
    /** Nomad has answered, with an error. */
    static final class Rejected extends IOException {
        final int status;

        Rejected(int status, String message) {
            super(message);
            this.status = status;
        }

        /** Whether the request will never take effect. Nomad gives 500 for a job that is not valid, as for a lost leader. */
        boolean isFinal() {
            return (status < 500 && status != 429)
                    || requireNonNull(getMessage()).matches("(?i).*(validat|errors? occurred).*");
        }
    }

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Nomad allows 100 connections from one address, which several zones share. */
    private static final int CALLS_AT_ONCE = 4;

    private final NomadSettings settings;
    private final String token;
    private final HttpClient http;
    private final BooleanSupplier mayAct;
    private final Semaphore calls = new Semaphore(CALLS_AT_ONCE, true);

    NomadApi(NomadSettings settings, BooleanSupplier mayAct) throws IOException {
        this.settings = settings;
        this.mayAct = mayAct;
        token = settings.getTokenFile().isEmpty() ? "" : Reconnecting.readToken(settings.getTokenFile());
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(TIMEOUT.dividedBy(2))
                .executor(Thread::startVirtualThread)
                .sslContext(Tls.context(settings.getIdentityFile(), settings.getIdentityFile(), settings.getCaFile()))
                .build();
    }

    JsonElement get(String path) throws IOException, InterruptedException {
        return JsonParser.parseString(text(path));
    }

    /** Empty if Nomad does not have it. */
    Optional<JsonElement> find(String path) throws IOException, InterruptedException {
        try {
            return Optional.of(get(path));
        } catch (Rejected e) {
            if (e.status == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }

    String text(String path) throws IOException, InterruptedException {
        return call("GET", path, "");
    }

    void put(String path, Object body) throws IOException, InterruptedException {
        call("PUT", path, new Gson().toJson(body));
    }

    void delete(String path) throws IOException, InterruptedException {
        call("DELETE", path, "");
    }

    @CanIgnoreReturnValue
    private String call(String method, String path, String body) throws IOException, InterruptedException {
        calls.acquire();
        try {
            HttpResponse<String> reply = send(
                    request(path).method(method, HttpRequest.BodyPublishers.ofString(body)),
                    HttpResponse.BodyHandlers.ofString());
            if (reply.statusCode() != 200 && reply.statusCode() != 204) {
                throw rejected(reply, reply.body());
            }
            return reply.body();
        } finally {
            calls.release();
        }
    }

    Stream<String> lines(String path) throws IOException, InterruptedException {
        HttpResponse<Stream<String>> reply = send(request(path), HttpResponse.BodyHandlers.ofLines());
        if (reply.statusCode() != 200) {
            throw rejected(reply, reply.body().collect(joining(" ")));
        }
        return reply.body();
    }

    private <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body)
            throws IOException, InterruptedException {
        // At the last moment, since this server may have been frozen while the call waited.
        if (!mayAct.getAsBoolean()) {
            throw new IOException("This server no longer leads");
        }
        try {
            return http.send(request.build(), body);
        } catch (IOException e) {
            throw silent(e);
        }
    }

    IOException silent(Throwable cause) {
        return new IOException(
                "Nomad at " + settings.getAddress() + " does not answer ("
                        + Connection.tlsFault(cause)
                                .map(fault -> fault + "; check the zone's ca_file and identity_file")
                                .orElse(cause.toString())
                        + ")",
                cause);
    }

    private Rejected rejected(HttpResponse<?> reply, String body) {
        return new Rejected(
                reply.statusCode(),
                "Nomad at %s answers %s %s in the namespace '%s' with %d: %s"
                        .formatted(
                                settings.getAddress(),
                                reply.request().method(),
                                reply.uri().getPath(),
                                settings.getNamespace(),
                                reply.statusCode(),
                                Ascii.truncate(body.strip().replaceAll("\\s+", " "), 300, "...")));
    }

    private HttpRequest.Builder request(String path) {
        String namespace =
                (path.contains("?") ? "&" : "?") + "namespace=" + URLEncoder.encode(settings.getNamespace(), UTF_8);
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(settings.getAddress().replaceFirst("/+$", "") + "/v1/" + path + namespace))
                .timeout(TIMEOUT);
        return token.isEmpty() ? request : request.header("X-Nomad-Token", token);
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
