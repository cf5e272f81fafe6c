package dev.drover.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import dev.drover.resources.BadInput;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The managed resources of a plan, as they will be, or of a state.
 *
 * @param exact whether the values are just those that were written, with none of a provider's zeros or defaults
 */
record ShowFile(JsonElement root, List<ShownResource> resources, boolean exact) {
    private static final long LARGEST = 1L << 30;

    static ShowFile read(Path file) throws IOException {
        String remedy =
                " Give the configuration's folder, or the output of `terraform show -json` for a plan or a state.";
        if (!Files.exists(file)) {
            throw new BadInput(file + " does not exist." + remedy);
        }
        if (Files.size(file) > LARGEST) {
            throw new BadInput(file + " is larger than 1 GiB." + remedy);
        }
        JsonElement root;
        try (java.io.Reader text = new InputStreamReader(Files.newInputStream(file), UTF_8)) {
            root = JsonParser.parseReader(text);
        } catch (JsonParseException _) {
            // The parser's own message could quote a secret's name.
            throw new BadInput(file + " is not JSON in UTF-8." + remedy);
        }
        if (!root.isJsonObject() || Trees.at(root, "format_version").isJsonNull()) {
            throw new BadInput(file + " is not the output of `terraform show -json`." + remedy);
        }
        if (Trees.isTrue(Trees.at(root, "errored"))) {
            throw new BadInput(
                    file
                            + " is a plan that failed, so it lacks resources. Correct what `terraform plan` reported, and make it again.");
        }
        return of(root, false);
    }

    static ShowFile of(JsonElement root, boolean exact) {
        List<ShownResource> resources = new ArrayList<>();
        for (JsonElement each : Trees.items(Trees.at(root, "resource_changes"))) {
            JsonElement change = Trees.at(each, "change");
            if (isCurrent(each) && Trees.at(change, "after").isJsonObject()) {
                resources.add(ShownResource.of(
                        Trees.text(Trees.at(each, "address")),
                        Trees.at(change, "after"),
                        Trees.at(change, "after_unknown"),
                        Trees.at(change, "after_sensitive"),
                        Trees.at(change, "before"),
                        Trees.items(Trees.at(change, "actions")).size() > 1));
            }
        }
        addModule(Trees.at(root, "values", "root_module"), resources);
        return new ShowFile(root, resources, exact);
    }

    private static void addModule(JsonElement module, List<ShownResource> resources) {
        for (JsonElement each : Trees.items(Trees.at(module, "resources"))) {
            JsonElement none = com.google.gson.JsonNull.INSTANCE;
            if (isCurrent(each)) {
                resources.add(ShownResource.of(
                        Trees.text(Trees.at(each, "address")),
                        Trees.at(each, "values"),
                        none,
                        Trees.at(each, "sensitive_values"),
                        none,
                        false));
            }
        }
        Trees.items(Trees.at(module, "child_modules")).forEach(child -> addModule(child, resources));
    }

    private static boolean isCurrent(JsonElement resource) {
        return Trees.text(Trees.at(resource, "mode")).equals("managed")
                && ShownResource.steps(Trees.text(Trees.at(resource, "address")))
                                .size()
                        >= 2
                && Trees.at(resource, "deposed").isJsonNull()
                && Trees.at(resource, "deposed_key").isJsonNull();
    }
}
