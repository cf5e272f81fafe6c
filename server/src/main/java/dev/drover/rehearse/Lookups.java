package dev.drover.rehearse;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimap;
import com.google.common.collect.TreeMultimap;
import dev.drover.rehearse.standin.Scene;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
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

    private static final String PLAIN = "(?:data\\.)?+(\\w++)\\.[\\w-]++(?:\\[[^]\\n]{0,200}])?\\.(\\w++)";
    private static final Pattern DECODED =
            Pattern.compile("jsondecode\\(\\s*+" + PLAIN + "\\s*+\\)(?:\\.([\\w-]++)|\\[\"([^\"$\\n]++)\"])?");

    /** A line that gives a name to a reference, or to what it decodes to. */
    private static final Pattern ALIAS = Pattern.compile(
            "(?m)(?:^|\\{)[ \\t]*+([\\w-]++)[ \\t]*+=[ \\t]*+((?:jsondecode\\()?data\\.[\\w.\\[\\]\"-]++\\)?)[ \\t]*+(?:$|[}#])");

    private static final Pattern LOCAL = Pattern.compile("\\blocal\\.([\\w-]++)");

    /** By {@code TYPE.ATTRIBUTE}, and for the keys in text that is decoded with {@link Scene#AS_JSON} after that. */
    final Multimap<String, String> keys = TreeMultimap.create();

    void add(String text) {
        DECODED.matcher(withoutAliases(text))
                .results()
                .forEach(found -> keys.put(
                        found.group(1) + "." + found.group(2) + Scene.AS_JSON,
                        requireNonNullElse(found.group(3), requireNonNullElse(found.group(4), "value"))));
        in(text).forEach(lookup ->
                keys.put(lookup.type() + "." + lookup.attribute(), lookup.path().getFirst()));
    }

    static Stream<Lookup> in(String text) {
        return REFERENCE
                .matcher(withoutAliases(text))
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

    private static String withoutAliases(String text) {
        Map<String, String> aliases = new HashMap<>();
        ALIAS.matcher(text).results().forEach(alias -> aliases.putIfAbsent(alias.group(1), alias.group(2)));
        return LOCAL.matcher(text)
                .replaceAll(local -> Matcher.quoteReplacement(aliases.getOrDefault(local.group(1), local.group())));
    }
}
