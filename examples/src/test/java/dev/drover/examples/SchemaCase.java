package dev.drover.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.hcl.Block;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.HclResources;
import dev.drover.hcl.Member;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.resources.Fields;
import dev.drover.resources.Paths;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.InstanceGroupManager;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Redistribution;
import dev.drover.v1.ResourcePolicy;
import dev.drover.v1.TcpProbe;
import dev.drover.v1.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One attribute of one resource type, and configurations in which only it varies. */
record SchemaCase(String id, HclResource<?> type, List<Member> route) {
    /** By a pattern for "type path": two valid values, and what else they need. The first match counts. */
    private static final JsonObject SAMPLES = samples();

    private static JsonObject samples() {
        try {
            return JsonParser.parseString(com.google.common.io.Resources.toString(
                            SchemaCase.class.getResource("/schema-samples.json"), UTF_8))
                    .getAsJsonObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<SchemaCase> all() {
        List<SchemaCase> all = new ArrayList<>();
        HclResources.ALL.forEach(type -> collect(type, type.schema(), List.of(), all));
        return all;
    }

    private static void collect(HclResource<?> type, Block block, List<Member> above, List<SchemaCase> all) {
        for (Member member : block.members()) {
            List<Member> route =
                    Stream.concat(above.stream(), Stream.of(member)).toList();
            if (member.isBlock()) {
                // The two templates share their blocks, which only the global one is walked through.
                if (!type.typeName().endsWith("region_instance_template")) {
                    collect(type, member.nested().orElseThrow(), route, all);
                }
            } else if (member.mode() != Member.Mode.COMPUTED) {
                all.add(new SchemaCase("c" + all.size(), type, route));
            }
        }
    }

    static void createFixtures(Connection server) {
        for (String name : List.of("a", "b")) {
            server.resources(InstanceTemplate.getDefaultInstance())
                    .create(InstanceTemplate.newBuilder().setName(name).build());
            server.resources(HealthCheck.getDefaultInstance())
                    .create(HealthCheck.newBuilder()
                            .setName(name)
                            .setTcpHealthCheck(TcpProbe.getDefaultInstance())
                            .build());
            server.resources(ResourcePolicy.getDefaultInstance())
                    .create(ResourcePolicy.newBuilder()
                            .setName(name)
                            .setRegion("us-central1")
                            .setGroupPlacementPolicy(ResourcePolicy.Placement.newBuilder()
                                    .setCollocation(ResourcePolicy.Placement.Collocation.COLLOCATED))
                            .build());
            ensureGroup(server, "default", "zones/us-central1-a", name);
        }
    }

    /** Autoscalers and per-instance configs each need a group beside them. */
    void ensureGroup(Connection server, JsonObject configuration) {
        Stream.of("target", "instance_group_manager", "region_instance_group_manager")
                .filter(configuration::has)
                .forEach(name -> {
                    BiFunction<String, String, String> text = (key, fallback) -> configuration.has(key)
                                    && !configuration.get(key).getAsString().isEmpty()
                            ? configuration.get(key).getAsString()
                            : fallback;
                    String location = type.typeName().contains("region")
                            ? "regions/" + text.apply("region", "us-central1")
                            : "zones/" + text.apply("zone", "us-central1-a");
                    ensureGroup(
                            server,
                            text.apply("project", "default"),
                            location,
                            configuration.get(name).getAsString());
                });
    }

    private static void ensureGroup(Connection server, String project, String location, String name) {
        InstanceGroupManager.Builder group = InstanceGroupManager.newBuilder()
                .setProject(project)
                .setName(name)
                .addVersions(Version.newBuilder().setInstanceTemplate("projects/default/global/instanceTemplates/a"));
        if (location.startsWith("zones")) {
            group.setZone(location);
        } else {
            group.setRegion(location).getUpdatePolicyBuilder().setInstanceRedistributionType(Redistribution.Type.NONE);
        }
        server.resources(group.build()).create(group.build(), "fixture");
    }

    Member attribute() {
        return route.getLast();
    }

    private Optional<JsonElement> listed(String key) {
        return SAMPLES.entrySet().stream()
                .filter(entry -> Pattern.compile(entry.getKey() + "$")
                                .matcher(toString())
                                .find()
                        && entry.getValue().getAsJsonObject().has(key))
                .map(entry -> JsonParser.parseString(
                        entry.getValue().getAsJsonObject().get(key).toString().replace("ID", id)))
                .findFirst();
    }

    JsonElement sample(int which) {
        return listed("values")
                .map(values -> values.getAsJsonArray().get(which))
                .orElseGet(() -> invent(attribute().type(), which));
    }

    private JsonElement invent(ValueType valueType, int which) {
        Member member = attribute();
        return switch (valueType) {
            case ValueType.Primitive.BOOL -> new JsonPrimitive(which == 0);
            case ValueType.Primitive.NUMBER ->
                new JsonPrimitive(
                        member.rules().getMax() == 1
                                ? 0.5 + which / 4.0
                                : member.rules().getMin() + 1 + which);
            case ValueType.Primitive.STRING -> {
                List<String> choices =
                        !member.isLocal() && member.field().getJavaType() == FieldDescriptor.JavaType.ENUM
                                ? Fields.choices(member.field().getEnumType())
                                : List.of("a", "b");
                yield new JsonPrimitive(choices.get(which % choices.size()));
            }
            case ValueType.MapOf _ -> JsonParser.parseString(which == 0 ? "{k: 'a'}" : "{k: 'b', l: 'c'}");
            default -> JsonParser.parseString(which == 0 ? "['a']" : "['b']");
        };
    }

    JsonElement empty() {
        return JsonParser.parseString(
                switch (attribute().type()) {
                    case ValueType.Primitive.BOOL -> "false";
                    case ValueType.Primitive.NUMBER -> "0";
                    case ValueType.Primitive.STRING -> "''";
                    case ValueType.MapOf _ -> "{}";
                    default -> "[]";
                });
    }

    /** With the attribute at a value, or absent. The first configuration has it only if it cannot do without. */
    JsonObject configuration(JsonElement value, boolean first) {
        JsonObject root = required(type.schema(), List.of());
        root.addProperty("name", id);
        listed("with").ifPresent(with -> lay(root, with.getAsJsonObject()));
        JsonObject owner = root;
        for (int i = 0; i < route.size() - 1; i++) {
            JsonObject block = required(route.get(i).nested().orElseThrow(), route.subList(0, i + 1));
            if (owner.get(route.get(i).name()) instanceof JsonArray several) {
                owner = several.get(0).getAsJsonObject();
                continue;
            }
            if (owner.get(route.get(i).name()) instanceof JsonObject given) {
                lay(block, given);
            }
            owner.add(route.get(i).name(), block);
            owner = block;
        }
        if (!value.isJsonNull()) {
            owner.add(attribute().name(), value);
        } else if (!first) {
            owner.remove(attribute().name());
        }
        return root;
    }

    private JsonObject required(Block block, List<Member> above) {
        JsonObject object = new JsonObject();
        for (Member member : block.members()) {
            List<Member> here = Stream.concat(above.stream(), Stream.of(member)).toList();
            if (member.mode() == Member.Mode.REQUIRED) {
                object.add(
                        member.name(),
                        member.isBlock()
                                ? required(member.nested().orElseThrow(), here)
                                : new SchemaCase(id, type, here).sample(0));
            }
        }
        return object;
    }

    private static void lay(JsonObject base, JsonObject top) {
        top.asMap().forEach((name, value) -> {
            if (value.isJsonNull()) {
                base.remove(name);
            } else if (value instanceof JsonObject inner && base.get(name) instanceof JsonObject below) {
                lay(below, inner);
            } else {
                base.add(name, value);
            }
        });
    }

    /** How the server's value differs from the configuration's, which is its default if it is absent or empty. */
    Optional<String> mismatch(Connection server, JsonObject configuration) {
        if (route.getFirst().isLocal()) {
            return Optional.empty();
        }
        Value written = Value.ofJson(configuration);
        Value shown = stored(type, server, written.get("name").textOrEmpty());
        for (Member member : route) {
            written = written.get(member.name());
            shown = shown.get(member.name());
            if (member.isBlock()) {
                written = Iterables.getFirst(written.elements(), written);
                shown = Iterables.getFirst(shown.elements(), Missing.NULL);
            }
        }
        Value expected = attribute().type().conform(written);
        boolean blank = expected.isNull()
                || (Value.ofJson(empty()).equals(written)
                        && attribute().type() != ValueType.Primitive.NUMBER
                        && attribute().type() != ValueType.Primitive.BOOL);
        boolean matches;
        if (attribute().rules().getDiscarded()) {
            matches = shown.isNull();
        } else if (blank) {
            boolean chosenByServer = attribute().rules().getKept()
                    || attribute().rules().getDerived()
                    || listed("chosen").isPresent();
            matches = chosenByServer || shown.equals(attribute().fallback()) || shown.equals(expected);
        } else {
            matches = shown.equals(expected)
                    || (!attribute().rules().getRefersTo().isEmpty()
                            && names(shown).equals(names(expected)));
        }
        return matches ? Optional.empty() : Optional.of("is " + shown + " on the server, not " + expected);
    }

    private static List<String> names(Value references) {
        return Stream.concat(Stream.of(references), references.elements().stream())
                .map(each -> Paths.name(each.textOrEmpty()))
                .toList();
    }

    private static <T extends Message> Value stored(HclResource<T> type, Connection server, String name) {
        return type.encode(Iterables.getOnlyElement(
                server.resources(type.kind().prototype()).list("", name)));
    }

    @Override
    public String toString() {
        return type.typeName() + " " + route.stream().map(Member::name).collect(joining("."));
    }
}
