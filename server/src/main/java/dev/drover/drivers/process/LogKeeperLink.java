package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a {@link LogKeeper} when one is first needed, and makes requests of it. Closing the link leaves it running. */
final class LogKeeperLink implements AutoCloseable {
    /** Restarts a keeper that has crashed or was killed, also while no server runs. */
    private static final String RESTARTER = "umask 077; until \"$@\"; do [ -d \"$0\" ] || exit; sleep 0.2; done";

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration REPEAT_AFTER = Duration.ofSeconds(3);

    private final Path root;
    private final Consumer<String> onFault;
    private final AtomicLong requests = new AtomicLong();
    /** An empty answer means success. */
    private final Map<String, CompletableFuture<String>> answers = new ConcurrentHashMap<>();

    private @Nullable Process keeper;
    /** The last one that has given an answer. */
    private volatile @Nullable Process proven;

    private boolean closed;

    LogKeeperLink(Path root, Consumer<String> onFault) {
        this.root = root;
        this.onFault = onFault;
    }

    /** Returns once the keeper has a supervisor's output. */
    void follow(long supervisor) throws IOException, InterruptedException {
        ask(LogKeeper.FOLLOW + " " + supervisor);
    }

    /** Returns once the log has all that an ended run wrote. Trouble with logs must not keep a run from ending. */
    void drain(RunFiles run) throws InterruptedException {
        try {
            if (isStarted()) {
                ask(LogKeeper.DRAIN + " " + run.mark());
            }
        } catch (IOException e) {
            onFault.accept(e.toString());
        }
    }

    synchronized boolean isStarted() {
        return keeper != null;
    }

    /** Starts a keeper, unless this link's own is running. */
    @CanIgnoreReturnValue
    synchronized Process start() throws IOException {
        if (closed) {
            throw new IOException("the driver has closed");
        }
        if (keeper == null || !keeper.isAlive()) {
            ProcessBuilder builder = Utilities.detached(command()).directory(new File("/"));
            builder.environment().put("LC_ALL", "C.UTF-8");
            Process started = builder.start();
            try {
                Thread.ofPlatform().name("log-keeper").daemon().start(() -> readAnswers(started));
            } catch (OutOfMemoryError noThread) {
                started.getOutputStream().close();
                throw noThread;
            }
            keeper = started;
        }
        return keeper;
    }

    private List<String> command() {
        return List.of(
                "/bin/sh",
                "-c",
                RESTARTER,
                root.toString(),
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xlog:disable",
                "-Xms8m",
                "-Xmx512m",
                "-Xss256k",
                "-cp",
                Splitter.on(':')
                        .splitToStream(System.getProperty("java.class.path"))
                        .map(entry -> Path.of(entry).toAbsolutePath().toString())
                        .collect(joining(":")),
                LogKeeper.class.getName(),
                root.toString());
    }

    private void readAnswers(Process process) {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                List<String> parts = Splitter.on(' ').limit(2).splitToList(line);
                proven = process;
                CompletableFuture<String> answer = answers.get(parts.getFirst());
                if (answer != null) {
                    answer.complete(Iterables.get(parts, 1, ""));
                } else if (Longs.tryParse(parts.getFirst()) == null) {
                    onFault.accept(line);
                }
            }
        } catch (IOException e) {
            onFault.accept(e.toString());
        }
    }

    private void ask(String request) throws IOException, InterruptedException {
        String number = Long.toString(requests.incrementAndGet());
        CompletableFuture<String> answer = new CompletableFuture<>();
        answers.put(number, answer);
        try {
            Process asked = start();
            // A keeper that is killed takes with it the requests that it has read.
            for (long tries = PATIENCE.dividedBy(REPEAT_AFTER); tries > 0; tries--) {
                send(number + " " + request);
                try {
                    String failure = answer.get(REPEAT_AFTER.toMillis(), TimeUnit.MILLISECONDS);
                    if (failure.isEmpty()) {
                        return;
                    }
                    throw new IOException("its output cannot be logged: " + failure);
                } catch (TimeoutException | ExecutionException _) {
                    // Ask again.
                }
            }
            abandon(asked);
            throw new IOException("the log keeper does not answer");
        } finally {
            answers.remove(number);
        }
    }

    private synchronized void send(String line) throws IOException {
        OutputStream input = start().getOutputStream();
        input.write((line + "\n").getBytes(UTF_8));
        input.flush();
    }

    /** The keeper that is started in its place ends it. One that is only slow to start is left to finish. */
    private void abandon(Process silent) {
        if (silent.equals(proven)) {
            silent.toHandle().destroyForcibly();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (keeper != null) {
                keeper.getOutputStream().close();
            }
        } catch (IOException _) {
            // It has already gone.
        }
    }
}
