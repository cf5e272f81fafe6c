package dev.drover.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.gson.JsonObject;
import dev.drover.resources.ImageNames;
import dev.drover.resources.Refusal;
import java.util.regex.Pattern;

/** Image look-ups for an emulator, in which every family and every image exists. */
final class Images {
    /** A public image's name holds a date or a build number. Clients try a family's name as an image first. */
    private static final Pattern BUILD_NUMBER = Pattern.compile("\\d{5}");

    private Images() {}

    static void addTo(Methods methods) {
        methods.add(
                "images",
                Scope.GLOBAL,
                "GET getFromFamily",
                call -> Json.with(image(ImageNames.latest(call.action()), call.links()), "family", call.action()));
        methods.add("images", Scope.GLOBAL, "get", call -> {
            if (call.links().project().endsWith("-cloud")
                    && !BUILD_NUMBER.matcher(call.name()).find()) {
                throw Refusal.notFound(call.path());
            }
            return image(call.name(), call.links());
        });
    }

    private static JsonObject image(String name, Links links) {
        String link = links.inProject("global/images/" + name);
        return Json.of(
                "kind", "compute#image",
                "id",
                        Long.toString(Hashing.farmHashFingerprint64()
                                        .hashString(link, UTF_8)
                                        .asLong()
                                >>> 1),
                "name", name,
                "status", "READY",
                "diskSizeGb", "10",
                "creationTimestamp", "2027-01-01T00:00:00Z",
                "selfLink", link);
    }
}
