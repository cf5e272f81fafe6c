package dev.drover.rehearse.standin;

import static java.util.stream.Collectors.toSet;

import dev.drover.hcl.HclResources;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.msgpack.value.Value;

/** Decides which types go to their real provider. All others are stand-ins. */
public final class Roles {
    private static final Pattern OFFICIAL =
            Pattern.compile("(?:registry\\.(?:terraform\\.io|opentofu\\.org)/)?(?:hashicorp|opentofu)/([\\w-]+)");

    /** These only compute values. */
    private static final Set<String> HARMLESS = Set.of("random", "null", "cloudinit", "assert");

    /** Of these providers' types, the rest write files, dial hosts or only wait. */
    private static final Map<String, String> PARTLY_HARMLESS = Map.of(
            "time", "(?!time_sleep).*",
            "tls", "(?!data\\.tls_certificate).*",
            "local", "data\\..*",
            "template", "(?!template_dir).*");

    /** What an emulator answers for through Google's provider, beyond the types that Drover has too. */
    private static final Pattern EMULATED = Pattern.compile(
            "google_compute_https?_health_check|data\\.google_compute_(zones|regions|image|(region_)?instance_group)");

    private static final Set<String> ACTED_ON = HclResources.ALL.stream()
            .flatMap(type -> Stream.of(type.typeName(), type.typeName().replace("drover_", "google_")))
            .collect(toSet());

    private Roles() {}

    /** Whether it is a group, or something of a group's that Drover has too. */
    public static boolean isActedOn(String type) {
        return ACTED_ON.contains(type);
    }

    public static boolean isGoogle(String source) {
        return official(source).matches("google(-beta)?");
    }

    static boolean isDrover(String source) {
        return source.endsWith("drover/drover");
    }

    private static String official(String source) {
        Matcher official = OFFICIAL.matcher(source);
        return official.matches() ? official.group(1) : "";
    }

    /** Whether Terraform may start this provider itself. In a rehearsal, Drover's own is pointed at the emulator. */
    static boolean justRuns(String source, Scene scene) {
        return HARMLESS.contains(official(source))
                || (!scene.onlyReads() && (isDrover(source) || official(source).equals("time")));
    }

    /**
     * Which of a provider's types are real, with {@code data.} or {@code ephemeral.} before those kinds. Empty if none is, and
     * then the provider is never configured.
     */
    static Optional<Predicate<String>> realTypes(String source, Scene scene) {
        if (isGoogle(source) && !scene.onlyReads()) {
            return Optional.of(type -> isActedOn(type.replaceFirst("^data\\.", ""))
                    || EMULATED.matcher(type).matches());
        }
        return Optional.ofNullable(PARTLY_HARMLESS.get(official(source))).map(types -> type -> type.matches(types));
    }

    /** Only their settings show a policy that does not place instances compactly, and a reservation that copies a template. */
    static boolean isOtherVariant(String type, Value config) {
        return switch (type) {
            case "google_compute_resource_policy" ->
                Packs.items(Packs.get(config, "group_placement_policy")).stream()
                        .allMatch(placement ->
                                Packs.text(Packs.get(placement, "collocation")).isEmpty());
            case "google_compute_reservation" ->
                Packs.items(Packs.get(config, "specific_reservation")).stream()
                        .anyMatch(specific -> !Packs.text(Packs.get(specific, "source_instance_template"))
                                .isEmpty());
            default -> false;
        };
    }
}
