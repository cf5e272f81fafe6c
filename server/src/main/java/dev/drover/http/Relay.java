package dev.drover.http;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.resources.Refusal;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.jetty.util.URIUtil;

/** Passes a request to the leader, with its token. */
public record Relay(HttpClient client, String leaderUrl) implements Handler {
    private static final String FORWARDED = "Drover-Forwarded";
    private static final List<String> PASSED =
            List.of("Authorization", "Content-Type", "Content-Encoding", "X-HTTP-Method-Override");

    /** Above the limit of any route, which then names its own. */
    private static final int LARGEST_BODY = 4 << 20;

    /** Completes if the leader can write. */
    public CompletableFuture<?> askHealth(Request request) {
        if (isRelayed(request)) {
            return CompletableFuture.failedFuture(Refusal.leaderLost());
        }
        return client.sendAsync(
                        HttpRequest.newBuilder(URI.create(leaderUrl + HealthEndpoint.PATH))
                                .header(FORWARDED, "1")
                                .timeout(HealthEndpoint.PATIENCE)
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .thenAccept(reply -> checkState(reply.statusCode() == 200));
    }

    /** Two servers that each take the other for the leader must not pass a request round and round. */
    private static boolean isRelayed(Request request) {
        return !request.header(FORWARDED).isEmpty();
    }

    @Override
    public Reply answer(Request request) throws IOException {
        if (request.path().startsWith("/console")) {
            return Reply.text(503, "Only the leading server has the console. Open it with `drover console`.");
        }
        if (isRelayed(request)) {
            throw Refusal.leaderLost();
        }

        HttpRequest.Builder onward = HttpRequest.newBuilder(URI.create(
                        leaderUrl + URIUtil.encodePath(request.path()) + "?" + Request.encode(request.query())))
                .method(
                        request.method(),
                        HttpRequest.BodyPublishers.ofByteArray(request.read(request.body(), LARGEST_BODY)))
                .header(FORWARDED, "1");
        PASSED.stream()
                .filter(name -> !request.header(name).isEmpty())
                .forEach(name -> onward.header(name, request.header(name)));
        try {
            HttpResponse<String> reply = client.sendAsync(onward.build(), HttpResponse.BodyHandlers.ofString(UTF_8))
                    .join();
            return new Reply(
                            reply.statusCode(),
                            reply.headers().firstValue("Content-Type").orElse("text/plain"),
                            reply.body())
                    .with(reply.headers()
                            .firstValue("Location")
                            .map(to -> Map.of("Location", to))
                            .orElse(Map.of()));
        } catch (CompletionException _) {
            throw Refusal.leaderLost();
        }
    }
}
