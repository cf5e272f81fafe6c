package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.drover.rehearse.standin.Roles;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has real Terraform plan, apply and read again a stand-in for every type of the official provider. */
class StandInWalkIT {
    private static final int PARTS = 4;

    /** Terraform validates before it knows these, so the provider's rules for particular values do not come into play. */
    private static final String VARIABLES = """
            variable "string" { default = "a" }
            variable "number" { default = 1 }
            variable "bool" { default = true }
            variable "absent" { default = null }
            variable "no_blocks" { default = [] }
            """;

    private static JsonObject schemas;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** In parts, since Terraform's time grows with the square of its state. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void everyTypeHasAStandIn(int part) throws Exception {
        Programs.offerTerraform(sandbox);
        sandbox.startServer("--emulate");
        if (schemas == null) {
            schemas = Terraform.googleSchemas(sandbox);
        }
        JsonObject resources = configurations("resource_schemas", part);
        JsonObject lookups = configurations("data_source_schemas", part);
        int all = resources.size() + lookups.size();
        // The provider itself checks these, and needs something to look for.
        lookups.keySet().stream()
                .filter(type -> type.matches("google_compute_(image|.*instance_template)"))
                .forEach(type ->
                        lookups.getAsJsonObject(type).getAsJsonObject("it").addProperty("name", "a"));
        resources
                .keySet()
                .removeIf(type -> Roles.isActedOn(type) || type.matches("google_compute_https?_health_check"));
        assertThat(resources.size() + lookups.size()).isGreaterThan(400).isGreaterThan((int) (all * 0.98));
        sandbox.write("root/variables.tf", VARIABLES);
        sandbox.write("root/main.tf.json", "{\"resource\": " + resources + ", \"data\": " + lookups + "}");

        assertThat(terraform("apply", "-auto-approve", "-compact-warnings")).contains(resources.size() + " added");
        assertThat(terraform("plan", "-detailed-exitcode", "-compact-warnings"))
                .contains(resources.keySet().stream()
                        .map(type -> type + ".it: Refreshing state")
                        .toList())
                .contains(lookups.keySet().stream()
                        .map(type -> "data." + type + ".it: Read complete")
                        .toList());
    }

    private String terraform(String... arguments) throws Exception {
        return sandbox.drover(Stream.concat(Stream.of("rehearse", "root", "--", "terraform"), Stream.of(arguments))
                        .toArray(String[]::new))
                .ok();
    }

    private static JsonObject configurations(String kind, int part) {
        JsonObject byType = new JsonObject();
        List<String> types = List.copyOf(schemas.getAsJsonObject(kind).keySet());
        for (int i = part; i < types.size(); i += PARTS) {
            byType.add(
                    types.get(i),
                    object(
                            "it",
                            body(
                                    schemas.getAsJsonObject(kind)
                                            .getAsJsonObject(types.get(i))
                                            .getAsJsonObject("block"),
                                    true)));
        }
        return byType;
    }

    /** @param whole whether what is optional is written too, as absent, since some types need one of several */
    private static JsonObject body(JsonObject block, boolean whole) {
        JsonObject body = new JsonObject();
        members(block, "attributes").forEach((name, attribute) -> {
            if (attribute.has("required")) {
                body.add(name, sample(attribute.get("type")));
            } else if (whole && attribute.has("optional") && !name.equals("id")) {
                body.addProperty(name, "${var.absent}");
            }
        });
        JsonObject dynamic = new JsonObject();
        members(block, "block_types").forEach((name, nested) -> {
            if (nested.has("min_items")) {
                body.add(name, body(nested.getAsJsonObject("block"), whole));
            } else if (whole && !name.equals("timeouts")) {
                JsonObject none = object("content", body(nested.getAsJsonObject("block"), false));
                none.addProperty("for_each", "${var.no_blocks}");
                dynamic.add(name, none);
            }
        });
        if (!dynamic.isEmpty()) {
            body.add("dynamic", dynamic);
        }
        return body;
    }

    private static JsonElement sample(JsonElement type) {
        if (!(type instanceof JsonArray compound)) {
            return new JsonPrimitive("${var." + type.getAsString() + "}");
        }
        if (compound.get(0).getAsString().equals("object")) {
            JsonObject object = new JsonObject();
            compound.get(1).getAsJsonObject().asMap().forEach((name, inner) -> object.add(name, sample(inner)));
            return object;
        }
        JsonElement item = sample(compound.get(1));
        return compound.get(0).getAsString().equals("map")
                ? object("key", item)
                : JsonParser.parseString("[" + item + "]");
    }

    private static Map<String, JsonObject> members(JsonObject block, String kind) {
        return block.has(kind)
                ? Maps.transformValues(block.getAsJsonObject(kind).asMap(), JsonElement::getAsJsonObject)
                : Map.of();
    }

    private static JsonObject object(String name, JsonElement value) {
        JsonObject object = new JsonObject();
        object.add(name, value);
        return object;
    }
}
