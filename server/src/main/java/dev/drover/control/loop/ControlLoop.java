package dev.drover.control.loop;

import static java.util.Objects.requireNonNull;

import com.google.common.math.IntMath;
import dev.drover.control.access.Caller;
import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Store;
import dev.drover.control.ports.StoreException;
import dev.drover.control.state.Change;
import dev.drover.control.state.Footprint;
import dev.drover.control.state.Journal;
import dev.drover.resources.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes turns. Each turn runs a batch of requests and reports, reconciles the groups that they touched, commits once,
 * and only then answers, calls drivers and tells watchers. So nobody sees, and nothing acts on, what is not durable.
 */
public final class ControlLoop {
    private static final Logger LOG = LoggerFactory.getLogger(ControlLoop.class);
    /** Bounds a commit. */
    private static final int CHANGES_PER_TURN = 4000;

    /** So that the first driver call comes soon. It doubles while groups are left over, so that a flood takes few commits. */
    private static final int PASSES_IN_FIRST_TURN = 50;

    private static final long WATCHDOG_MILLIS = 1000;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(250);

    /**
     * Work for the loop.
     *
     * @param work none if it only reads
     * @param waiter none if it is an observation, which is kept until it has been committed
     * @param isSample whether it is an observation that the next one makes up for, and so need not be kept
     */
    private record Task(@Nullable Runnable work, @Nullable Waiter<?> waiter, boolean isSample) {}

    private record Waiter<T>(Caller caller, Supplier<Optional<T>> answer, CompletableFuture<T> reply) {
        /** Whether it is finished with. */
        boolean tryAnswer() {
            try {
                if (!reply.isDone()) {
                    caller.call(answer::get).ifPresent(reply::complete);
                }
            } catch (RuntimeException e) {
                reply.completeExceptionally(e);
            }
            return reply.isDone();
        }
    }

    /**
     * Since the server began to lead.
     *
     * @param faults failures of background tasks, since the server started
     */
    public record Counters(long passes, long commits, long commitNanos, long failedCommits, long faults) {}

    private final Journal journal;
    private final Footprint footprint;
    private final Store store;
    private final Timeline timeline;
    private final Reconciler reconciler;
    private final Faults faults;
    private final BlockingDeque<Task> inbox = new LinkedBlockingDeque<>();
    /** Observations that a failing store has not taken. They wait apart, so that requests do not wait behind them. */
    private final Deque<Task> backlog = new ArrayDeque<>();

    private final List<Waiter<?>> waiters = new ArrayList<>();
    private final List<Consumer<List<Change<?>>>> commitListeners = new ArrayList<>();
    private final List<Runnable> clockStepListeners = new ArrayList<>();
    private BiConsumer<Caller, List<Change<?>>> auditor = (_, _) -> {};
    private int passesPerTurn = PASSES_IN_FIRST_TURN;
    private long passes;
    private long commits;
    private long commitNanos;
    private long failedCommits;

    private long uncommittedClockStep;
    private boolean storeFailing;
    private volatile boolean ended;

    public ControlLoop(
            Journal journal,
            Footprint footprint,
            Store store,
            Timeline timeline,
            Reconciler reconciler,
            Faults faults) {
        this.footprint = footprint;
        this.faults = faults;
        this.journal = journal;
        this.store = store;
        this.timeline = timeline;
        this.reconciler = reconciler;
    }

    public void afterCommit(Consumer<List<Change<?>>> listener) {
        commitListeners.add(listener);
    }

    /** It hears of each request's changes before they are committed. */
    public void auditWith(BiConsumer<Caller, List<Change<?>>> listener) {
        auditor = listener;
    }

    public void afterClockStep(Runnable listener) {
        clockStepListeners.add(listener);
    }

    /** Call it from the loop. */
    public Counters counters() {
        return new Counters(passes, commits, commitNanos, failedCommits, faults.total());
    }

    /** Makes a change, all or nothing, and replies once it is durable and {@code answer} has a value. Cancelling ends the wait. */
    public <T> CompletableFuture<T> changeAndWait(Runnable change, Supplier<Optional<T>> answer) {
        Caller caller = Caller.current();
        return submit(() -> perform(caller, change), answer);
    }

