package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sets, changes, empties and removes every settable attribute of every resource, each on a resource of its own. */
class SchemaWalkIT {
    private enum Step {
        BASE,
        SET,
        CHANGE,
        EMPTY,
        REMOVE
    }

    private static final Pattern MUST_REPLACE = Pattern.compile(
            "\\w+ (name|name_prefix|project|zone|region|driver|(region_)?instance_group_manager)"
                    + "|\\w+(template|resource_policy) .*"
                    + "|\\w+reservation (specific_reservation.instance_properties.*|specific_reservation_required|resource_policies)");

    /** Only Terraform knows these. */
    private static final Pattern NEVER_REPLACES = Pattern.compile(
            "\\w+ (timeouts.*|deletion_policy)|drover_compute_instance_template region|.*\\.(raw|rsa_encrypted)_key");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Map<String, SchemaCase> cases = new LinkedHashMap<>();
    private final Map<String, JsonObject> applied = new HashMap<>();
    private final List<String> faults = new ArrayList<>();
    private Terraform terraform;

    /** In parts, since Terraform's time grows with the square of its state. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void everyAttributeBehaves(int part) throws Exception {
        terraform = new Terraform(sandbox, "terraform");
        sandbox.startServer("--emulate");
        terraform.configure("provider \"drover\" {\n zone = \"us-central1-a\"\n}");
        List<SchemaCase> all = SchemaCase.all();
        assertThat(all.size()).isGreaterThan(450);
        Lists.partition(all, Math.ceilDiv(all.size(), 4)).get(part).forEach(each -> cases.put(each.id(), each));
        try (Connection server = sandbox.connect()) {
            SchemaCase.createFixtures(server);
            for (Step step : Step.values()) {
                Map<String, JsonObject> wanted = new HashMap<>(
                        Maps.transformValues(cases, each -> each.configuration(value(each, step), step == Step.BASE)));
                plan(step, wanted);
                wanted.forEach((id, configuration) -> cases.get(id).ensureGroup(server, configuration));
                terraform.run("apply", "plan").ok();
                wanted.forEach((id, configuration) -> checkServer(server, cases.get(id), configuration));
                applied.putAll(wanted);
                assertThat(faults).as("step %s", step).isEmpty();
                terraform.planIsEmpty();
            }
        }
    }

    private static JsonElement value(SchemaCase each, Step step) {
        return switch (step) {
            case SET -> each.sample(0);
            case CHANGE -> each.sample(1);
            case EMPTY -> each.empty();
            case BASE, REMOVE -> com.google.gson.JsonNull.INSTANCE;
        };
    }

    /** Takes back each step that the plan refuses, until it passes. */
    private void plan(Step step, Map<String, JsonObject> wanted) throws Exception {
        while (true) {
            for (Map.Entry<String, JsonObject> each : wanted.entrySet()) {
                Files.writeString(
                        sandbox.home.resolve(each.getKey() + ".tf.json"),
                        "{\"resource\": {\"%s\": {\"%s\": %s}}}"
                                .formatted(cases.get(each.getKey()).type().typeName(), each.getKey(), each.getValue()));
            }
            Sandbox.Result plan = terraform.run("plan", "-json", "-out=plan", "-refresh=false");
            List<JsonObject> messages = plan.output()
                    .lines()
                    .map(line -> JsonParser.parseString(line).getAsJsonObject())
                    .toList();
            if (plan.status() == 0) {
                messages.stream()
                        .filter(message -> message.has("change"))
                        .forEach(message -> checkAction(step, message.getAsJsonObject("change"), wanted));
                return;
            }
            Map<String, String> errors = new HashMap<>();
            messages.stream()
                    .filter(message -> message.get("@level").getAsString().equals("error"))
                    .map(message -> message.getAsJsonObject("diagnostic"))
                    .peek(error ->
                            assertThat(error.has("range")).as("%s", error).isTrue())
                    .forEach(error -> errors.merge(
                            error.getAsJsonObject("range")
                                    .get("filename")
                                    .getAsString()
                                    .replace(".tf.json", ""),
                            error.get("summary").getAsString()
                                    + error.get("detail").getAsString(),
                            String::concat));
            errors.forEach((id, text) -> {
                SchemaCase refused = cases.get(id);
                // Without its only attribute, it is the block that is missing.
                boolean named = text.contains(refused.attribute().name())
                        || (step == Step.REMOVE
                                && refused.toString().contains(".target_size.")
                                && text.contains("target_size"));
                if (step.compareTo(Step.CHANGE) <= 0 || !named) {
                    faults.add(refused + " " + text);
                }
            });
            assertThat(faults).as("step %s", step).isEmpty();
            assertThat(errors.keySet())
                    .as(plan.output())
                    .isNotEmpty()
                    .noneMatch(id -> wanted.get(id).equals(applied.get(id)));
            errors.keySet().forEach(id -> wanted.put(id, applied.get(id)));
        }
    }

    private void checkAction(Step step, JsonObject change, Map<String, JsonObject> wanted) {
        SchemaCase each = cases.get(
                change.getAsJsonObject("resource").get("resource_name").getAsString());
        boolean replaces = change.get("action").getAsString().equals("replace");
        boolean must = MUST_REPLACE.matcher(each.toString()).matches()
                && !NEVER_REPLACES.matcher(each.toString()).matches();
        if (replaces
                ? !must
                : must && step == Step.CHANGE && !wanted.get(each.id()).equals(applied.get(each.id()))) {
            faults.add(each + " plans " + change.get("action"));
        }
    }

    private void checkServer(Connection server, SchemaCase each, JsonObject configuration) {
        each.mismatch(server, configuration).ifPresent(problem -> faults.add(each + " " + problem));
    }
}
