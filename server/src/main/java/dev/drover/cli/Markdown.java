package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Markdown for a comment on a pull request, in which users' text cannot become a link, a mention or markup. */
final class Markdown {
    /** GitHub takes 65,536 characters in a comment, and a comment may hold several tables. */
    private static final int LONGEST_TABLE = 15_000;

    private static final int LONGEST_TEXT = 1000;
    private static final Pattern PLAIN_WORD = Pattern.compile("(?!.*(?i:www\\.|gh-\\d))[\\p{L}\\p{N}.,;'()%+-]*:?");
    private static final Pattern BACKTICKS = Pattern.compile("`+");

    private Markdown() {}

    /** A word that could mean anything to Markdown or to GitHub is set as code. */
    static String text(String text) {
        return Splitter.on(' ')
                .splitToStream(Ascii.truncate(Output.printable(text), LONGEST_TEXT, "..."))
                .map(word -> PLAIN_WORD.matcher(word).matches() ? word : code(word))
                .collect(joining(" "));
    }

    private static String code(String word) {
        if (word.length() > 1 && ".,:;".indexOf(word.charAt(word.length() - 1)) >= 0) {
            return code(word.substring(0, word.length() - 1)) + word.charAt(word.length() - 1);
        }
        int longest = BACKTICKS
                .matcher(word)
                .results()
                .mapToInt(run -> run.group().length())
                .max()
                .orElse(0);
        String fence = "`".repeat(longest + 1);
        return longest == 0 ? fence + word + fence : fence + " " + word + " " + fence;
    }

    static <T> String table(List<T> rows, List<Output.Column<T>> columns) {
        StringBuilder table = new StringBuilder(row(columns.stream().map(Output.Column::title)))
                .append(row(columns.stream().map(_ -> "---")));
        int shown = 0;
        for (; shown < rows.size() && table.length() < LONGEST_TABLE; shown++) {
            T each = rows.get(shown);
            table.append(row(columns.stream()
                    .map(column -> text(column.cell().apply(each).toString()).replace("|", "\\|"))));
        }
        return (shown == rows.size()
                        ? table.toString()
                        : table + "\nAnd " + (rows.size() - shown) + " more, which `--format text` lists.")
                .strip();
    }

    static String list(List<String> items) {
        return items.stream()
                        .limit(LONGEST_TABLE / LONGEST_TEXT)
                        .map(item -> "- " + text(item))
                        .collect(joining("\n"))
                + (items.size() > LONGEST_TABLE / LONGEST_TEXT
                        ? "\n- And " + (items.size() - LONGEST_TABLE / LONGEST_TEXT) + " more."
                        : "");
    }

    private static String row(Stream<String> cells) {
        return cells.collect(joining(" | ", "| ", " |\n"));
    }

    static String details(String summary, String body) {
        return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>";
    }
}
