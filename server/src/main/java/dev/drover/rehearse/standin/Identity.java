package dev.drover.rehearse.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.msgpack.value.ValueFactory.newNil;
import static org.msgpack.value.ValueFactory.newString;

import com.google.common.base.CaseFormat;
import com.google.common.hash.Hashing;
import dev.drover.resources.Paths;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.msgpack.value.Value;

/**
 * What a stand-in is called and where it is. Everything that is made up for it follows from these, so it stays the same
 * from one plan to the next.
 *
 * @param scope {@code global}, {@code regions/REGION} or {@code zones/ZONE}
 */
record Identity(String type, String project, String region, String zone, String scope, String name) {
    private static final String REGION = "us-central1";
    private static final Pattern COMPUTE = Pattern.compile("(?:google|drover)_compute_(?:region_|global_)?(.*)");

    /**
     * Empty while a part of it is not known.
     *
     * @param provider the settings of the provider's block
     * @param defaults the project, region and zone that the environment gives
     * @param suffix tells apart resources that have no name of their own; empty until they are created
     */
    static Optional<Identity> of(
            String type, Value config, Value provider, Map<String, String> defaults, String suffix) {
        Map<String, Value> own = Packs.members(config);
        Value link = own.getOrDefault("self_link", newNil());
        Function<String, Value> given = name -> own.getOrDefault(name, newNil());
        Function<String, Value> place = part -> first(given.apply(part), inLink(link, part + "s/([^/]+)/"));
        Function<String, Value> inherited =
                part -> first(Packs.get(provider, part), newString(defaults.getOrDefault(part, "")));
        Value project = first(place.apply("project"), given.apply("project_id"), inherited.apply("project"));
        Value zone = first(place.apply("zone"), inherited.apply("zone"));
        Value region = first(
                place.apply("region"),
                regionOf(place.apply("zone")),
                inherited.apply("region"),
                regionOf(zone),
                newString(REGION));
        String noun = type.substring(type.lastIndexOf('_') + 1);
        Value prefix = first(given.apply("name_prefix"), given.apply("family"), newString(noun + "-"));
        Value name = first(
                given.apply("name"),
                given.apply(noun + "_id"),
                inLink(link, "([^/]+)$"),
                suffix.isEmpty() || prefix.isExtensionValue() ? Packs.UNKNOWN : newString(Packs.text(prefix) + suffix));
        if (Stream.of(project, zone, region, name).anyMatch(Value::isExtensionValue)) {
            return Optional.empty();
        }
        String regionName = Paths.name(Packs.text(region));
        String zoneName = zone.isNilValue() ? regionName + "-b" : Paths.name(Packs.text(zone));
        // A global template has a region too, which only says where its subnetwork is.
        String scope = own.containsKey("zone")
                ? "zones/" + zoneName
                : own.containsKey("region") && !type.endsWith("compute_instance_template")
                        ? "regions/" + regionName
                        : "global";
        return Optional.of(
                new Identity(type, Paths.name(Packs.text(project)), regionName, zoneName, scope, Packs.text(name)));
    }

    /** For a value that belongs to no resource. */
    static Identity plain(String name) {
        return new Identity("", Paths.DEFAULT_PROJECT, REGION, REGION + "-b", "global", name);
    }

    private static Value first(Value... candidates) {
        return Stream.of(candidates)
                .filter(each -> each.isExtensionValue() || !Packs.text(each).isEmpty())
                .findFirst()
                .orElse(newNil());
    }

    private static Value inLink(Value link, String pattern) {
        Matcher part = Pattern.compile(pattern).matcher(Paths.ofLink(Packs.text(link)));
        return link.isExtensionValue() ? link : part.find() ? newString(part.group(1)) : newNil();
    }

    private static Value regionOf(Value zone) {
        return zone.isStringValue() ? newString(Paths.regionOf(Packs.text(zone))) : zone;
    }

    boolean isCompute() {
        return COMPUTE.matcher(type).matches();
    }

    /** A positive number that differs from one stand-in to another. */
    long number() {
        return Hashing.farmHashFingerprint64().hashString(toString(), UTF_8).asLong() >>> 1;
    }

    String email() {
        return name.contains("@") ? name : Paths.name(name) + "@" + project + ".iam.gserviceaccount.com";
    }

    /** Its {@code id}, in the form that Google gives to resources of its kind. */
    String path() {
        Matcher compute = COMPUTE.matcher(type);
        if (compute.matches()) {
            return "projects/%s/%s/%s/%s".formatted(project, scope, collection(compute.group(1)), name);
        }
        if (!type.startsWith("google_") || name.contains("/")) {
            return name;
        }
        return switch (type) {
            case "google_project" -> "projects/" + project;
            case "google_service_account" -> "projects/" + project + "/serviceAccounts/" + email();
            case "google_storage_bucket" -> name;
            default ->
                "projects/%s/%s/%s".formatted(project, collection(type.substring(type.lastIndexOf('_') + 1)), name);
        };
    }

    private static String collection(String noun) {
        return CaseFormat.LOWER_UNDERSCORE
                        .to(CaseFormat.LOWER_CAMEL, noun)
                        .replaceFirst("(?<![aeiou])y$", "ie")
                        .replaceFirst("(?<=s)$", "e")
                + "s";
    }
}
