package dev.drover.control.ports;

import com.google.common.base.Ascii;
import dev.drover.resources.Refusal;
import dev.drover.v1.TaskFault;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs, counts and remembers what fails in background tasks, where no caller would hear of it. Any thread may call. */
public final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);
    private static final int KINDS_KEPT = 100;
    private static final int LONGEST_MESSAGE = 500;

    private record Key(String task, String subject) {}

    private final InstantSource clock;

    /** Oldest first. */
    private final SequencedMap<Key, TaskFault> latest = new LinkedHashMap<>();

    private long total;

    public Faults(InstantSource clock) {
        this.clock = clock;
    }

    /** What a failure says. That of an unexpected one has its type too, since its message alone may mean little. */
    public static String describe(Throwable failure) {
        return failure instanceof StoreException || failure instanceof Refusal
                ? String.valueOf(failure.getMessage())
                : failure.toString();
    }

    /** @param subject the path of the resource that the task was about, or empty */
    public void record(String task, String subject, Throwable failure) {
        record(task, subject, describe(failure), failure instanceof StoreException ? null : failure);
    }

    public void record(String task, String subject, String message) {
        record(task, subject, message, null);
    }

    private synchronized void record(String task, String subject, String message, @Nullable Throwable trace) {
        TaskFault before = latest.getOrDefault(new Key(task, subject), TaskFault.getDefaultInstance());
        TaskFault fault = TaskFault.newBuilder()
                .setTask(task)
                .setSubject(subject)
                .setCount(1)
                .setTimestamp(clock.instant().truncatedTo(ChronoUnit.SECONDS).toString())
                .setMessage(Ascii.truncate(message, LONGEST_MESSAGE, "..."))
                .build();
        add(fault);
        // A task that is tried again and again would otherwise fill the log.
        if (!fault.getMessage().equals(before.getMessage()) || Long.bitCount(before.getCount() + 1) == 1) {
            LOG.error("{} failed{}: {}", task, subject.isEmpty() ? "" : " for " + subject, message, trace);
        }
    }

    /** Counts faults that have already been logged, as another server's have. */
    public synchronized void add(TaskFault fault) {
        Key key = new Key(fault.getTask(), fault.getSubject());
        long earlier = latest.getOrDefault(key, TaskFault.getDefaultInstance()).getCount();
        latest.putLast(
                key, fault.toBuilder().setCount(earlier + fault.getCount()).build());
        total += fault.getCount();
        if (latest.size() > KINDS_KEPT) {
            latest.pollFirstEntry();
        }
    }

    /** Forgets a fault that another server now shows, unless it has happened again meanwhile. */
    public synchronized void handedOver(TaskFault fault) {
        latest.computeIfPresent(
                new Key(fault.getTask(), fault.getSubject()),
                (_, now) -> now.getCount() <= fault.getCount()
                        ? null
                        : now.toBuilder()
                                .setCount(now.getCount() - fault.getCount())
                                .build());
    }

    public synchronized long total() {
        return total;
    }

    public synchronized List<TaskFault> newestFirst() {
        return List.copyOf(latest.sequencedValues().reversed());
    }

    /** Those about some subjects that have happened lately, newest first. */
    public synchronized List<TaskFault> recent(Duration within, Predicate<String> subject) {
        return latest.isEmpty()
                ? List.of()
                : latest.sequencedValues().reversed().stream()
                        .filter(fault -> subject.test(fault.getSubject())
                                && Instant.parse(fault.getTimestamp())
                                        .plus(within)
                                        .isAfter(clock.instant()))
                        .toList();
    }
}
