package dev.drover.trace;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the series of a CSV file. Each has a column of its own, or else its name stands in each of its rows. */
final class CsvTrace {
    private static final Pattern LOAD_HEADING = Pattern.compile("(?i)_?value|load");
    private static final Pattern ID_HEADING = Pattern.compile("(?i)(.*[_. ])?id");

    private final CsvTable table;
    private final TraceFormat format;

    CsvTrace(Path file, TraceFormat format) throws IOException {
        table = CsvTable.in(file);
        this.format = format;
    }

    Recording read() throws IOException {
        List<Integer> numeric = numericColumns();
        List<Integer> chosen = choose(numeric);
        List<Integer> naming = table.otherColumns().stream()
                .filter(i -> format.sum() && !chosen.contains(i) && (!numeric.contains(i) || isId(i)))
                .toList();
        Map<Integer, String> names =
                Maps.toMap(chosen, i -> table.name(i) + (chosen.size() > 1 ? " (column " + (i + 1) + ")" : ""));
        Times times = new Times(format);
        Amounts amounts = new Amounts(format, table.separator == ',');
        Recording recording = new Recording("line");
        table.readUntil(row -> {
            if (row.cells().size() > table.width) {
                throw new BadInput(
                        "line " + row.line() + " has more cells than the heading or the first row. If a value has a '"
                                + table.separator + "' in it, put it in quotes.");
            }
            if (times.needsStudy(table.time(row))) {
                table.readUntil(each -> times.study(table.time(each), each.line()));
            }
            long time = times.parse(table.time(row), row.line());
            String prefix =
                    naming.isEmpty() ? "" : naming.stream().map(row::cell).collect(joining(" ", "", " "));
            for (Map.Entry<Integer, String> column : names.entrySet()) {
                String cell = row.cell(column.getKey());
                if (amounts.needsStudy(cell)) {
                    table.readUntil(each -> chosen.stream().anyMatch(i -> amounts.study(each.cell(i), each.line())));
                }
                recording.series(prefix + column.getValue()).add(row.line(), time, amounts.parse(cell, row.line()));
            }
            return false;
        });
        return recording;
    }

    /** A column's first value tells. That of a series which began later may be far down. */
    private List<Integer> numericColumns() throws IOException {
        Set<Integer> open = new HashSet<>(table.otherColumns());
        Set<Integer> numeric = new TreeSet<>();
        table.otherColumns().stream()
                .filter(i -> table.opening.stream()
                                        .filter(row -> Amounts.isOne(row.cell(i)))
                                        .count()
                                * 2
                        > table.opening.size())
                .forEach(numeric::add);
        open.removeAll(numeric);
        table.readUntil(row -> {
            open.stream().filter(i -> Amounts.isOne(row.cell(i))).forEach(numeric::add);
            open.removeIf(i -> !Amounts.isBlank(row.cell(i)));
            return open.isEmpty();
        });
        return List.copyOf(numeric);
    }

    private List<Integer> choose(List<Integer> numeric) {
        List<Integer> chosen = format.column().isEmpty() ? loads(numeric) : named(Ascii.toLowerCase(format.column()));
        if (chosen.isEmpty() || (chosen.size() > 1 && !format.sum())) {
            throw new BadInput((format.column().isEmpty()
                            ? "it is not clear which column has the load."
                            : "it has " + chosen.size() + " columns named '" + format.column() + "'.")
                    + " Add --column with one of " + Recording.list(Lists.transform(numeric, table::name))
                    + (numeric.size() > 1 ? ", or --sum to add them up." : "."));
        }
        return chosen;
    }

    private List<Integer> loads(List<Integer> numeric) {
        List<Integer> titled = numeric.stream()
                .filter(i -> LOAD_HEADING.matcher(table.name(i)).matches())
                .toList();
        return !titled.isEmpty()
                ? titled
                : numeric.stream().filter(i -> numeric.size() == 1 || !isId(i)).toList();
    }

    /** By its number, a heading or a part of one. */
    private List<Integer> named(String wanted) {
        return Stream.<IntPredicate>of(
                        i -> wanted.equals(Integer.toString(i + 1)),
                        i -> table.headings(i).stream().anyMatch(wanted::equalsIgnoreCase),
                        i -> table.otherColumns().contains(i)
                                && Ascii.toLowerCase(table.name(i)).contains(wanted))
                .map(test ->
                        IntStream.range(0, table.width).filter(test).boxed().toList())
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private boolean isId(int column) {
        return ID_HEADING.matcher(table.name(column)).matches();
    }
}
