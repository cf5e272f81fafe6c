package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.primitives.Longs;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What one run keeps on disk, which is all that a later server needs to adopt it.
 *
 * <pre>
 * NAME.ID/output.log          the output of every run of the instance; the older part is in output.log.1
 * NAME.ID/data/               the instance's own
 * NAME.ID/metadata.json       rewritten when the metadata changes
 * NAME.ID/run-N/identity     the group's path and the instance's, for a store that has forgotten them
 * NAME.ID/run-N/cgroup        the path of its cgroup, if it has one
 * NAME.ID/run-N/log-start     where its output begins in the log
 * NAME.ID/run-N/unfinished-line    what one log keeper leaves for the next
 * NAME.ID/run-N/port          written before the start
 * NAME.ID/run-N/supervisor    the supervisor's pid; whoever creates this file owns the run
 * NAME.ID/run-N/started       the command's pid
 * NAME.ID/run-N/terminated    exists once the command was sent SIGTERM
 * NAME.ID/run-N/swept         the same for its descendants
 * NAME.ID/run-N/kill-at       when the grace ends, in nanoseconds of the machine's monotonic clock
 * NAME.ID/run-N/exit          the command's exit status
 * NAME.ID/run-N/suspended     exists while its processes may be frozen
 * kept/PROJECT.LOCATION.GROUP.NAME/    the data of a deleted stateful instance
 * kept/PROJECT.LOCATION.GROUP.NAME.TIME/    older data of that name, which no instance takes over
 * logs/NAME.ID.log            the output of a deleted instance
 * reserve                     disk space for starts on a full disk
 * </pre>
 */
record RunFiles(Path run) {
    static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    private static final String RUN_PREFIX = "run-";
    private static final String KEPT = "kept";
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX").withZone(ZoneOffset.UTC);

    static RunFiles of(Path root, Driver.Run run) {
        return new RunFiles(
                root.resolve(Paths.name(run.path()) + "." + run.id()).resolve(RUN_PREFIX + run.incarnation()));
    }

    /** Every run that has left files under a root. */
    static List<RunFiles> all(Path root) throws IOException {
        List<RunFiles> runs = new ArrayList<>();
        for (Path instance : Files.isDirectory(root) ? MoreFiles.listFiles(root) : List.<Path>of()) {
            runs.addAll(ofInstance(instance));
        }
        return runs;
    }

    static List<RunFiles> ofInstance(Path instance) throws IOException {
        if (!Files.isDirectory(instance)) {
            return List.of();
        }
        return MoreFiles.listFiles(instance).stream()
                .filter(file -> file.getFileName().toString().matches(RUN_PREFIX + "\\d+"))
                .map(RunFiles::new)
                .toList();
    }

    static Path kept(Path root, Driver.Run run) {
        return root.resolve(KEPT).resolve(Paths.keptData(run.group(), Paths.name(run.path())));
    }

    /** The names of the folders that a later instance would take over. */
    static Set<String> keptNames(Path root) throws IOException {
        return Files.isDirectory(root.resolve(KEPT))
                ? MoreFiles.listFiles(root.resolve(KEPT)).stream()
                        .map(folder -> folder.getFileName().toString())
                        .filter(name -> name.matches("[^.]+(\\.[^.]+){3}"))
                        .collect(toSet())
                : Set.of();
    }

    /** A copy that is already kept is older than the data of a run that has only just ended. */
    void keepData(Path kept) throws IOException {
        if (Files.exists(data())) {
            setAside(kept, kept);
            Files.createDirectories(kept.getParent());
            move(data(), kept);
        }
    }

    /** Moves a folder, if it exists, beside the kept one of its name. */
    static void setAside(Path data, Path kept) throws IOException {
        if (Files.exists(data)) {
            Files.createDirectories(kept.getParent());
            move(data, kept.resolveSibling(kept.getFileName() + "." + STAMP.format(Instant.now())));
        }
    }

    /** To move a folder, a user other than root must be allowed to write to it. */
    private static void move(Path data, Path target) throws IOException {
        Files.move(Files.setPosixFilePermissions(data, PRIVATE), target);
    }

