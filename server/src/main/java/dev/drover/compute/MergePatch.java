package dev.drover.compute;

import com.google.gson.JsonObject;
import java.util.Set;

/** JSON merge patch (RFC 7386), as Compute Engine applies it. */
final class MergePatch {
    /** Each holds a number or a percentage, so a patch with one must not leave the other. */
    private static final Set<String> AMOUNTS = Set.of("maxSurge", "maxUnavailable", "maxScaledInReplicas");

    private MergePatch() {}

    /** Changes and returns the target. */
    static JsonObject apply(JsonObject target, JsonObject patch) {
        patch.asMap().forEach((name, value) -> {
            if (value.isJsonNull()) {
                target.remove(name);
            } else if (value instanceof JsonObject inner) {
                boolean replaces = AMOUNTS.contains(name)
                        && !(Json.isEmpty(inner.get("fixed")) && Json.isEmpty(inner.get("percent")));
                target.add(
                        name,
                        apply(!replaces && target.get(name) instanceof JsonObject old ? old : new JsonObject(), inner));
            } else {
                target.add(name, value);
            }
        });
        return target;
    }
}
