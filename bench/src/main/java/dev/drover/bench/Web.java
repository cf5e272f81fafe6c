package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Empty;
import dev.drover.client.Connection;
import dev.drover.v1.TokensGrpc;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A server's HTTP port, as a REST client and a signed-in browser. */
final class Web {
    private final HttpClient client = HttpClient.newBuilder()
            .cookieHandler(new java.net.CookieManager())
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    private final Connection server;
    private final URI console;

    Web(Connection server) throws IOException, InterruptedException {
        this.server = server;
        console = send(HttpRequest.newBuilder(URI.create(TokensGrpc.newBlockingStub(server.channel())
                        .signIn(Empty.getDefaultInstance())
                        .getUrl())))
                .uri();
    }

    void page(String path) throws IOException, InterruptedException {
        send(HttpRequest.newBuilder(console.resolve(path)));
    }

    void submit(String path, String form) throws IOException, InterruptedException {
        send(HttpRequest.newBuilder(console.resolve(path)).POST(HttpRequest.BodyPublishers.ofString(form)));
    }

    @CanIgnoreReturnValue
    String call(String verb, String path, String body) throws IOException, InterruptedException {
        return call(server.target().token(), verb, path, body);
    }

    @CanIgnoreReturnValue
    String call(String token, String verb, String path, String body) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(
                                URI.create(server.info().getUrl() + path).normalize())
                        .header("Authorization", "Bearer " + token)
                        .method(verb, HttpRequest.BodyPublishers.ofString(body)))
                .body();
    }

    @CanIgnoreReturnValue
    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        checkState(response.statusCode() / 100 == 2, "%s answered %s", response.uri(), response.body());
        return response;
    }
}
