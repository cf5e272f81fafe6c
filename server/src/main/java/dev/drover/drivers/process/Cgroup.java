package dev.drover.drivers.process;

import dev.drover.v1.InstanceResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One run's cgroup, in version 2 of the kernel's interface. One that no longer exists is empty. */
record Cgroup(Path folder) {
    private static final long CPU_PERIOD_MICROS = 100_000;

    /** Its processes, and those of any cgroups that they have made below it. */
    Set<Long> members() throws IOException {
        Set<Long> members = new HashSet<>();
        for (Cgroup each : withDescendants()) {
            // A process in another pid namespace shows as 0.
            each.read("cgroup.procs")
                    .lines()
                    .map(Long::valueOf)
                    .filter(pid -> pid != 0)
                    .forEach(members::add);
        }
        return members;
    }

    private List<Cgroup> withDescendants() throws IOException {
        try (Stream<Path> folders = Files.find(folder, Integer.MAX_VALUE, (_, file) -> file.isDirectory())) {
            return folders.map(Cgroup::new).toList();
        } catch (NoSuchFileException _) {
            return List.of();
        }
    }

    /** Stays true for a moment after the last process has left {@link #members}. */
    boolean isPopulated() throws IOException {
        return number("cgroup.events", "populated") == 1;
    }

    /** Of every process that has ever been in it. */
    long cpuNanos() throws IOException {
        return number("cpu.stat", "usage_usec") * 1000;
    }

    boolean ranOutOfMemory() throws IOException {
        return number("memory.events", "oom_kill") > 0;
    }

    boolean canLimitMemory() {
        return has("memory.max");
    }

    /** Sets those limits whose controllers it has. */
    void limit(InstanceResources resources) throws IOException {
        if (resources.hasMemoryMb()) {
            set("memory.max", Long.toString((long) resources.getMemoryMb() << 20));
            set("memory.swap.max", "0");
            // Otherwise the kernel kills one process, and the rest go on without it.
            set("memory.oom.group", "1");
        }
        if (resources.hasCpuCores()) {
            set("cpu.max", Math.round(resources.getCpuCores() * CPU_PERIOD_MICROS) + " " + CPU_PERIOD_MICROS);
        }
    }

    void setFrozen(boolean frozen) throws IOException {
        set("cgroup.freeze", frozen ? "1" : "0");
    }

    /** Reaches even a process that forks without pause. Linux has it from 5.14 on. */
    void kill() throws IOException {
        set("cgroup.kill", "1");
    }

    void remove() throws IOException {
        for (Cgroup each : withDescendants().reversed()) {
            Files.deleteIfExists(each.folder);
        }
    }

    boolean has(String file) {
        return Files.exists(folder.resolve(file));
    }

    /** Does nothing if the kernel, or the cgroup, lacks the file. */
    void set(String file, String value) throws IOException {
        if (has(file)) {
            Files.writeString(folder.resolve(file), value, StandardOpenOption.WRITE);
        }
    }

    String read(String file) throws IOException {
        try {
            return Files.readString(folder.resolve(file));
        } catch (NoSuchFileException _) {
            return "";
        }
    }

    private long number(String file, String key) throws IOException {
        return read(file)
                .lines()
                .filter(line -> line.startsWith(key + " "))
                .mapToLong(line -> Long.parseLong(line.substring(key.length() + 1)))
                .sum();
    }
}
