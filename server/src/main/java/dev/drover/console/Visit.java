package dev.drover.console;

import dev.drover.http.Request;
import dev.drover.resources.Refusal;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One request of a signed-in browser.
 *
 * @param base what every link starts with
 * @param values from the query and the form
 * @param partial whether htmx asks for part of a page
 */
record Visit(String base, boolean post, String path, Map<String, String> values, boolean partial) {
    String text(String name) {
        return values.getOrDefault(name, "").strip();
    }

    boolean has(String name) {
        return !text(name).isEmpty();
    }

    /** @param label the field as the page names it */
    BigDecimal number(String name, String label) {
        if (!text(name).matches("\\d{1,9}(\\.\\d{1,9})?|\\.\\d{1,9}")) {
            throw Refusal.invalid(label, has(name) ? text(name) : null, "Write a number of 0 or more.");
        }
        return new BigDecimal(text(name));
    }

    int wholeNumber(String name, String label) {
        BigDecimal number = number(name, label);
        if (number.stripTrailingZeros().scale() > 0) {
            throw Refusal.invalid(label, text(name), "Write a whole number.");
        }
        return number.intValue();
    }

    /** A link below the console, with names and values in turn as its query. Empty values are left out. */
    String link(String to, String... query) {
        Map<String, String> given = new LinkedHashMap<>();
        IntStream.range(0, query.length / 2)
                .filter(i -> !query[2 * i + 1].isEmpty())
                .forEach(i -> given.put(query[2 * i], query[2 * i + 1]));
        return base + to + (given.isEmpty() ? "" : "?" + Request.encode(given));
    }

    /** This page again, with the parameters that choose what it shows. */
    String again(String... more) {
        Stream<String> kept =
                Stream.of("q", "after", "page", "week", "all", "instance").flatMap(name -> Stream.of(name, text(name)));
        return link(path, Stream.concat(kept, Stream.of(more)).toArray(String[]::new));
    }
}
