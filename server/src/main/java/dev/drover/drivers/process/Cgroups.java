package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Where this process can make cgroups: only below its own, so that instances stay within the limits that it runs under. */
final class Cgroups {
    /** A cgroup that passes controllers on can hold no process, so the server lives in this leaf beside its runs. */
    private static final String LEAF = "drover-server";

    private static final Pattern MOUNT = Pattern.compile("(?m)^(?:\\S+ ){3}(\\S+) (\\S+) .* - cgroup2 ");
    private static final Pattern MEMBERSHIP = Pattern.compile("(?m)^0::(.*)$");

    private final @Nullable Cgroup parent;
    private final Set<String> controllers;

    private Cgroups(@Nullable Cgroup parent, Set<String> controllers) {
        this.parent = parent;
        this.controllers = controllers;
    }

    static Cgroups none() {
        return new Cgroups(null, Set.of());
    }

    static Cgroups own() throws IOException {
        Matcher mount = MOUNT.matcher(Files.readString(Path.of("/proc/self/mountinfo"), ISO_8859_1));
        Matcher membership = MEMBERSHIP.matcher(Files.readString(Path.of("/proc/self/cgroup")));
        if (!mount.find() || !membership.find() || !Path.of(membership.group(1)).startsWith(mount.group(1))) {
            return none();
        }
        Path own = Path.of(mount.group(2)).resolve(Path.of(mount.group(1)).relativize(Path.of(membership.group(1))));
        Cgroup parent = new Cgroup(own.endsWith(LEAF) ? requireNonNull(own.getParent()) : own);
        if (!Files.isWritable(parent.folder())
                || !Files.isWritable(parent.folder().resolve("cgroup.procs"))) {
            return none();
        }
        try {
            enableControllers(parent);
        } catch (IOException e) {
            LoggerFactory.getLogger(Cgroups.class)
                    .info("No controller can be enabled in {}: {}", parent.folder(), e.toString());
        }
        return new Cgroups(parent, words(parent.read("cgroup.subtree_control")));
    }

    private static Set<String> words(String text) {
        return Set.copyOf(Splitter.on(' ').trimResults().splitToList(text));
    }

    private static void enableControllers(Cgroup parent) throws IOException {
        Set<String> wanted = Sets.intersection(Set.of("cpu", "memory"), words(parent.read("cgroup.controllers")));
        // The root alone lacks this file, and alone may hold processes beside its controllers.
        boolean isRoot = !parent.has("cgroup.type");
        if (wanted.isEmpty() || !(isRoot || isOursToManage(parent))) {
            return;
        }
        if (!isRoot) {
            Cgroup leaf = new Cgroup(Files.createDirectories(parent.folder().resolve(LEAF)));
            for (String pid : parent.read("cgroup.procs").lines().toList()) {
                leaf.set("cgroup.procs", pid);
            }
        }
        parent.set(
                "cgroup.subtree_control",
                wanted.stream().map(name -> "+" + name).collect(joining(" ")));
    }

    /** systemd could not restart a unit in which we had enabled controllers behind its back. */
    private static boolean isOursToManage(Cgroup parent) throws IOException {
        if (Files.isDirectory(Path.of("/run/systemd/system"))) {
            return Files.getFileAttributeView(parent.folder(), UserDefinedFileAttributeView.class)
                    .list()
                    .contains("delegate");
        }
        String self = Long.toString(ProcessHandle.current().pid());
        return parent.read("cgroup.procs").lines().allMatch(self::equals);
    }

    boolean exist() {
        return parent != null;
    }

    boolean canLimitCpu() {
        return controllers.contains("cpu");
    }

    boolean canLimitMemory() {
        return controllers.contains("memory");
    }

    private static Path folderOf(Cgroup parent, RunFiles run) {
        return parent.folder().resolve("drover." + run.mark());
    }

    /** For a run that has lost the file which names its cgroup. */
    Optional<Cgroup> find(RunFiles run) {
        return Optional.ofNullable(parent)
                .map(own -> folderOf(own, run))
                .filter(Files::isDirectory)
                .map(Cgroup::new);
    }

    /** Makes the run's cgroup, if there can be one. Its path is noted first, so that none is ever left behind. */
    Optional<Cgroup> create(RunFiles run) throws IOException {
        if (parent == null) {
            return Optional.empty();
        }
        Path folder = folderOf(parent, run);
        run.write("cgroup", folder.toString());
        return Optional.of(new Cgroup(Files.createDirectories(folder)));
    }
}
