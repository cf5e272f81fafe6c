package dev.drover.trace;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The rows of a CSV file, without empty rows, comments, and empty cells at the end. */
record CsvRows(Path file, char separator) {
    record Row(long line, List<String> cells) {
        String cell(int index) {
            return index < cells.size() ? cells.get(index) : "";
        }
    }

    interface Reader {
        /** Takes a row, and returns whether it needs no more. */
        boolean isDoneWith(Row row) throws IOException;
    }

    private static final com.google.common.base.CharMatcher SPACE = com.google.common.base.CharMatcher.whitespace();

    void readUntil(Reader reader) throws IOException {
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
