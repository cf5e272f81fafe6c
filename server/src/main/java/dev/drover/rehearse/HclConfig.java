package dev.drover.rehearse;

import dev.drover.resources.BadInput;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the blocks and attributes of HCL, and passes over its expressions. Removal keeps the line numbers. */
final class HclConfig implements ConfigFile {
    private static final int DEEPEST = 200;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-]+");
    private static final Pattern HEREDOC = Pattern.compile("<<-?([\\p{L}\\p{N}_-]+)\\r?\\n");

    private final String source;
    private final char[] kept;
    private final char[] uncommented;
    private final List<Item> items;
    private int at;

    HclConfig(String source) {
        this.source = source;
        kept = source.toCharArray();
        uncommented = source.toCharArray();
        at = source.startsWith("\uFEFF") ? 1 : 0;
        items = body(0);
        if (at < source.length()) {
            throw unreadable();
        }
    }

    @Override
    public List<Item> items() {
        return items;
    }

    @Override
    public String text() {
        return new String(kept);
    }

    private List<Item> body(int depth) {
        List<Item> found = new ArrayList<>();
        for (skipBlanks(); at < source.length() && !isAt("}"); skipBlanks()) {
            found.add(item(depth + 1));
        }
        return found;
    }

    private Item item(int depth) {
        int start = at;
        String type = name();
        List<String> labels = new ArrayList<>();
        String value = "";
        List<Item> body = List.of();
        skipBlanks();
        if (take("=")) {
            int from = at;
            skipExpression("\n}", depth);
            value = new String(uncommented, from, at - from).strip();
        } else {
            for (; !take("{"); skipBlanks()) {
                labels.add(isAt("\"") ? quoted(depth) : name());
            }
            body = body(within(depth));
            expect("}");
        }
        int end = at;
        return new Item(type, labels, value, body, () -> blank(kept, start, end));
    }

    /** Up to one of these characters, outside brackets, strings and comments. */
    private void skipExpression(String ends, int depth) {
        while (at < source.length() && ends.indexOf(source.charAt(at)) < 0) {
            int bracket = "([{".indexOf(source.charAt(at));
            if (bracket >= 0) {
                String close = ")]}".substring(bracket, bracket + 1);
                at++;
                skipExpression(close, within(depth) + 1);
                expect(close);
            } else if (isAt("\"")) {
                var _ = quoted(depth);
            } else if (!skipComment() && !skipHeredoc()) {
                at++;
            }
        }
    }

    private String quoted(int depth) {
        int start = ++at;
        while (!take("\"")) {
            if (at >= source.length()) {
                throw unreadable();
            }
            if (take("${") || take("%{")) {
                skipExpression("}", within(depth) + 1);
                expect("}");
            } else if (!take("$${") && !take("%%{")) {
                at += isAt("\\") ? 2 : 1;
            }
        }
        return source.substring(start, at - 1);
    }

    private boolean skipHeredoc() {
        if (!isAt("<<")) {
            return false;
        }
        Matcher start = HEREDOC.matcher(source).region(at, source.length());
        if (!start.lookingAt()) {
            return false;
        }
        Matcher end = Pattern.compile("^[ \\t]*" + Pattern.quote(start.group(1)) + "[ \\t]*$", Pattern.MULTILINE)
                .matcher(source);
        if (!end.find(start.end())) {
            throw unreadable();
        }
        at = end.end();
        return true;
    }

    private void skipBlanks() {
        do {
            while (at < source.length() && Character.isWhitespace(source.charAt(at))) {
                at++;
            }
        } while (skipComment());
    }

    private boolean skipComment() {
        int start = at;
        if (isAt("#") || isAt("//")) {
            int end = source.indexOf('\n', at);
            at = end < 0 ? source.length() : end;
        } else if (take("/*")) {
            at = Math.max(at, source.indexOf("*/", at));
            expect("*/");
        }
        blank(uncommented, start, at);
        return at > start;
    }

    private String name() {
        Matcher name = NAME.matcher(source).region(at, source.length());
        if (!name.lookingAt()) {
            throw unreadable();
        }
        at = name.end();
        return name.group();
    }

    private int within(int depth) {
        if (depth > DEEPEST) {
            throw unreadable();
        }
        return depth;
    }

    private boolean isAt(String text) {
        return source.startsWith(text, at);
    }

    private boolean take(String text) {
        boolean found = isAt(text);
        at += found ? text.length() : 0;
        return found;
    }

    private void expect(String text) {
        if (!take(text)) {
            throw unreadable();
        }
    }

    private static void blank(char[] text, int from, int to) {
        for (int i = from; i < to; i++) {
            text[i] = text[i] == '\n' ? '\n' : ' ';
        }
    }

    private BadInput unreadable() {
        return new BadInput(
                "line " + (source.chars().limit(at).filter(each -> each == '\n').count() + 1) + " is not valid HCL");
    }
}
