package dev.drover.rehearse;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A block or an attribute of a configuration file.
 *
 * @param value an attribute's expression as written
 * @param removal takes it out of its file's text
 */
record Item(String type, List<String> labels, String value, List<Item> body, Runnable removal) {
    private static final Pattern LITERAL = Pattern.compile("\"([^\"$\\\\]*)\"");

    String label() {
        return Iterables.getFirst(labels, "");
    }

    Stream<Item> children(String childType) {
        return body.stream().filter(item -> item.type.equals(childType));
    }

    /** An attribute's value, if it is a plain string. */
    Optional<String> literal(String attribute) {
        return children(attribute)
                .map(item -> LITERAL.matcher(item.value))
                .filter(Matcher::matches)
                .map(text -> text.group(1))
                .findFirst();
    }
}
