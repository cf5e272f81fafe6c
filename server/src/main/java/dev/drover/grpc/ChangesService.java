package dev.drover.grpc;

import dev.drover.control.Watchers;
import dev.drover.resources.Refusal;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

final class ChangesService extends ChangesGrpc.ChangesImplBase {
    /** How many changes may wait for a slow client, beyond the first listing. */
    private static final int BACKLOG_LIMIT = 50_000;

    private static final Executor SENDER = Executors.newVirtualThreadPerTaskExecutor();

    private final Watchers watchers;

    ChangesService(Watchers watchers) {
        this.watchers = watchers;
    }

    @Override
    public void watch(WatchRequest request, StreamObserver<WatchEvent> reply) {
        Feed feed = new Feed((ServerCallStreamObserver<WatchEvent>) reply);
        var _ = watchers.watch(request.getPath(), feed).whenComplete((_, failure) -> {
            if (failure instanceof Refusal refusal) {
                feed.end(refusal);
            }
        });
    }

    /** Sends as fast as the client reads, without ever making the control loop wait. */
    private static final class Feed implements Watchers.Sink {
        private final ServerCallStreamObserver<WatchEvent> client;
        private final Executor sender = com.google.common.util.concurrent.MoreExecutors.newSequentialExecutor(SENDER);
        private final BlockingQueue<WatchEvent> backlog = new LinkedBlockingQueue<>();
        private int limit;
        private volatile boolean ended;

        Feed(ServerCallStreamObserver<WatchEvent> client) {
            this.client = client;
            client.setOnReadyHandler(() -> sender.execute(this::send));
            client.setOnCancelHandler(() -> ended = true);
        }

        @Override
        public boolean accept(List<WatchEvent> events) {
            if (limit == 0) {
                limit = events.size() + BACKLOG_LIMIT;
            }
            if (!ended && backlog.size() > limit) {
                end(new Refusal(
                        Refusal.Code.STALE,
                        "This watcher fell too far behind. Call Watch again to start from the present state."));
            }
            if (!ended && backlog.addAll(events)) {
                sender.execute(this::send);
            }
            return !ended;
        }

        @Override
        public void end(Refusal why) {
            ended = true;
            backlog.clear();
            sender.execute(() -> client.onError(Replies.status(why)));
        }

        private void send() {
            WatchEvent event;
            while (!ended && client.isReady() && (event = backlog.poll()) != null) {
                client.onNext(event);
            }
        }
    }
}
