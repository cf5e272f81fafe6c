package dev.drover.drivers.nomad;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonParser;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Nomad's event stream. */
final class EventFeed {
    /** A quiet stream has only Nomad's heartbeat, every 30 s. That is too slow to notice by, so Nomad is asked in between. */
    private static final Duration ASK_AFTER = Duration.ofSeconds(5);

    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(70);

    private sealed interface Item {}

    private record Line(String json) implements Item {}

    private record Break(IOException why) implements Item {}

    private final BlockingQueue<Item> items = new LinkedBlockingQueue<>();
    private final NomadApi api;

    EventFeed(NomadApi api) {
        this.api = api;
    }

    /** From the present on. Closing the API ends it. */
    void open() throws IOException, InterruptedException {
        Stream<String> lines =
                api.lines("event/stream?topic=Allocation&topic=Evaluation&topic=Node&index=" + Long.MAX_VALUE);
        Thread.startVirtualThread(() -> {
            try (lines) {
                lines.forEach(line -> items.add(new Line(line)));
                fail(api.silent(new EOFException("the event stream ended")));
            } catch (UncheckedIOException e) {
                fail(api.silent(requireNonNull(e.getCause())));
            }
        });
    }

    void fail(IOException why) {
        items.add(new Break(why));
    }

    List<Tree> next() throws IOException, InterruptedException {
        for (long asked = 0; asked < LONGEST_SILENCE.dividedBy(ASK_AFTER); asked++) {
            switch (items.poll(ASK_AFTER.toMillis(), TimeUnit.MILLISECONDS)) {
                case Line(String json) -> {
                    return new Tree(JsonParser.parseString(json)).parts("Events");
                }
                case Break(IOException why) -> throw why;
                case null -> {
                    var _ = api.text("status/leader");
                }
            }
        }
        throw api.silent(new TimeoutException("the event stream is silent"));
    }
}
