package dev.drover.drivers.process;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.io.MoreFiles;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
 * NAME.ID/output.log          appended to by every run of the instance
 * NAME.ID/data/               the instance's own
 * NAME.ID/metadata.json       rewritten when the metadata changes
 * NAME.ID/run-N/identity     the group's path and the instance's, for a store that has forgotten them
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
 * </pre>
 */
record RunFiles(Path run) {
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
            Files.move(data(), kept);
        }
    }

    /** Moves a folder, if it exists, beside the kept one of its name. */
    static void setAside(Path data, Path kept) throws IOException {
        if (Files.exists(data)) {
            Files.createDirectories(kept.getParent());
            Files.move(data, kept.resolveSibling(kept.getFileName() + "." + STAMP.format(Instant.now())));
        }
    }

    static void delete(Path tree) throws IOException {
        if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
            MoreFiles.deleteRecursively(tree);
        }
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

    void identify(Driver.Run identity) throws IOException {
        Files.write(
                run.resolve("identity"),
                List.of(
                        identity.group(),
                        identity.path(),
                        Long.toString(identity.id()),
                        Integer.toString(identity.incarnation())));
    }

    Optional<Driver.Run> identity() throws IOException {
        try {
            List<String> lines = Files.readAllLines(run.resolve("identity"));
            return Optional.of(new Driver.Run(
                    lines.get(0), lines.get(1), Long.parseLong(lines.get(2)), Integer.parseInt(lines.get(3))));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    boolean has(String name) {
        return Files.exists(run.resolve(name));
    }

    /** Empty until the file has been written. */
    OptionalLong number(String name) throws IOException {
        try {
            String text = Files.readString(run.resolve(name));
            return text.endsWith("\n") ? OptionalLong.of(Long.parseLong(text.strip())) : OptionalLong.empty();
        } catch (NoSuchFileException _) {
            return OptionalLong.empty();
        }
    }

    void write(String name, long number) throws IOException {
        Files.writeString(run.resolve(name), number + "\n");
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
        }
        return number("supervisor").orElse(0);
    }
}
