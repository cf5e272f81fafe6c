package dev.drover.compute;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.drover.resources.Numbers;
import dev.drover.resources.Paths;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A list's {@code filter}: comparisons and {@code eq} patterns, with parentheses, NOT, OR and AND, in that order. */
final class Filter {
    private static final int LONGEST = 2048;
    private static final int DEEPEST = 16;
    private static final Pattern COMPARISON = Pattern.compile("([\\w.-]+)\\s*(!=|<=|>=|[=:<>]|\\s(?:eq|ne)\\s)\\s*");
    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"\\\\]|\\\\.)*+)\"|'([^']*)'");
    private static final Pattern COUNTED_REPEAT = Pattern.compile("\\{\\d");

    private final String text;
    private final Set<String> members = new HashSet<>();
    private int position;

    private Filter(String text) {
        this.text = text;
    }

    /** @param members those at the top of a row that it reads */
    record Parsed(Predicate<JsonObject> test, Set<String> members) {
        boolean matches(JsonObject row) {
            return test.test(row);
        }
    }

    static Parsed parse(String text) {
        if (text.isBlank()) {
            return new Parsed(_ -> true, Set.of());
        }
        Filter filter = new Filter(text);
        if (text.length() > LONGEST) {
            throw filter.refusal("Write at most " + LONGEST + " characters.");
        }
        Predicate<JsonObject> all = filter.all(0);
        if (filter.hasMore()) {
            throw filter.unreadable();
        }
        return new Parsed(all, filter.members);
    }

    private Predicate<JsonObject> all(int depth) {
        Predicate<JsonObject> all = any(depth);
        while (take("AND") || (hasMore() && text.charAt(position) != ')')) {
            all = all.and(any(depth));
        }
        return all;
    }

    private Predicate<JsonObject> any(int depth) {
        Predicate<JsonObject> any = term(depth);
        while (take("OR")) {
            any = any.or(term(depth));
        }
        return any;
    }

    private Predicate<JsonObject> term(int depth) {
        if (depth > DEEPEST) {
            throw refusal("Nest at most " + DEEPEST + " deep.");
        }
        if (take("NOT")) {
            return term(depth + 1).negate();
        }
        if (take("(")) {
            Predicate<JsonObject> inner = all(depth + 1);
            if (!take(")")) {
                throw unreadable();
            }
            return inner;
        }
        Matcher comparison = COMPARISON.matcher(text).region(position, text.length());
        if (!comparison.lookingAt()) {
            throw unreadable();
        }
        position = comparison.end();
        List<String> field = Splitter.on('.').splitToList(comparison.group(1));
        members.add(field.getFirst());
        String operator = comparison.group(2).strip();
        Predicate<String> test = test(operator, value());
        Predicate<JsonObject> matches = row -> values(row, field).anyMatch(test);
        return operator.equals("!=") || operator.equals("ne") ? matches.negate() : matches;
    }

    /** Quoted, or up to a space or to a parenthesis that it did not open. */
    private String value() {
        Matcher quoted = QUOTED.matcher(text).region(position, text.length());
        if (quoted.lookingAt()) {
            position = quoted.end();
            return quoted.group(1) == null ? quoted.group(2) : quoted.group(1).replace("\\\"", "\"");
        }
        int start = position;
        for (int open = 0; position < text.length() && text.charAt(position) != ' '; position++) {
            open += text.charAt(position) == '(' ? 1 : text.charAt(position) == ')' ? -1 : 0;
            if (open < 0) {
                break;
            }
        }
        if (position == start) {
            throw unreadable();
        }
        return text.substring(start, position);
    }

    private Predicate<String> test(String operator, String wanted) {
        return switch (operator) {
            case "eq", "ne" -> pattern(wanted);
            case "<" -> value -> compare(value, wanted) < 0;
            case "<=" -> value -> compare(value, wanted) <= 0;
            case ">" -> value -> compare(value, wanted) > 0;
            case ">=" -> value -> compare(value, wanted) >= 0;
            default -> {
                Predicate<String> wildcard = compile(Splitter.on('*')
                        .splitToStream(wanted)
                        .map(com.google.re2j.Pattern::quote)
                        .collect(joining(".*")));
                yield value ->
                        wildcard.test(value) || (value.startsWith("https://") && wildcard.test(Paths.name(value)));
            }
        };
    }

    private Predicate<String> pattern(String pattern) {
        // Nested counts multiply, and would fill the memory as the pattern is compiled.
        if (COUNTED_REPEAT.matcher(pattern).results().count() > 1) {
            throw refusal("Use at most one counted repetition, such as {4}, in a pattern.");
        }
        return compile(pattern);
    }

    private Predicate<String> compile(String pattern) {
        try {
            return com.google.re2j.Pattern.compile(pattern, com.google.re2j.Pattern.DOTALL)::matches;
        } catch (com.google.re2j.PatternSyntaxException e) {
            throw refusal("Write a pattern in RE2 syntax: " + e.getDescription() + ".");
        }
    }

    private static int compare(String value, String wanted) {
        return Numbers.parse(value)
                .flatMap(left -> Numbers.parse(wanted).map(left::compareTo))
                .orElseGet(() -> value.compareTo(wanted));
    }

    private static Stream<String> values(@Nullable JsonElement json, List<String> field) {
        return switch (json) {
            case JsonArray array -> array.asList().stream().flatMap(item -> values(item, field));
            case JsonObject object ->
                field.isEmpty()
                        ? object.keySet().stream()
                        : values(object.get(field.getFirst()), field.subList(1, field.size()));
            case JsonPrimitive value when field.isEmpty() -> Stream.of(value.getAsString());
            case null, default -> Stream.of();
        };
    }

    private boolean hasMore() {
        while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
            position++;
        }
        return position < text.length();
    }

    private boolean take(String word) {
        boolean found = hasMore() && text.startsWith(word, position);
        position += found ? word.length() : 0;
        return found;
    }

    private Failure unreadable() {
        return refusal("It cannot be read at character " + (position + 1)
                + ". Write terms such as name = \"web\" or name eq \"web-.*\".");
    }

    private Failure refusal(String remedy) {
        return Failure.parameter("filter", text, remedy);
    }
}