    /** With rm, which copes with any depth and leaves mounts alone. Only a user other than root can need the chmod. */
    void deleteData() throws IOException, InterruptedException {
        if (Files.exists(data(), LinkOption.NOFOLLOW_LINKS)) {
            Utilities.shell(
                    "rmdir \"$1\" 2>/dev/null || { [ \"$2\" = 0 ] || chmod -R u+rwx \"$1\"; rm -rf --one-file-system \"$1\"; }",
                    data(),
                    Proc.OWN_UID);
        }
    }

    /** Deletes a folder that only the server has written to. */
    static void delete(Path tree) throws IOException {
        if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
            MoreFiles.deleteRecursively(tree);
        }
    }

    /** Others may pass through to the data directory, which belongs to the instance's user alone. */
    void createFolders() throws IOException {
        Files.setPosixFilePermissions(Files.createDirectories(run), PRIVATE);
        for (Path folder : List.of(instance(), requireNonNull(instance().getParent()))) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        }
    }

    Optional<Cgroup> cgroup() throws IOException {
        return text("cgroup").map(path -> new Cgroup(Path.of(path)));
    }

    boolean isFirst() {
        return run.endsWith(RUN_PREFIX + 1);
    }

    Path instance() {
        return requireNonNull(run.getParent());
    }

    Path log() {
        return instance().resolve("output.log");
    }

    Path data() {
        return instance().resolve("data");
    }

    Path metadata() {
        return instance().resolve("metadata.json");
    }

    /** Unique to this run, and carried by its processes, so that a reused pid cannot pass for one of them. */
    String mark() {
        return instance().getFileName() + "." + run.getFileName();
    }

    /**
     * The mark as a limit on file locks, which Linux passes on to every descendant and otherwise ignores. It survives where
     * the variable does not, as when a daemon sets its process title.
     */
    String numericMark() {
        return Long.toString(
                Hashing.farmHashFingerprint64().hashString(mark(), UTF_8).asLong() >>> 1);
    }

    static String describe(Driver.Run identity) {
        return String.join(
                "\n",
                identity.group(),
                identity.path(),
                Long.toString(identity.id()),
                Integer.toString(identity.incarnation()));
    }

    Optional<Driver.Run> identity() throws IOException {
        return text("identity").flatMap(RunFiles::parse);
    }

    static Optional<Driver.Run> parse(String identity) {
        return Optional.of(identity.lines().toList())
                .filter(lines -> lines.size() == 4)
                .map(lines -> new Driver.Run(
                        lines.get(0), lines.get(1), Long.parseLong(lines.get(2)), Integer.parseInt(lines.get(3))));
    }

    /** An error while looking is not taken for absence. */
    boolean has(String name) {
        return !Files.notExists(run.resolve(name));
    }

    /** Empty until the file has been written. */
    Optional<String> text(String name) throws IOException {
        try {
            String text = Files.readString(run.resolve(name));
            return text.endsWith("\n") ? Optional.of(text.strip()) : Optional.empty();
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    /** Also empty if a power cut has left rubbish in the file. */
    OptionalLong number(String name) throws IOException {
        return text(name).map(Longs::tryParse).map(OptionalLong::of).orElse(OptionalLong.empty());
    }

    void write(String name, String text) throws IOException {
        Files.writeString(run.resolve(name), text + "\n");
    }

    void write(String name, long number) throws IOException {
        write(name, Long.toString(number));
    }

    /** The supervisor's pid, if it is alive. */
    OptionalLong liveSupervisor() throws IOException {
        long pid = number("supervisor").orElse(0);
        return ProcessTable.isSupervisor(pid, this) ? OptionalLong.of(pid) : OptionalLong.empty();
    }

    /**
     * The supervisor's pid, or 0 if the run has none and never will: one that is still on its way finds the run taken.
     */
    long settleSupervisor() throws IOException, InterruptedException {
        try {
            Files.writeString(run.resolve("supervisor"), "0\n", StandardOpenOption.CREATE_NEW);
        } catch (NoSuchFileException _) {
            return 0;
        } catch (FileAlreadyExistsException _) {
            // Its owner writes the pid just after creating the file, unless it is killed in between.
            for (int tries = 0; tries < 500 && number("supervisor").isEmpty(); tries++) {
                Thread.sleep(2);
            }
        } catch (IOException e) {
            // A full disk must not keep a run from being stopped. No supervisor can take the run either, then.
            if (!Files.isDirectory(run) || !DiskReserve.isFull(run)) {
                throw e;
            }
        }
        return number("supervisor").orElse(0);
    }
}
