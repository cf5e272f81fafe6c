package dev.drover.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.drover.client.DataDir;
import dev.drover.control.access.Secrets;
import dev.drover.control.ports.StoreException;
import dev.drover.drivers.process.DiskReserve;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.function.Supplier;

/** A data directory, held against any other server or agent until it is closed. */
final class ServerFiles implements AutoCloseable {
    /** Others may pass through, so that an instance that runs as another user reaches its own folder. */
    private static final String PASSABLE = "rwx--x--x";

    private static final String PRIVATE = "rwx------";

    final DataDir dir;
    private final FileChannel lock;

    ServerFiles(DataDir dir) throws IOException {
        this.dir = dir;
        if (Files.isRegularFile(dir.root())) {
            throw new CommandFailure(dir.root() + " is a file. Give --data-dir a directory.");
        }
        if (!Files.isDirectory(dir.root()) || MoreFiles.listFiles(dir.root()).isEmpty()) {
            PrivateFiles.folder(dir.root(), PASSABLE);
        }
        lock = FileChannel.open(dir.root().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new CommandFailure("A server or an agent is already running in " + dir.root()
                    + ". End it with `drover stop`, or give another --data-dir.");
        }
    }

    /** A process that has ended holds its lock until its last thread has. */
    static void awaitRelease(DataDir dir) throws IOException {
        try (FileChannel file = FileChannel.open(dir.root().resolve("lock"), StandardOpenOption.WRITE)) {
            for (int tries = 0; tries < 500 && file.tryLock() == null; tries++) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
            }
        }
    }

    String token() throws IOException {
        return writtenOnce(dir.tokenFile(), Secrets::fresh);
    }

    /** Writes a new token in place of one that has been revoked, as when its server was forgotten. */
    void replaceToken() throws IOException {
        PrivateFiles.write(dir.tokenFile(), Secrets.fresh() + "\n");
    }

    /** Two data directories on one machine have different processes, so the machine's name is not enough. */
    String host() throws IOException {
        String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        return writtenOnce(
                dir.root().resolve("host"),
                () -> machine + "-" + Secrets.fresh().substring(0, 6));
    }

    private static String writtenOnce(Path file, Supplier<String> fresh) throws IOException {
        if (!Files.exists(file)) {
            PrivateFiles.write(file, fresh.get() + "\n");
        }
        String text = Files.readString(file).strip();
        if (text.isEmpty()) {
            throw new CommandFailure(file + " is empty. Delete it, and a new one will be written.");
        }
        return text;
    }

    /** A second store over the same instances would start them all again. */
    Path sqliteFile() throws IOException {
        if (dir.usesPostgres()) {
            throw new CommandFailure(
                    "The store of " + dir.root() + " is in PostgreSQL. Add --database, or give another --data-dir.");
        }
        PrivateFiles.folder(requireNonNull(dir.sqliteFile().getParent()), PRIVATE);
        return dir.sqliteFile();
    }

    boolean hasUsedAnotherStore(String id) throws IOException {
        return Files.exists(dir.storeIdFile())
                && !Files.readString(dir.storeIdFile()).strip().equals(id);
    }

    /** @param id that of the store which was found, or empty if it is new */
    void requireSameStore(String id) throws IOException {
        if (hasUsedAnotherStore(id)) {
            throw new StoreException(
                    "The store that " + dir.root() + " has used "
                            + (id.isEmpty() ? "is gone, or has been emptied" : "has been replaced by another")
                            + ". No instance was touched. Put it back, or restore a backup. To go on with the store as it is now, delete "
                            + dir.storeIdFile() + ".",
                    null);
        }
    }

    /** A standby may come before the first leader has given the store its id. */
    void rememberStore(String id) throws IOException {
        if (!id.isEmpty() && !Files.exists(dir.storeIdFile())) {
            PrivateFiles.write(dir.storeIdFile(), id + "\n");
        }
    }

    void refuseUncopiedSqlite() {
        if (Files.exists(dir.sqliteFile()) && !dir.usesPostgres()) {
            throw new CommandFailure(dir.root()
                    + " has a store in SQLite. Move it with `drover database copy`, or give another --data-dir.");
        }
    }

    void markAsUsingPostgres() throws IOException {
        PrivateFiles.write(dir.postgresMark(), "");
    }

    /** Tells clients where to find this process, also if an instance has filled the disk. */
    void writeNotice(String notice) throws IOException {
        new DiskReserve(dir.instances()).releaseIfFull();
        PrivateFiles.write(dir.noticeFile(), notice);
    }

    Path secrets() {
        return dir.root().resolve("secrets");
    }

    void prepareForInstances() throws IOException {
        PrivateFiles.folder(dir.instances(), PASSABLE);
        PrivateFiles.folder(secrets(), PRIVATE);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
