package dev.drover.drivers.process;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.drover.resources.InstanceVariables;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The machine's live processes at one moment, from /proc. */
final class ProcessTable {
    record Entry(long pid, long parent, long session, long startTicks, long cpuTicks, String mark) {}

    private static final String MARK_VARIABLE = InstanceVariables.RUN;

    private static final Path PROC = Path.of("/proc");
    private static final Pattern MARK = Pattern.compile("(?:^|\0)" + MARK_VARIABLE + "=([^\0]*)");

    private final long takenAtNanos = System.nanoTime();
    private final Map<Long, Entry> byPid = new HashMap<>();
    private final ListMultimap<Long, Entry> byParent = ArrayListMultimap.create();
    private final ListMultimap<Long, Entry> bySession = ArrayListMultimap.create();
    private final ListMultimap<String, Entry> byMark = ArrayListMultimap.create();

    /** Shares scans, so that stopping a hundred instances does not read /proc a hundred times. */
    static final class Scanner {
        private @Nullable ProcessTable last;

        /** A table that was begun after this call was. */
        ProcessTable scan() throws IOException {
            long asked = System.nanoTime();
            synchronized (this) {
                if (last == null || last.takenAtNanos - asked < 0) {
                    last = new ProcessTable(last);
                }
                return last;
            }
        }
    }

    private ProcessTable(@Nullable ProcessTable previous) throws IOException {
        try (DirectoryStream<Path> processes = Files.newDirectoryStream(PROC, "[0-9]*")) {
            for (Path process : processes) {
                add(Long.parseLong(process.getFileName().toString()), previous);
            }
        }
    }

    private void add(long pid, @Nullable ProcessTable previous) {
        String stat = read(pid, "stat");
        // The fields follow the program's name, which may itself hold spaces and brackets. See proc_pid_stat(5).
        List<String> fields = Splitter.on(' ')
                .splitToList(stat.substring(stat.lastIndexOf(')') + 1).strip());
        if (stat.isEmpty() || (fields.getFirst().equals("Z") && fields.get(17).equals("1"))) {
            return;
        }
        long startTicks = Long.parseLong(fields.get(19));
        Entry known = previous == null ? null : previous.byPid.get(pid);
        String mark = known != null
                        && known.startTicks() == startTicks
                        && !known.mark().isEmpty()
                ? known.mark()
                : readMark(pid);
        // Its own user and system time, and that of the children that it has reaped.
        long cpuTicks =
                fields.subList(11, 15).stream().mapToLong(Long::parseLong).sum();
        Entry entry = new Entry(
                pid, Long.parseLong(fields.get(1)), Long.parseLong(fields.get(3)), startTicks, cpuTicks, mark);
        byPid.put(pid, entry);
        byParent.put(entry.parent(), entry);
        bySession.put(entry.session(), entry);
        byMark.put(mark, entry);
    }

    private static String readMark(long pid) {
        Matcher mark = MARK.matcher(read(pid, "environ"));
        return mark.find() ? mark.group(1) : "";
    }

    /** Empty if the process has gone, or is not ours to read. */
    private static String read(long pid, String file) {
        try {
            return Files.readString(PROC.resolve(pid + "/" + file), java.nio.charset.StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }

    long takenAtNanos() {
        return takenAtNanos;
    }

    long cpuTicks(Set<Long> pids) {
        return pids.stream()
                .mapToLong(pid -> requireNonNull(byPid.get(pid)).cpuTicks())
                .sum();
    }

    static boolean isSupervisor(long pid, RunFiles run) {
        return read(pid, "cmdline").contains("\0" + run.mark() + "\0");
    }

    /**
     * A run's processes: those that carry its mark, those in its session, and the descendants of both.
     *
     * @param session the supervisor's pid, if it was seen alive too recently for the number to have been reused
     */
    Set<Long> members(RunFiles run, OptionalLong session) {
        Deque<Entry> found = new ArrayDeque<>(byMark.get(run.mark()));
        session.ifPresent(id -> found.addAll(bySession.get(id)));
        Set<Long> members = new HashSet<>();
        while (!found.isEmpty()) {
            long pid = found.remove().pid();
            if (members.add(pid)) {
                found.addAll(byParent.get(pid));
            }
        }
        return members;
    }
}
