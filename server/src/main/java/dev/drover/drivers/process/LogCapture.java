package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;

/** Copies one run's output to its log. It reads on whatever happens to the disk, so that the run is never held up. */
final class LogCapture {
    private static final int CHUNK_BYTES = 16 << 10;
    private static final String UNFINISHED = "unfinished-line";
    private static final Duration FILE_POLL = Duration.ofMillis(100);
    private static final long FILE_CAP = 1 << 20;

    private final Supervisor supervisor;
    private final RunFiles run;
    private final LogFiles files;
    private final LogLines lines;
    private final boolean isPipe;
    private final FileChannel source;
    private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);
    private long dropped;

    /** From here on the pipe keeps what is written to it, even if the run ends. */
    LogCapture(Supervisor supervisor, LogFiles files) throws IOException {
        this.supervisor = supervisor;
        this.files = files;
        run = supervisor.files();
        isPipe = supervisor.writesToPipe();
        lines = new LogLines(supervisor.secrets());
        source = isPipe
                ? FileChannel.open(supervisor.output())
                : FileChannel.open(supervisor.output(), StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    /** Returns when the run's output has ended, or {@link #stop} was called. */
    void copy() throws IOException, InterruptedException {
        Path unfinished = run.run().resolve(UNFINISHED);
        try (source) {
            if (Files.exists(unfinished)) {
                write(Files.readString(unfinished, ISO_8859_1));
                Files.delete(unfinished);
            }
            if (isPipe) {
                createLog();
                while (copyChunk()) {}
            } else {
                followFile();
            }
            write(lines.unfinished().isEmpty() ? "" : "\n");
        } catch (ClosedChannelException _) {
            if (!lines.unfinished().isEmpty()) {
                Files.writeString(unfinished, lines.unfinished(), ISO_8859_1);
            }
        }
    }

    /** So that it can be followed from the start. */
    private void createLog() {
        try {
            files.append(run.log(), new byte[0]);
        } catch (IOException _) {
            // The first line tries again.
        }
    }

    void stop() throws IOException {
        source.close();
    }

    private boolean copyChunk() throws IOException {
        int count = source.read(chunk.clear());
        if (count > 0) {
            write(new String(chunk.array(), 0, count, ISO_8859_1));
        }
        return count > 0;
    }

    /** A run that 0.1.0 started has the log file itself open. That file is moved aside, and read as a pipe would be. */
    private void followFile() throws IOException, InterruptedException {
        if (!run.has("output") && Files.exists(run.log())) {
            // What earlier runs wrote cannot be masked, since their secrets may have been rotated.
            boolean hidesEarlier =
                    !run.isFirst() && !run.text("secrets").orElse("").isEmpty();
            if (hidesEarlier) {
                run.write("output-read", run.number("log-start").orElse(0));
            }
            Files.move(run.log(), run.run().resolve("output"));
            run.write("log-start", 0);
            if (!hidesEarlier) {
                write(new String(LogFiles.takeOlder(run.log()), ISO_8859_1));
            }
        }
        long position = run.number("output-read").orElse(0);
        for (boolean alive = true; alive; ) {
            alive = ProcessTable.isSupervisor(supervisor.pid(), run);
            source.position(position <= source.size() ? position : 0);
            while (copyChunk()) {}
            if (source.position() > FILE_CAP) {
                source.truncate(0);
            }
            if (position != source.position()) {
                position = source.position();
                notePosition(position);
            }
            Thread.sleep(FILE_POLL);
        }
    }

    private void notePosition(long position) {
        try {
            run.write("output-read", position);
        } catch (IOException _) {
            // On a full disk it is better that the next keeper repeats some lines than that this one stops.
        }
    }

    private void write(String output) {
        Instant now = Instant.now();
        String whole = lines.add(output, now);
        if (whole.isEmpty()) {
            return;
        }
        // The last write may have ended inside a line.
        String gap = dropped == 0
                ? ""
                : "\n"
                        + LogLines.stamped(
                                "drover: Up to " + dropped + " lines were dropped, since the log could not be written.",
                                now);
        try {
            files.append(run.log(), (gap + whole).getBytes(ISO_8859_1));
            dropped = 0;
        } catch (IOException _) {
            dropped += whole.chars().filter(character -> character == '\n').count();
        }
    }
}
