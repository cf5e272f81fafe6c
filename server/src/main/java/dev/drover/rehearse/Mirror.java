package dev.drover.rehearse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Copies of the user's files, each at its own absolute path below a root, so that {@code ../} leads where it did. Links
 * are followed, so nothing in the copy leads back to an original.
 */
final class Mirror {
    private static final Pattern LEFT_OUT =
            Pattern.compile("\\.git|\\.terraform|\\.terragrunt-cache|terraform\\.tfstate\\.d|.*\\.tfstate(\\..*)?");
    private static final Pattern UPWARD_PATH =
            Pattern.compile("\"(?:\\$\\{path\\.(?:module|root)}/|\\./)?(\\.\\./[^\"$\\\\\\n\\x00]*)\"");

    private final Path home;
    private final Path manifest;
    private final Set<Path> originals = new LinkedHashSet<>();
    private final Set<Path> visited = new HashSet<>();

    Mirror(Path home) {
        this.home = home;
        manifest = home.resolve("copied");
    }

    Path of(Path original) {
        return home.resolve("tree" + original);
    }

    Path original(Path copy) {
        return Path.of("/").resolve(home.resolve("tree").relativize(copy));
    }

    /** Replaces the last copy. What commands have made in it since, such as the rehearsal's state, stays. */
    void refresh(Path folder) throws IOException {
        if (Files.exists(manifest)) {
            for (String line : Splitter.on('\0').omitEmptyStrings().split(Files.readString(manifest))) {
                Files.deleteIfExists(of(Path.of(line)));
            }
        }
        try {
            add(folder);
        } finally {
            Files.writeString(manifest, originals.stream().map(Path::toString).collect(joining("\0")));
        }
    }

    /** The copy's folders that hold configuration. */
    Set<Path> configFolders() {
        return originals.stream()
                .map(this::of)
                .filter(ConfigFile::isOne)
                .map(file -> requireNonNull(file.getParent()))
                .collect(toSet());
    }

    /** With the modules and files that it names outside itself. */
    private void add(Path original) throws IOException {
        if (!visited.add(original) || !Files.exists(original)) {
            return;
        }
        List<Path> files = copy(original, of(original));
        originals.addAll(files);
        for (Path file : Iterables.filter(files, ConfigFile::isOne)) {
            for (var path : UPWARD_PATH
                    .matcher(new String(Files.readAllBytes(file), UTF_8))
                    .results()
                    .toList()) {
                Path named = file.resolveSibling(path.group(1)).normalize();
                // A folder above is copied only if it is a module, since it may hold anything.
                boolean wanted = !file.startsWith(named)
                        || MoreFiles.listFiles(named).stream().anyMatch(ConfigFile::isOne);
                if (wanted && visited.stream().noneMatch(named::startsWith)) {
                    add(named);
                }
            }
        }
    }

    /** Returns the files that it copied. A state is copied only by its own name, as for {@code terraform_remote_state}. */
    @CanIgnoreReturnValue
    List<Path> copy(Path from, Path to) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(
                from, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
                            throws IOException {
                        if (!folder.equals(from) && (isLeftOut(folder) || folder.equals(home.getParent()))) {
                            return FileVisitResult.SKIP_SUBTREE;
                        }
                        Files.createDirectories(to.resolve(from.relativize(folder)));
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                        if (attributes.isRegularFile()
                                && (file.equals(from) || !isLeftOut(file))
                                && !isSavedPlan(file)) {
                            Path copy = to.resolve(from.relativize(file));
                            Files.createDirectories(copy.getParent());
                            Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
                            files.add(file);
                        }
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                        return failure instanceof java.nio.file.FileSystemLoopException
                                ? FileVisitResult.CONTINUE
                                : super.visitFileFailed(file, failure);
                    }
                });
        return files;
    }

    private static boolean isLeftOut(Path path) {
        return LEFT_OUT.matcher(path.getFileName().toString()).matches();
    }

    /** A saved plan carries its own backend and provider settings. */
    static boolean isSavedPlan(Path file) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            return zip.getEntry("tfplan") != null;
        } catch (ZipException _) {
            return false;
        }
    }
}
