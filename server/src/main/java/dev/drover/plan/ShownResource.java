package dev.drover.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.HclResources;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One resource instance, as Terraform shows it.
 *
 * @param modules the calls that lead to it from the root module
 * @param unknown shaped like the values, with {@code true} for each that is not known yet; {@code sensitive} likewise
 * @param before its values in the prior state, or JSON null
 */
record ShownResource(
        String address,
        List<Step> modules,
        String type,
        Step self,
        JsonElement values,
        JsonElement unknown,
        JsonElement sensitive,
        JsonElement before,
        boolean replaced) {
    /** A name and an instance key as an address spells it, such as {@code [0]}; or no key. */
    record Step(String name, String key) {}

    private static final Pattern STEP = Pattern.compile("([^.\\[]+)(\\[(?:\"(?:[^\"\\\\]|\\\\.)*+\"|\\d+)])?");

    static List<Step> steps(String address) {
        return STEP.matcher(address)
                .results()
                .map(step -> new Step(step.group(1), requireNonNullElse(step.group(2), "")))
                .toList();
    }

    static ShownResource of(
            String address,
            JsonElement values,
            JsonElement unknown,
            JsonElement sensitive,
            JsonElement before,
            boolean replaced) {
        List<Step> steps = steps(address);
        int type = steps.size() - 2;
        // Nothing is probed in a replay or an emulator, so this check can count as a plain one.
        if (values instanceof JsonObject settings
                && !Trees.items(Trees.at(values, "grpc_tls_health_check")).isEmpty()) {
            settings.add("grpc_health_check", settings.get("grpc_tls_health_check"));
        }
        List<Step> modules =
                IntStream.range(0, type / 2).mapToObj(i -> steps.get(2 * i + 1)).toList();
        return new ShownResource(
                address,
                modules,
                steps.get(type).name(),
                steps.getLast(),
                values,
                unknown,
                sensitive,
                before,
                replaced);
    }

    boolean isGoogles() {
        return type.startsWith("google_");
    }

    Optional<HclResource<?>> counterpart() {
        // Google's policies also spread instances, and schedule snapshots, starts and stops.
        if (type.equals("google_compute_resource_policy")
                && Trees.text(Trees.at(values, "group_placement_policy", 0, "collocation"))
                        .isEmpty()) {
            return Optional.empty();
        }
        JsonElement copied = Trees.at(unknown, "specific_reservation", 0, "source_instance_template");
        if (Trees.isTrue(copied)
                || !Trees.text(Trees.at(values, "specific_reservation", 0, "source_instance_template"))
                        .isEmpty()) {
            // Drover's reservations state their hardware, and cannot copy a template's.
            return Optional.empty();
        }
        String name = type.replaceFirst("^google_", "drover_");
        return HclResources.ALL.stream()
                .filter(each -> each.typeName().equals(name))
                .findFirst();
    }
}
