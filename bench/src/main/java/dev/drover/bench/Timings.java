package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The median time of each operation under each setting. Routes are named as in the list of who may call them. */
final class Timings {
    static final int RUNS = 5;
    private static final Path ROUTES = Path.of("server/src/test/resources/access.txt");

    interface Work {
        /** @param run counts from 0 */
        void run(int run) throws Exception;
    }

    private final ListMultimap<String, Double> millis =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();

    void time(String name, Work work) throws Exception {
        time(name, RUNS, work);
    }

    void time(String name, int runs, Work work) throws Exception {
        AtomicInteger run = new AtomicInteger();
        add(name, Bench.medianSeconds(runs, () -> work.run(run.getAndIncrement())));
    }

    void add(String name, double seconds) {
        millis.put(name, 1000 * seconds);
    }

    void print() throws IOException {
        System.out.printf("%-64s%s%n", "Milliseconds", "SQLite 100   1,000  PostgreSQL 100   1,000");
        Multimaps.asMap(millis)
                .forEach((name, times) -> System.out.printf(
                        "%-64s%10.1f%8.1f%16.1f%8.1f%n", name, times.get(0), times.get(1), times.get(2), times.get(3)));
        List<String> untimed = Files.readAllLines(ROUTES).stream()
                .map(Splitter.on('|').trimResults()::splitToList)
                .filter(cells -> cells.size() == 3)
                .flatMap(cells ->
                        Splitter.on(", ").splitToStream(cells.get(2)).map(method -> cells.get(1) + " " + method))
                .filter(route -> !millis.containsKey(route))
                .toList();
        checkState(untimed.isEmpty(), "These routes are not timed: %s", untimed);
        System.out.printf(
                "%d operations, among them every route%n", millis.keySet().size());
    }
}
