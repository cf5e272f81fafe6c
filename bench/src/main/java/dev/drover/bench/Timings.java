package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.collect.Table;
import com.google.common.collect.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** The median time of each operation under each setting. Routes are named as in the list of who may call them. */
final class Timings {
    static final int RUNS = 5;
    private static final Path ROUTES = Path.of("server/src/test/resources/access.txt");

    interface Work {
        /** @param run counts from 0 */
        void run(int run) throws Exception;
    }

    private final Table<String, String, Double> millis =
            Tables.newCustomTable(new LinkedHashMap<>(), LinkedHashMap::new);
    private String setting = "";

    /** Names the column of the times that follow. */
    void under(String name) {
        setting = name;
    }

    void time(String name, Work work) throws Exception {
        time(name, RUNS, work);
    }

    void time(String name, int runs, Work work) throws Exception {
        AtomicInteger run = new AtomicInteger();
        add(name, Bench.medianSeconds(runs, () -> work.run(run.getAndIncrement())));
    }

    void add(String name, double seconds) {
        checkState(millis.put(name, setting, 1000 * seconds) == null, "%s is timed twice", name);
    }

    void print() throws IOException {
        printRow("Milliseconds", column -> column);
        millis.rowMap()
                .forEach((name, times) ->
                        printRow(name, column -> times.containsKey(column) ? "%.1f".formatted(times.get(column)) : ""));
        List<String> untimed = Files.readAllLines(ROUTES).stream()
                .map(Splitter.on('|').trimResults()::splitToList)
                .filter(cells -> cells.size() == 3)
                .flatMap(cells ->
                        Splitter.on(", ").splitToStream(cells.get(2)).map(method -> cells.get(1) + " " + method))
                .filter(route -> !millis.containsRow(route))
                .toList();
        checkState(untimed.isEmpty(), "These routes are not timed: %s", untimed);
        System.out.printf(
                "%d operations, among them every route%n", millis.rowKeySet().size());
    }

    private void printRow(String name, UnaryOperator<String> cell) {
        System.out.printf("%-64s", name);
        millis.columnKeySet().forEach(column -> System.out.printf("%17s", cell.apply(column)));
        System.out.println();
    }
}