    private <T> CompletableFuture<T> submit(@Nullable Runnable work, Supplier<Optional<T>> answer) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        inbox.add(new Task(work, new Waiter<>(Caller.current(), answer, reply), false));
        if (ended) {
            reply.completeExceptionally(Refusal.leaderLost());
        }
        return reply;
    }

    private void perform(Caller caller, Runnable change) {
        int mark = journal.size();
        Footprint.Mark before = footprint.mark();
        caller.run(change);
        if (footprint.hasGrownSince(before)) {
            if (footprint.isOverfull()) {
                throw new Refusal(Refusal.Code.FULL, footprint.shortage());
            }
            requireRoomInStore();
        }
        if (journal.size() > mark) {
            auditor.accept(caller, journal.since(mark));
        }
    }

    /** Call it from the loop. */
    public void requireRoomInStore() {
        store.shortage().ifPresent(why -> {
            faults.record("Keeping room for the store", "", why);
            throw new Refusal(Refusal.Code.FULL, why);
        });
    }

    public <T> CompletableFuture<T> change(Runnable change, Supplier<T> answer) {
        return changeAndWait(change, () -> Optional.of(answer.get()));
    }

    public <T> CompletableFuture<T> read(Supplier<T> answer) {
        return waitFor(() -> Optional.of(answer.get()));
    }

    public <T> CompletableFuture<T> waitFor(Supplier<Optional<T>> answer) {
        return submit(null, answer);
    }

    /** What a reply failed with, whether or not {@code join} has wrapped it. */
    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
    }

    /** Records something that has happened. If the store fails, it is recorded later. */
    public void observe(Runnable observation) {
        inbox.add(new Task(observation, null, false));
    }

    /** Records a measurement that is repeated anyway. If the store fails, it is dropped. */
    public void sample(Runnable measurement) {
        inbox.add(new Task(measurement, null, true));
    }

    /** Whether all that could happen at this instant has. Call it from the loop. */
    public boolean isSettled() {
        return !reconciler.hasWork()
                && backlog.isEmpty()
                && timeline.millisToNextAlarm() > 0
                && (inbox.isEmpty() || inbox.stream().allMatch(task -> task.waiter() != null));
    }

    private boolean hasWork() {
        return !inbox.isEmpty() || !isSettled() || timeline.isTravelling();
    }

    /** Takes turns until {@link #end} is called, or the store is no longer held. */
    public void run() throws InterruptedException {
        while (!ended) {
            turn();
            if (storeFailing && !ended) {
                Thread.sleep(PAUSE_AFTER_FAILURE);
            }
            if (!hasWork() && !ended) {
                Task task = inbox.poll(Math.min(timeline.millisToNextAlarm(), WATCHDOG_MILLIS), TimeUnit.MILLISECONDS);
                if (task != null) {
                    inbox.addFirst(task);
                }
            }
        }
        Stream.concat(waiters.stream(), inbox.stream().map(Task::waiter).filter(Objects::nonNull))
                .forEach(waiter -> waiter.reply().completeExceptionally(Refusal.leaderLost()));
    }

    public void end() {
        ended = true;
        observe(() -> {});
    }

    /** Takes turns on the caller's thread until nothing is left to do now, or the store fails. */
    public void runUntilIdle() {
        do {
            turn();
        } while (hasWork() && !storeFailing && !ended);
    }

    /** What this server knows may be out of date from then on, so it neither answers nor acts. */
    private boolean hasLostStore() {
        boolean lost = !store.isHeld();
        if (lost) {
            ended = true;
        }
        return lost;
    }

    private void turn() {
        if (hasLostStore()) {
            return;
        }
        uncommittedClockStep += timeline.read();
        if (uncommittedClockStep != 0) {
            LOG.info("The clock stepped, or the host slept, by {}", Duration.ofMillis(uncommittedClockStep));
            reconciler.afterClockStep(uncommittedClockStep);
            clockStepListeners.forEach(Runnable::run);
        }
        if (timeline.isTravelling() && isSettled()) {
            timeline.travelToNextAlarm();
        }
        timeline.ringDueAlarms();
        List<Task> changed = runTasks();
        for (int left = passesPerTurn; left > 0 && reconciler.hasWork(); left--) {
            reconciler.reconcileNext();
            passes++;
            if (journal.size() >= CHANGES_PER_TURN) {
                break;
            }
        }
        passesPerTurn = reconciler.hasWork() ? IntMath.saturatedMultiply(passesPerTurn, 2) : PASSES_IN_FIRST_TURN;
        commit(changed);
        if (!hasLostStore()) {
            waiters.removeIf(Waiter::tryAnswer);
        }
    }

    /** Returns the tasks that depend on the next commit. */
    private List<Task> runTasks() {
        List<Task> changed = new ArrayList<>();
        for (int left = inbox.size(); left > 0 && journal.size() < CHANGES_PER_TURN; left--) {
            Task task = inbox.removeFirst();
            if (task.waiter() != null || backlog.isEmpty()) {
                run(task, changed);
            } else if (!task.isSample()) {
                backlog.add(task);
            }
        }
        while (!backlog.isEmpty() && journal.size() < CHANGES_PER_TURN) {
            run(backlog.removeFirst(), changed);
        }
        return changed;
    }

    private void run(Task task, List<Task> changed) {
        int mark = journal.size();
        try {
            if (task.work() != null) {
                task.work().run();
            }
        } catch (RuntimeException e) {
            journal.rollBackTo(mark);
            if (task.waiter() == null) {
                faults.record("Recording a report", "", e);
            } else {
                task.waiter().reply().completeExceptionally(e);
            }
            return;
        }
        if (task.waiter() != null) {
            waiters.add(task.waiter());
        }
        // One that changed nothing may only have found the work of another done, which can still be taken back.
        if (task.work() != null && !task.isSample()) {
            changed.add(task);
        }
    }

    private void commit(List<Task> tasks) {
        List<Change<?>> changes;
        long began = System.nanoTime();
        try {
            changes = journal.commit(store);
        } catch (StoreException e) {
            failedCommits++;
            faults.record("Writing to the store", "", e);
            if (hasLostStore()) {
                return;
            }
            storeFailing = true;
            for (Task task : tasks.reversed()) {
                if (task.waiter() == null) {
                    backlog.addFirst(task);
                } else {
                    task.waiter()
                            .reply()
                            .completeExceptionally(
                                    new Refusal(Refusal.Code.UNAVAILABLE, "Nothing was changed. " + e.getMessage()));
                }
            }
            return;
        }
        if (!changes.isEmpty()) {
            commits++;
            commitNanos += System.nanoTime() - began;
        }
        storeFailing = false;
        uncommittedClockStep = 0;
        if (!hasLostStore()) {
            commitListeners.forEach(listener -> listener.accept(changes));
        }
    }
}
