package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** {@code --format}: aligned text for people, or JSON for scripts. */
final class Output {
    enum Format {
        TEXT,
        JSON
    }

    record Column<T>(String title, Function<T, Object> cell) {}

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]+");

    @Option(names = "--format", paramLabel = "FORMAT", description = "text (the default) or json.")
    private Format format;

    Output() {
        this(Format.TEXT);
    }

    Output(Format format) {
        this.format = format;
    }

    /** Keeps text that users or instances wrote from steering the terminal. */
    static String printable(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    <T extends Message> void list(List<T> rows, List<Column<T>> columns) {
        if (format == Format.JSON) {
            Terminal.get().out().println(rows.stream().map(Output::json).collect(joining(", ", "[", "]")));
        } else {
            Terminal.get().out().println(table(rows, columns));
        }
    }

    /** The same for plain records. */
    <T> void records(List<T> rows, List<Column<T>> columns) {
        Terminal.get()
                .out()
                .println(
                        format == Format.JSON
                                ? new GsonBuilder()
                                        .disableHtmlEscaping()
                                        .setPrettyPrinting()
                                        .create()
                                        .toJson(rows)
                                : table(rows, columns));
    }

    /** Text that only people need. */
    void remark(String text) {
        if (format == Format.TEXT) {
            Terminal.get().out().println(text);
        }
    }

    /** One of a stream of results, on one line. */
    void line(Message message, String text) {
        Terminal.get().out().println(format == Format.JSON ? JsonParser.parseString(json(message)) : text);
    }

    void result(Message message, String text) {
        Terminal.get().out().println(format == Format.JSON ? json(message) : text);
    }

    void result(Map<String, ?> facts, String text) {
        Terminal.get()
                .out()
                .println(
                        format == Format.JSON
                                ? new GsonBuilder()
                                        .disableHtmlEscaping()
                                        .create()
                                        .toJson(facts)
                                : text);
    }

    static <T> String table(List<T> rows, List<Column<T>> columns) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(columns.stream().map(Column::title).toList());
        rows.forEach(row -> lines.add(columns.stream()
                .map(column -> printable(column.cell().apply(row).toString()))
                .toList()));
        int[] widths = IntStream.range(0, columns.size())
                .map(i -> lines.stream()
                        .mapToInt(line -> line.get(i).length())
                        .max()
                        .orElseThrow())
                .toArray();
        return lines.stream()
                .map(line -> IntStream.range(0, widths.length)
                        .mapToObj(i -> Strings.padEnd(line.get(i), widths[i], ' '))
                        .collect(joining("  "))
                        .stripTrailing())
                .collect(joining("\n"));
    }

    private static String json(Message message) {
        try {
            return JsonFormat.printer().sortingMapKeys().print(message);
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
