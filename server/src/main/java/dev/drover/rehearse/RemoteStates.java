package dev.drover.rehearse;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.gson.Gson;
import dev.drover.rehearse.standin.MadeUpText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Stands in for the states that a module reads from remote backends. Terraform reads those itself, with no provider, so an
 * override file points each at a local state that has the outputs which the module looks up.
 */
final class RemoteStates {
    static final String TYPE = "terraform_remote_state";

    /** Terraform applies override files in order of name, and the last one wins. */
    private static final String OVERRIDE = "zz_drover_override.tf.json";

    /** The names of outputs that are taken to be lists. */
    private static final Pattern LIST =
            Pattern.compile("(.*_)?(zone|region|id|name|range|cidr|ip|tag|scope|email|subnet|link)s");

    private RemoteStates() {}

    static void forget(Path folder) throws IOException {
        Files.deleteIfExists(folder.resolve(OVERRIDE));
    }

    /** Returns whether the module has any. */
    static boolean replace(Path folder, ModuleFolder module) throws IOException {
        Map<String, Object> blocks = new TreeMap<>();
        for (Item block : module.blocks("data").filter(RemoteStates::isRemote).toList()) {
            String name = block.labels().getLast();
            String defaults = block.children("defaults").map(Item::value).collect(joining());
            List<List<String>> paths = Lookups.in(module.text())
                    .filter(lookup -> lookup.type().equals(TYPE)
                            && lookup.name().equals(name)
                            && lookup.attribute().equals("outputs"))
                    .map(Lookups.Lookup::path)
                    .filter(path -> !Pattern.compile("(?<![\\w-])" + Pattern.quote(path.getFirst()) + "\"?\\s*[=:]")
                            .matcher(defaults)
                            .find())
                    .toList();
            Path state = folder.resolve(".drover-" + blocks.size() + ".json");
            Files.writeString(state, new Gson().toJson(ImmutableMap.of("version", 4, "outputs", members(paths))));
            blocks.put(
                    name,
                    ImmutableMap.of(
                            "backend", "local",
                            "workspace", "default",
                            "config", Map.of("path", "${path.module}/" + state.getFileName())));
        }
        if (!blocks.isEmpty()) {
            Files.writeString(folder.resolve(OVERRIDE), new Gson().toJson(Map.of("data", Map.of(TYPE, blocks))));
        }
        return !blocks.isEmpty();
    }

    private static boolean isRemote(Item block) {
        return block.label().equals(TYPE)
                && !block.literal("backend").orElse("").equals("local");
    }

    /** An output, as a state holds it. */
    private record Typed(Object value, Object type) {}

    private static Map<String, Typed> members(List<List<String>> paths) {
        Map<String, List<List<String>>> below = paths.stream()
                .filter(path -> !path.isEmpty())
                .collect(groupingBy(
                        List::getFirst,
                        TreeMap::new,
                        Collectors.mapping(path -> path.subList(1, path.size()), Collectors.toList())));
        return Maps.transformEntries(below, RemoteStates::madeUp);
    }

    /** Text, unless the paths look inside it. */
    private static Typed madeUp(String name, List<List<String>> paths) {
        Map<String, Typed> members = members(paths);
        OptionalInt lastIndex = members.keySet().stream()
                .filter(key -> key.matches("\\[\\d+]"))
                .mapToInt(key -> Integer.parseInt(key.substring(1, key.length() - 1)))
                .max();
        if (paths.stream().allMatch(List::isEmpty) && LIST.matcher(name).matches()) {
            return new Typed(List.of(MadeUpText.forOutput(name)), List.of("list", "string"));
        }
        if (lastIndex.isPresent()) {
            Typed item = madeUp(
                    name.replaceFirst("s$", ""),
                    paths.stream().map(path -> path.stream().skip(1).toList()).toList());
            return new Typed(Collections.nCopies(lastIndex.getAsInt() + 1, item.value()), List.of("list", item.type()));
        }
        return members.isEmpty()
                ? new Typed(MadeUpText.forOutput(name), "string")
                : new Typed(
                        Maps.transformValues(members, Typed::value),
                        List.of("object", Maps.transformValues(members, Typed::type)));
    }
}
