package dev.drover.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.PeekingIterator;
import com.google.common.hash.Hashing;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.BadInput;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a file of {@code terraform show -json} holds for Drover. */
public final class PlanFile {
    private static final String STAND_IN_REGION = "us-central1";
    private static final int LONGEST_STEM = 50;

    /** Hiding every word as short as this would garble the messages, and so give it away. */
    private static final int SHORTEST_SECRET = 3;

    /** A comma outside an address's brackets. */
    private static final Pattern SEPARATOR = Pattern.compile(",(?![^\\[]*])");

    private final ShowFile file;
    private final Configuration configuration;
    private final IdentityHashMap<ShownResource, List<ShownResource>> links = new IdentityHashMap<>();
    private final IdentityHashMap<ShownResource, PlannedResource> converted = new IdentityHashMap<>();
    private final List<PlannedResource> resources = new ArrayList<>();
    private final List<String> others = new ArrayList<>();
    private final Set<String> secrets =
            new TreeSet<>(comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));
    private final Set<String> usedLinks = new HashSet<>();

    /** @param givenLinks from a resource to the one that it refers to, each by its address or its name */
    public static PlanFile read(Path json, Map<String, String> givenLinks) throws IOException {
        return new PlanFile(json, ShowFile.read(json), givenLinks);
    }

    /** @param state what applying the folder to stand-ins gave */
    public static PlanFile ofFolder(Path folder, String state, Map<String, String> givenLinks) {
        return new PlanFile(folder, ShowFile.of(JsonParser.parseString(state), true), givenLinks);
    }

    private PlanFile(Path path, ShowFile file, Map<String, String> givenLinks) {
        this.file = file;
        configuration = new Configuration(file);
        givenLinks.forEach(this::link);
        for (ShownResource shown : file.resources()) {
            if (shown.counterpart().isEmpty()) {
                others.add(shown.address());
                continue;
            }
            try {
                resources.add(convert(shown));
            } catch (ClassCastException | NumberFormatException _) {
                throw new BadInput(
                        path + ": " + shown.address()
                                + " has a value of another type than its provider gives. Make the file again with `terraform show -json`.");
            }
            collectSecrets(shown.values(), shown.sensitive());
        }
    }

    public List<PlannedResource> resources() {
        return resources;
    }

    /** The addresses of resources of other types. */
    public List<String> others() {
        return others;
    }

    /** The given links whose resources are in this plan. */
    public Set<String> usedLinks() {
        return usedLinks;
    }

    /** Text without the sensitive values that loading needs, such as a project's name. */
    public String redact(String text) {
        String redacted = text;
        for (String secret : secrets) {
            redacted = redacted.contains(secret)
                    ? redacted.replaceAll("(?<![\\w-])" + Pattern.quote(secret) + "(?![\\w-])", "(sensitive)")
                    : redacted;
        }
        return redacted;
    }

    private void collectSecrets(JsonElement values, JsonElement marks) {
        if (Trees.isTrue(marks)) {
            Trees.leaves(values)
                    .filter(leaf -> leaf.getAsJsonPrimitive().isString())
                    .map(Trees::text)
                    .filter(text -> text.length() >= SHORTEST_SECRET)
                    .forEach(secrets::add);
        } else if (marks instanceof JsonObject members) {
            members.asMap().forEach((name, mark) -> collectSecrets(Trees.at(values, name), mark));
        } else {
            List<JsonElement> items = Trees.items(marks);
            IntStream.range(0, items.size()).forEach(i -> collectSecrets(Trees.at(values, i), items.get(i)));
        }
    }

    /** A group and its autoscaler often share a name, so a name means whichever makes a link. */
    private void link(String from, String to) {
        for (List<Kind<?>> pair : List.<List<Kind<?>>>of(
                List.of(Kinds.AUTOSCALER, Kinds.GROUP),
                List.of(Kinds.GROUP, Kinds.TEMPLATE),
                List.of(Kinds.BACKEND_SERVICE, Kinds.GROUP),
                List.of(Kinds.INSTANCE_CONFIG, Kinds.GROUP))) {
            List<ShownResource> sources = named(from, pair.getFirst().collection());
            List<List<ShownResource>> targets = SEPARATOR
                    .splitAsStream(to)
                    .map(each -> named(each, pair.getLast().collection()))
                    .toList();
            if (sources.size() == 1 && !targets.isEmpty() && targets.stream().allMatch(each -> each.size() == 1)) {
                links.put(sources.getFirst(), Lists.transform(targets, List::getFirst));
                usedLinks.add(from);
                return;
            }
        }
    }

    private List<ShownResource> named(String name, String collection) {
        return file.resources().stream()
                .filter(each -> isOf(each, collection)
                        && (each.address().equals(name)
                                || Trees.text(Trees.at(each.values(), "name")).equals(name)))
                .toList();
    }

    private static boolean isOf(ShownResource resource, String collection) {
        return resource.counterpart()
                .filter(type -> type.kind().collection().equals(collection))
                .isPresent();
    }

    private PlannedResource convert(ShownResource shown) {
        PlannedResource done = converted.get(shown);
        if (done != null) {
            return done;
        }
        HclResource<?> type = shown.counterpart().orElseThrow();
        JsonElement expressions = Trees.at(configuration.blockOf(shown), "expressions");
        Set<String> written =
                (file.exact() ? shown.values() : expressions) instanceof JsonObject names ? names.keySet() : Set.of();
        PeekingIterator<ShownResource> given =
                Iterators.peekingIterator(Iterators.cycle(links.getOrDefault(shown, List.of())));
        Conversion conversion = new Conversion(
                shown,
                type,
                expressions,
                file.exact(),
                expression -> configuration.isKnown(shown, expression),
                (collection, expression, known) -> follow(shown, given, collection, expression, known));
        Value.Obj config = identified(shown, type, conversion.convert(false));
        Value.Obj guarded = conversion.convert(true);
        for (String name : Iterables.concat(type.inheritedLocation(), List.of("name", "name_prefix"))) {
            guarded = Trees.hasMark(Trees.at(shown.sensitive(), name)) ? guarded : guarded.with(name, config.get(name));
        }
        Value prior = shown.before().isJsonNull() ? Missing.NULL : priorOf(shown, type);
        PlannedResource resource = new PlannedResource(
                shown.address(), type, config, guarded, prior, shown.replaced(), written, conversion.unsettled());
        converted.put(shown, resource);
        return resource;
    }

    private static Value priorOf(ShownResource shown, HclResource<?> type) {
        JsonElement none = com.google.gson.JsonNull.INSTANCE;
        return new Conversion(
                        ShownResource.of(shown.address(), shown.before(), none, none, none, false),
                        type,
                        none,
                        false,
                        _ -> false,
                        (_, _, _) -> Optional.empty())
                .convert(false);
    }

    /** A given link replaces a resource's only one. Of several it settles, in order, those that are open. */
    private Optional<String> follow(
            ShownResource from,
            PeekingIterator<ShownResource> given,
            String collection,
            JsonElement expression,
            boolean known) {
        List<ShownResource> found = configuration.follow(from, expression).orElse(Set.of()).stream()
                .filter(each -> isOf(each, collection))
                .toList();
        boolean several = Stream.of("version", "backend")
                .anyMatch(block -> Trees.items(Trees.at(from.values(), block)).size() > 1);
        if (given.hasNext() && isOf(given.peek(), collection) && (!several || (!known && found.size() != 1))) {
            return Optional.of(convert(given.next()).path());
        }
        return !known && found.size() == 1
                ? Optional.of(convert(found.getFirst()).path())
                : Optional.empty();
    }

    /** With a name and a location, made up where the plan has none yet. */
    private Value.Obj identified(ShownResource shown, HclResource<?> type, Value.Obj config) {
        Value.Obj identified = config;
        boolean nameless = config.get("name").isUnknown()
                || (config.get("name").isNull() && Trees.isTrue(Trees.at(shown.unknown(), "name")));
        if (nameless) {
            String stem = Ascii.toLowerCase(shown.self().name())
                    .replaceAll("[^a-z0-9]+", "-")
                    .replaceFirst("^[^a-z]*", "");
            String suffix = Hashing.farmHashFingerprint64()
                    .hashString(shown.address(), UTF_8)
                    .toString()
                    .substring(0, 6);
            identified = identified.with(
                    "name",
                    new Value.Text(Ascii.truncate(stem.isEmpty() ? "new" : stem, LONGEST_STEM, "") + "-" + suffix));
        }
        if (identified.entries().containsKey("name_prefix")) {
            identified = identified.with("name_prefix", Missing.NULL);
        }
        for (String part : type.inheritedLocation()) {
            if (config.get(part).textOrEmpty().isEmpty()) {
                identified = identified.with(part, new Value.Text(location(shown, part, config)));
            }
        }
        return identified;
    }

    private String location(ShownResource shown, String part, Value config) {
        String setting = configuration.providerSetting(shown, part);
        Matcher ofGroup = Pattern.compile(part + "s/([^/]+)/")
                .matcher(config.get("target").textOrEmpty());
        if (!setting.isEmpty() || ofGroup.find()) {
            return setting.isEmpty() ? ofGroup.group(1) : setting;
        }
        String zone = Iterables.getFirst(
                        config.get("distribution_policy_zones").elements(),
                        new Value.Text(configuration.providerSetting(shown, "zone")))
                .textOrEmpty();
        return switch (part) {
            case "project" -> Paths.DEFAULT_PROJECT;
            case "region" -> zone.isEmpty() ? STAND_IN_REGION : Paths.regionOf(zone);
            default -> STAND_IN_REGION + "-a";
        };
    }
}
