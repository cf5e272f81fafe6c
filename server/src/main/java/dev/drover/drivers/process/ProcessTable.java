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
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machine's live processes at one moment, from /proc. */
final class ProcessTable {
    /** @param marks which run it says that it belongs to, by its variable and by its limit */
    record Entry(long pid, long parent, long session, long startTicks, long cpuTicks, List<String> marks) {}

    private static final String MARK_VARIABLE = InstanceVariables.RUN;

    private static final int MOST_ROUNDS = 20;
    private static final long KERNEL_THREAD = 0x200000;
    private static final Pattern LOCK_LIMIT = Pattern.compile("Max file locks +(\\d+)");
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
        Set<Long> seen = new HashSet<>();
        // A process that ended between the listing and the reading may have left a child that the listing lacks.
        boolean anyEnded = true;
        for (int round = 0; anyEnded && round < MOST_ROUNDS; round++) {
            anyEnded = false;
            try (DirectoryStream<Path> processes = Files.newDirectoryStream(Proc.ROOT, "[0-9]*")) {
                for (Path process : processes) {
                    long pid = Long.parseLong(process.getFileName().toString());
                    anyEnded |= seen.add(pid) && !add(pid, previous);
                }
            }
        }
    }

    /** Returns false if it has ended, or is about to. */
    private boolean add(long pid, @Nullable ProcessTable previous) throws IOException {
        String stat = Proc.read(pid, "stat");
        // The fields follow the program's name, which may itself hold spaces and brackets. See proc_pid_stat(5).
        List<String> fields = Splitter.on(' ')
                .splitToList(stat.substring(stat.lastIndexOf(')') + 1).strip());
        if (stat.isEmpty() || (fields.getFirst().equals("Z") && fields.get(17).equals("1"))) {
            return false;
        }
        if ((Long.parseLong(fields.get(6)) & KERNEL_THREAD) != 0) {
            return true;
        }
        long startTicks = Long.parseLong(fields.get(19));
        Entry known = previous == null ? null : previous.byPid.get(pid);
        List<String> marks = known != null
                        && known.startTicks() == startTicks
                        && known.marks().size() == 2
                ? known.marks()
                : readMarks(pid);
        // Its own user and system time, and that of the children that it has reaped.
        long cpuTicks =
                fields.subList(11, 15).stream().mapToLong(Long::parseLong).sum();
        Entry entry = new Entry(
                pid, Long.parseLong(fields.get(1)), Long.parseLong(fields.get(3)), startTicks, cpuTicks, marks);
        byPid.put(pid, entry);
        byParent.put(entry.parent(), entry);
        bySession.put(entry.session(), entry);
        marks.forEach(mark -> byMark.put(mark, entry));
        return !marks.isEmpty() || Files.exists(Proc.path(pid, ""));
    }

    private static List<String> readMarks(long pid) throws IOException {
        return Stream.of(MARK.matcher(Proc.read(pid, "environ")), LOCK_LIMIT.matcher(Proc.read(pid, "limits")))
                .filter(Matcher::find)
                .map(found -> found.group(1))
                .toList();
    }

    /** The first process of each session. */
    List<Entry> leaders() {
        return byPid.values().stream()
                .filter(entry -> entry.pid() == entry.session())
                .toList();
    }

    Collection<Entry> all() {
        return byPid.values();
    }

    List<Entry> childrenOf(long pid) {
        return byParent.get(pid);
    }

    long takenAtNanos() {
        return takenAtNanos;
    }

    long cpuTicks(Set<Long> pids) {
        return pids.stream()
                .mapToLong(pid -> requireNonNull(byPid.get(pid)).cpuTicks())
                .sum();
    }

    static boolean isSupervisor(long pid, RunFiles run) throws IOException {
        return Proc.read(pid, "cmdline").contains("\0" + run.mark() + "\0");
    }

    /**
     * A run's processes: those that carry one of its marks, those in its session, and the descendants of both.
     *
     * @param session the supervisor's pid, if it was seen alive too recently for the number to have been reused
     */
    Set<Long> members(RunFiles run, OptionalLong session) {
        Deque<Entry> found = new ArrayDeque<>(byMark.get(run.mark()));
        found.addAll(byMark.get(run.numericMark()));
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
