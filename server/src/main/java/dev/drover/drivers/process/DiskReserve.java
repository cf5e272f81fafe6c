package dev.drover.drivers.process;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Holds some disk space, and gives it up piece by piece, so that instances can be repaired after one has filled the disk. */
public final class DiskReserve {
    /** More than the files of one start take. */
    private static final int PIECE = 128 << 10;

    private static final int WHOLE = 32 * PIECE;

    private final Path root;
    private final File file;

    public DiskReserve(Path root) {
        this.root = root;
        file = root.resolve("reserve").toFile();
    }

    static boolean isFull(Path folder) {
        return folder.toFile().getUsableSpace() < PIECE;
    }

    /** Call it before each start. */
    synchronized void makeRoom() throws IOException {
        releaseIfFull();
        Files.createDirectories(root);
        if (file.length() < WHOLE && root.toFile().getUsableSpace() > 2L * WHOLE) {
            // Random bytes, which a file system cannot compress.
            byte[] filling = new byte[WHOLE];
            ThreadLocalRandom.current().nextBytes(filling);
            Files.write(file.toPath(), filling);
        }
    }

    /** Call it just before a small write that must succeed. */
    public synchronized void releaseIfFull() throws IOException {
        if (file.exists() && isFull(root)) {
            try (RandomAccessFile reserve = new RandomAccessFile(file, "rw")) {
                reserve.setLength(Math.max(0, reserve.length() - PIECE));
            }
        }
    }
}
