package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps instances' output within its caps. Instances append to their files directly, so they need no server. */
final class Logs {
    private static final long FILE_CAP = 8L << 20;
    private static final long TOTAL_CAP = 1L << 30;
    private static final int TAIL_BYTES = 4096;
    private static final int RECENT_BYTES = 64 << 10;

    private final Set<Path> files = ConcurrentHashMap.newKeySet();

    void add(Path log) {
        files.add(log);
    }

    void remove(Path log) {
        files.remove(log);
    }

    /** Moves the newest part of each full file to {@code FILE.1}. Output that arrives during the copy is lost. */
    void trim() throws IOException {
        long half = Math.min(FILE_CAP, TOTAL_CAP / Math.max(1, files.size())) / 2;
        for (Path log : List.copyOf(files)) {
            if (log.toFile().length() > half) {
                try (FileChannel full = FileChannel.open(log, StandardOpenOption.READ, StandardOpenOption.WRITE);
                        FileChannel older = Spawner.openPrivate(
                                log.resolveSibling(log.getFileName() + ".1"), StandardOpenOption.TRUNCATE_EXISTING)) {
                    try {
                        full.transferTo(Math.max(0, full.size() - half), half, older);
                    } finally {
                        // Most of all when the disk is too full for the copy.
                        full.truncate(0);
                    }
                } catch (NoSuchFileException _) {
                    files.remove(log);
                }
            }
        }
    }

    /** The end of what was written since an offset. */
    static String tail(Path log, long since) throws IOException {
        return read(log, since, TAIL_BYTES);
    }

    /** The last lines, also from before the last trim. */
    static String recent(Path log) throws IOException {
        String newer = Files.exists(log) ? read(log, 0, RECENT_BYTES) : "";
        Path older = log.resolveSibling(log.getFileName() + ".1");
        int room = RECENT_BYTES - newer.getBytes(UTF_8).length;
        String text = (room > 0 && Files.exists(older) ? read(older, 0, room) : "") + newer;
        // A line that was cut could hold part of a secret, which would not be recognised.
        return room <= 0 || Files.exists(older) ? text.substring(text.indexOf('\n') + 1) : text;
    }

    /** Never through a link, which an instance could point at a file that only the server can read. */
    private static String read(Path log, long since, int most) throws IOException {
        try (FileChannel file = FileChannel.open(log, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            ByteBuffer bytes = ByteBuffer.allocate(most);
            file.read(bytes, Math.max(since <= file.size() ? since : 0, file.size() - most));
            return UTF_8.decode(bytes.flip()).toString();
        }
    }
}
