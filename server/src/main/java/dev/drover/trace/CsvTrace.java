package dev.drover.trace;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Finds the table in a CSV file: its separator, where its rows begin, and its two columns. */
final class CsvTrace {
    private record Row(long line, List<String> cells) {
        String cell(int index) {
            return index < cells.size() ? cells.get(index) : "";
        }
    }

    private interface Reader {
        /** Takes a row, and returns whether it needs no more. */
        boolean isDoneWith(Row row) throws IOException;
    }

    private static final int OPENING_ROWS = 200;
    private static final Pattern CLOCK = Pattern.compile("(?i)\\d{1,2}:\\d\\d(:\\d\\d)?( ?[AP]M)?");
    private static final Pattern LOAD_HEADING = Pattern.compile("(?i)value|load");
    private static final com.google.common.base.CharMatcher SPACE = com.google.common.base.CharMatcher.whitespace();

    private final Path file;
    private final TraceFormat format;
    private char separator;
    private List<String> headings = List.of();
    private long firstLine;
    private int timeColumn;
    private int clockColumn = -1;
    private int valueColumn;
    private int width;

    CsvTrace(Path file, TraceFormat format) {
        this.file = file;
        this.format = format;
    }

    Trace read() throws IOException {
        findTable();
        Times times = new Times(format);
        Amounts amounts = new Amounts(format, separator == ',');

        Trace.Builder trace = new Trace.Builder("line");
        readDataUntil(row -> {
            if (row.cells().size() > width) {
                throw new BadInput(
                        "line " + row.line() + " has more cells than the heading or the first row. If a value has a '"
                                + separator + "' in it, put it in quotes.");
            }
            if (times.needsStudy(time(row))) {
                readDataUntil(each -> times.study(time(each), each.line()));
            }
            if (amounts.needsStudy(row.cell(valueColumn))) {
                readDataUntil(each -> amounts.study(each.cell(valueColumn), each.line()));
            }
            trace.add(row.line(), times.parse(time(row), row.line()), amounts.parse(row.cell(valueColumn), row.line()));
            return false;
        });
        return trace.build();
    }

    private String time(Row row) {
        return clockColumn < 0 ? row.cell(timeColumn) : row.cell(timeColumn) + " " + row.cell(clockColumn);
    }

    private void findTable() throws IOException {
        for (char candidate : ";\t|,".toCharArray()) {
            separator = candidate;
            List<Row> rows = new ArrayList<>();
            readUntil(row -> rows.add(row) && rows.size() == OPENING_ROWS);
            int first = Iterables.indexOf(rows, CsvTrace::isData);
            if (first >= 0) {
                // A first row with no value is still no heading.
                while (first > 0 && isLike(rows.get(first - 1), rows.get(first))) {
                    first--;
                }
                findColumns(rows.subList(0, first), rows.subList(first, rows.size()));
                return;
            }
        }
        throw new BadInput(
                "its first " + OPENING_ROWS
                        + " rows have no time with a number beside it. Write rows such as 2027-03-15 07:00,120, and save the file as CSV in UTF-8. A spreadsheet's day numbers, such as 46461.29, must first be formatted as dates.");
    }

    private static boolean isData(Row row) {
        return row.cells().stream().anyMatch(Times::isOne)
                && row.cells().stream().anyMatch(Amounts::isOne)
                && row.cells().stream()
                                .filter(cell -> Times.isOne(cell) || Amounts.isOne(cell))
                                .count()
                        >= 2;
    }

    private static boolean isLike(Row row, Row data) {
        return row.cells().size() > 1 && Times.isOne(row.cell(Iterables.indexOf(data.cells(), Times::isOne)));
    }

    private void findColumns(List<Row> above, List<Row> rows) {
        Row sample = Iterables.find(rows, CsvTrace::isData);
        firstLine = rows.getFirst().line();
        headings = above.isEmpty() || above.getLast().cells().size() < 2
                ? List.of()
                : above.getLast().cells();
        width = headings.isEmpty() ? sample.cells().size() : headings.size();
        timeColumn = Iterables.indexOf(sample.cells(), Times::isOne);
        clockColumn =
                Iterables.indexOf(sample.cells(), cell -> CLOCK.matcher(cell).matches());
        List<Integer> numeric = IntStream.range(0, width)
                .filter(i -> i != timeColumn
                        && Amounts.isOne(sample.cell(i))
                        && (headings.isEmpty() || !headings.get(i).isEmpty()))
                .boxed()
                .toList();
        IntPredicate chosen = format.column().isEmpty()
                ? i -> numeric.size() == 1
                        ? numeric.contains(i)
                        : i < headings.size()
                                && LOAD_HEADING.matcher(headings.get(i)).matches()
                : i -> format.column().equals(Integer.toString(i + 1))
                        || (i < headings.size() && headings.get(i).equalsIgnoreCase(format.column()));
        valueColumn = IntStream.range(0, width)
                .filter(chosen)
                .findFirst()
                .orElseThrow(() -> new BadInput("it is not clear which column has the load. Add --column with one of "
                        + numeric.stream()
                                .map(i -> headings.isEmpty() ? Integer.toString(i + 1) : "'" + headings.get(i) + "'")
                                .collect(joining(", "))
                        + "."));
    }

    /** Files that were joined repeat their heading. */
    private void readDataUntil(Reader reader) throws IOException {
        readUntil(row -> row.line() >= firstLine && !row.cells().equals(headings) && reader.isDoneWith(row));
    }

    /** Without empty rows, comments, and empty cells at the end. */
    private void readUntil(Reader reader) throws IOException {
        CSVFormat csv = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setCommentMarker('#')
                .setIgnoreSurroundingSpaces(separator != '\t')
                .setTrailingData(true)
                .setLenientEof(true)
                .get();
        try (CSVParser parser = CSVParser.parse(Trace.open(file), csv)) {
            for (CSVRecord record : parser) {
                List<String> cells = new ArrayList<>();
                record.forEach(cell -> cells.add(SPACE.trimAndCollapseFrom(cell, ' ')));
                while (!cells.isEmpty() && cells.getLast().isEmpty()) {
                    cells.removeLast();
                }
                if (!cells.isEmpty() && reader.isDoneWith(new Row(parser.getCurrentLineNumber(), cells))) {
                    return;
                }
            }
        }
    }
}
