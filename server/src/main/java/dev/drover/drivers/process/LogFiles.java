package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;

import com.google.common.io.MoreFiles;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The files that hold instances' output: how they are rotated, read, kept and capped. */
final class LogFiles {
    private static final long FILE_CAP = 4L << 20;
    private static final long TOTAL_CAP = 1L << 30;
    private static final long BLOCK = 4096;
    private static final Duration KEPT_AFTER_DELETION = Duration.ofDays(1);
    private static final int TAIL_BYTES = 8192;
    private static final int RECENT_BYTES = 64 << 10;

    /** @param rank the lower, the sooner it goes when room is short */
    private record Log(Path file, int rank, long bytes, Instant changed) {}

    private final Path root;
    private final long totalCap;
    private final AtomicLong sinceSweep = new AtomicLong();
    private volatile long fileCap = FILE_CAP;

    LogFiles(Path root) {
        this(root, TOTAL_CAP);
    }

    LogFiles(Path root, long totalCap) {
        this.root = root;
        this.totalCap = totalCap;
    }

    private static Path older(Path log) {
        return log.resolveSibling(log.getFileName() + ".1");
    }

    static Path ofDeleted(Path root) {
        return root.resolve("logs");
    }

    /** Only one writer appends to a log, and it rotates the file between whole lines, so none is lost. */
    void append(Path log, byte[] lines) throws IOException {
        long size = log.toFile().length();
        if (size > 0 && size + lines.length > fileCap) {
            Files.move(log, older(log), StandardCopyOption.ATOMIC_MOVE);
        }
        try (OutputStream file = new FileOutputStream(log.toFile(), true)) {
            file.write(lines);
        }
        if (sinceSweep.addAndGet(lines.length) > sweepInterval()) {
            sweep(Instant.now());
        }
    }

    /** In bytes written. A sweep leaves twice this much free. */
    private long sweepInterval() {
        return totalCap / 32;
    }

    /** Deletes the logs that have had their day, and then whatever else it takes to stay within the total. */
    synchronized void sweep(Instant now) throws IOException {
        sinceSweep.set(0);
        List<Log> logs = new ArrayList<>();
        List<Path> instances = list(root);
        for (Path file : list(ofDeleted(root))) {
            describe(file, 0).ifPresent(logs::add);
        }
        for (Path instance : instances) {
            describe(older(instance.resolve("output.log")), 1).ifPresent(logs::add);
            describe(instance.resolve("output.log"), 2).ifPresent(logs::add);
        }
        long room = totalCap - 2 * sweepInterval();
        fileCap = Math.min(FILE_CAP, room / 2 / Math.max(1, instances.size()));
        long total = logs.stream().mapToLong(Log::bytes).sum();
        // Of the deleted instances the oldest goes first, and of the others the largest.
        logs.sort(comparingInt(Log::rank)
                .thenComparingLong(log -> log.rank() == 0 ? log.changed().toEpochMilli() : -log.bytes()));
        for (Log log : logs) {
            if (total > room
                    || (log.rank() == 0
                            && log.changed().plus(KEPT_AFTER_DELETION).isBefore(now))) {
                Files.deleteIfExists(log.file());
                total -= log.bytes();
            }
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        return Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.of();
    }

    private static Optional<Log> describe(Path file, int rank) {
        File facts = file.toFile();
        return facts.isFile()
                ? Optional.of(new Log(
                        file, rank, Math.max(BLOCK, facts.length()), Instant.ofEpochMilli(facts.lastModified())))
                : Optional.empty();
    }

    /** Moves the log of an instance that is being deleted to where it is kept for a day. */
    static void retire(Path root, RunFiles run) throws IOException {
        Path kept = ofDeleted(root).resolve(run.instance().getFileName() + ".log");
        for (Map.Entry<Path, Path> file :
                Map.of(run.log(), kept, older(run.log()), older(kept)).entrySet()) {
            if (file.getKey().toFile().length() > 0) {
                Files.setPosixFilePermissions(Files.createDirectories(ofDeleted(root)), RunFiles.PRIVATE);
                Files.setLastModifiedTime(file.getKey(), FileTime.from(Instant.now()));
                Files.move(file.getKey(), file.getValue(), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    /** Takes away the older of a log's two files. */
    static byte[] takeOlder(Path log) throws IOException {
        byte[] bytes = Files.exists(older(log)) ? Files.readAllBytes(older(log)) : new byte[0];
        Files.deleteIfExists(older(log));
        return bytes;
    }

    /** The last whole lines that were written since an offset. */
    static String tail(Path log, long since) throws IOException {
        return read(log, since, TAIL_BYTES);
    }

    /** The last whole lines, also from before the last rotation. */
    static String recent(Path log) throws IOException {
        long room = RECENT_BYTES - log.toFile().length();
        return (room > 0 ? read(older(log), 0, (int) room) : "") + read(log, 0, RECENT_BYTES);
    }

    private static String read(Path log, long since, int most) throws IOException {
        try (FileChannel file = FileChannel.open(log, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            long first = since <= file.size() ? since : 0;
            long start = Math.max(first, file.size() - most);
            ByteBuffer bytes = ByteBuffer.allocate(most);
            file.read(bytes, start);
            String text = UTF_8.decode(bytes.flip()).toString();
            return start == first ? text : text.substring(text.indexOf('\n') + 1);
        } catch (NoSuchFileException _) {
            return "";
        }
    }
}
