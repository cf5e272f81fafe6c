package dev.drover.chaos;

import static java.util.stream.Collectors.toSet;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Steady requests through Traefik, each with a time limit and no retry. */
final class Traffic {
    static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration INTERVAL = Duration.ofMillis(50);

    record FailedRequest(long sentAtNanos, String why) {}

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final String address;
    private final AtomicLong sent = new AtomicLong();
    private final Queue<FailedRequest> failures = new ConcurrentLinkedQueue<>();

    Traffic(String address) {
        this.address = address;
    }

    void start() {
        Thread.ofPlatform().daemon().start(() -> {
            while (true) {
                Thread.startVirtualThread(this::send);
                Uninterruptibles.sleepUninterruptibly(INTERVAL);
            }
        });
    }

    private HttpResponse<String> get(String portAndPath) throws IOException, InterruptedException {
        return client.send(
                HttpRequest.newBuilder(URI.create("http://" + address + portAndPath))
                        .timeout(TIMEOUT)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private void send() {
        long sentAt = System.nanoTime();
        sent.incrementAndGet();
        try {
            HttpResponse<String> reply = get("/");
            if (reply.statusCode() != 200 || !reply.body().startsWith("web-")) {
                failures.add(new FailedRequest(
                        sentAt, reply.statusCode() + " " + reply.body().strip()));
            }
        } catch (IOException | InterruptedException e) {
            failures.add(new FailedRequest(sentAt, e.toString()));
        }
    }

    long sent() {
        return sent.get();
    }

    /** Those since the last call. */
    List<FailedRequest> takeFailures() {
        return Stream.generate(failures::poll).takeWhile(Objects::nonNull).toList();
    }

    /** The addresses to which Traefik sends requests, by its own API. Empty if it does not answer. */
    Set<String> backends() throws InterruptedException {
        try {
            return Pattern.compile("\"url\":\"http://([^\"]+)\"")
                    .matcher(get(":8080/api/http/services/web@http").body())
                    .results()
                    .map(url -> url.group(1))
                    .collect(toSet());
        } catch (IOException _) {
            return Set.of();
        }
    }
}
