package dev.drover.http;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Says whether a write sent to this server would be made. It needs no token, so it gives no reason. */
public record HealthEndpoint(Function<Request, CompletableFuture<?>> write) implements Handler {
    public static final String PATH = "/healthz";
    public static final Duration PATIENCE = Duration.ofSeconds(2);

    @Override
    public Reply answer(Request request) {
        try {
            Uninterruptibles.getUninterruptibly(write.apply(request), PATIENCE);
            return Reply.text(200, "ok");
        } catch (ExecutionException | TimeoutException _) {
            return Reply.text(503, "unavailable");
        }
    }
}
