package dev.drover.trace;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import dev.drover.resources.BadInput;
import dev.drover.trace.CsvRows.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the table in a CSV file: its separator, its headings, where its rows begin, and which columns hold the time. */
final class CsvTable {
    private static final int OPENING_ROWS = 200;
    private static final Pattern CLOCK = Pattern.compile("(?i)\\d{1,2}:\\d\\d(:\\d\\d)?( ?[AP]M)?");

    /** Metrics Explorer and CloudWatch's console write a row for each label of their series. These rows name every series. */
    private static final Pattern SERIES_ROW = Pattern.compile("(?i)TimeSeries ID|Full label");

    final int width;
    final char separator;

    /** The first rows below the headings. */
    final List<Row> opening;

    private final CsvRows rows;
    private final List<Row> headings;
    private final int timeColumn;
    private final int clockColumn;

    private CsvTable(CsvRows rows, List<Row> above, List<Row> opening, int timeColumn) {
        this.rows = rows;
        this.opening = opening;
        this.timeColumn = timeColumn;
        separator = rows.separator();
        if (above.stream().anyMatch(row -> SERIES_ROW.matcher(row.cell(0)).matches())) {
            headings = above;
        } else {
            headings = above.isEmpty() || above.getLast().cells().size() < 2 ? List.of() : List.of(above.getLast());
        }
        Row sample = Iterables.find(opening, CsvTable::isData);
        width = headings.stream()
                .mapToInt(row -> row.cells().size())
                .max()
                .orElse(sample.cells().size());
        clockColumn =
                Iterables.indexOf(sample.cells(), cell -> CLOCK.matcher(cell).matches());
    }

    static CsvTable in(Path file) throws IOException {
        for (char separator : ";\t|,".toCharArray()) {
            CsvRows all = new CsvRows(file, separator);
            List<Row> rows = new ArrayList<>();
            all.readUntil(row -> rows.add(row) && rows.size() == OPENING_ROWS);
            // The last one tells, since ids among the headings can look like times.
            Optional<Row> data =
                    rows.reversed().stream().filter(CsvTable::isData).findFirst();
            if (data.isPresent()) {
                int time = timeColumn(data.get());
                int first = Iterables.indexOf(rows, row -> isData(row) && Times.isOne(row.cell(time)));
                // A first row with no value is still no heading.
                while (first > 0
                        && Times.isOne(rows.get(first - 1).cell(time))
                        && (rows.get(first - 1).cells().size() > 1
                                || (first > 1 && rows.get(first - 2).cells().size() > 1))) {
                    first--;
                }
                return new CsvTable(all, rows.subList(0, first), rows.subList(first, rows.size()), time);
            }
        }
        throw new BadInput(
                "its first " + OPENING_ROWS
                        + " rows have no time with a number beside it. Write rows such as 2027-03-15 07:00,120, and save the file as CSV in UTF-8. A spreadsheet's day numbers, such as 46461.29, must first be formatted as dates.");
    }

    /** A written date is surer than a number that could be seconds since 1970. */
    private static int timeColumn(Row row) {
        int written = Iterables.indexOf(row.cells(), cell -> Times.isOne(cell) && !Amounts.isOne(cell));
        return written >= 0 ? written : Iterables.indexOf(row.cells(), Times::isOne);
    }

    private static boolean isData(Row row) {
        return row.cells().stream().anyMatch(Times::isOne)
                && row.cells().stream().anyMatch(Amounts::isOne)
                && row.cells().stream()
                                .filter(cell -> Times.isOne(cell) || Amounts.isOne(cell))
                                .count()
                        >= 2;
    }

    String time(Row row) {
        return clockColumn < 0 ? row.cell(timeColumn) : row.cell(timeColumn) + " " + row.cell(clockColumn);
    }

    /** Without those of the time, and those that a heading leaves unnamed, such as a row number's. */
    List<Integer> otherColumns() {
        return IntStream.range(0, width)
                .filter(i -> i != timeColumn && i != clockColumn && !name(i).isEmpty())
                .boxed()
                .toList();
    }

    /** Its headings, or else its number. */
    String name(int column) {
        return headings.isEmpty() ? Integer.toString(column + 1) : String.join(" ", headings(column));
    }

    List<String> headings(int column) {
        return headings.stream()
                .map(row -> row.cell(column))
                .filter(cell -> !cell.isEmpty())
                .distinct()
                .toList();
    }

    /** Files that were joined repeat their headings. */
    void readUntil(CsvRows.Reader reader) throws IOException {
        Set<List<String>> repeated = headings.stream().map(Row::cells).collect(toSet());
        long firstLine = opening.getFirst().line();
        rows.readUntil(row -> row.line() >= firstLine && !repeated.contains(row.cells()) && reader.isDoneWith(row));
    }
}
