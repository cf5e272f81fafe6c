package dev.drover.rehearse;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimap;
import com.google.common.collect.TreeMultimap;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds what a configuration's text looks up inside the attributes of resources, as in
 * {@code data.external.x.result["token"]}. A schema does not give a map's keys, so a stand-in gets these.
 */
final class Lookups {
    /** @param path keys below the attribute, and indexes as {@code [0]} */
    record Lookup(String type, String name, String attribute, List<String> path) {}

    private static final Pattern STEP =
            Pattern.compile("\\.([\\w-]++)|\\[\\\\?\"([^\"\\\\$\\n]++)\\\\?\"]|(\\[\\d{1,2}])");
    private static final Pattern REFERENCE = Pattern.compile(
            "(?<![\\w.-])(?:data\\.)?+(\\w++)\\.([\\w-]++)(?:\\[[^]\\n]{0,200}])?\\.(\\w++)((?:" + STEP + "){1,8})");

    /** By {@code TYPE.ATTRIBUTE}. */
    final Multimap<String, String> keys = TreeMultimap.create();

    void add(String text) {
        in(text).forEach(lookup ->
                keys.put(lookup.type() + "." + lookup.attribute(), lookup.path().getFirst()));
    }

    static Stream<Lookup> in(String text) {
        return REFERENCE
                .matcher(text)
                .results()
                .map(found -> new Lookup(
                        found.group(1),
                        found.group(2),
                        found.group(3),
                        STEP.matcher(found.group(4))
                                .results()
                                .map(step -> requireNonNullElse(
                                        step.group(1), requireNonNullElse(step.group(2), step.group())))
                                .toList()));
    }
}
