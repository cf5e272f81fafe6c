package dev.drover.plan;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.drover.hcl.Block;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Member;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Kinds;
import dev.drover.v1.FieldRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Turns one shown resource into a value of Drover's schema. */
final class Conversion {
    /** Gives the path of what a link means, or nothing if that cannot be told. */
    interface Linker {
        Optional<String> follow(String collection, JsonElement expression, boolean known);
    }

    /** The same place in each of the trees that describe a resource. */
    private record Spot(
            JsonElement value, JsonElement unknown, JsonElement sensitive, JsonElement expression, String name) {
        Spot member(String member) {
            return new Spot(
                    Trees.at(value, member),
                    Trees.at(unknown, member),
                    Trees.at(sensitive, member),
                    Trees.at(expression, member),
                    name.isEmpty() ? member : name + "." + member);
        }
    }

    private static final Set<String> PRIVATE =
            Set.of("metadata", "metadata_startup_script", "env", "secret_env", "command", "prometheus");

    /** Where these are unknown a stand-in will do. */
    private static final Set<String> IMMATERIAL = Set.of(
            "name",
            "name_prefix",
            "base_instance_name",
            "description",
            "project",
            "version.name",
            "auto_healing_policies.health_check");

    /** What Google's balancers take besides managed groups. */
    private static final Pattern OTHER_BACKEND =
            Pattern.compile("/networkEndpointGroups/|network_endpoint_group\\.|google_compute_instance_group\\.");

    private final ShownResource resource;
    private final HclResource<?> type;
    private final Spot root;
    private final Linker linker;
    private final Set<Complaint> unsettled = new LinkedHashSet<>();

    private final boolean exact;
    private final Predicate<JsonElement> isKnown;

    /**
     * @param exact whether the values are just those that were written
     * @param isKnown whether all that an expression refers to is known already
     */
    Conversion(
            ShownResource resource,
            HclResource<?> type,
            JsonElement expressions,
            boolean exact,
            Predicate<JsonElement> isKnown,
            Linker linker) {
        this.exact = exact;
        this.isKnown = isKnown;
        this.resource = resource;
        this.type = type;
        this.linker = linker;
        root = new Spot(resource.values(), resource.unknown(), resource.sensitive(), expressions, "");
    }

    static boolean isPrivate(Member member) {
        return PRIVATE.contains(member.name()) || member.rules().getDiscarded();
    }

    List<Complaint> unsettled() {
        return List.copyOf(unsettled);
    }

    Value.Obj convert(boolean guarded) {
        return object(type.schema(), root, guarded, !type.kind().equals(Kinds.TEMPLATE));
    }

    /** @param matters whether an unknown value here keeps the resource from being loaded */
    private Value.Obj object(Block block, Spot object, boolean guarded, boolean matters) {
        return block.build(member -> {
            Spot spot = object.member(member.name());
            boolean material = (matters || member.name().equals("machine_type"))
                    && !member.rules().getStoredOnly()
                    && !isPrivate(member)
                    && !member.isLocal()
                    && !IMMATERIAL.contains(spot.name());
            if (member.mode() == Member.Mode.COMPUTED) {
                return Missing.NULL;
            }
            Value value = member.isBlock() && !member.isLocal()
                    ? blocks(member, spot, guarded, material)
                    : attribute(member, spot, material);
            boolean sensitive = isPrivate(member)
                    || ((member.isBlock() && !member.isKeyed())
                            ? Trees.isTrue(spot.sensitive())
                            : Trees.hasMark(spot.sensitive()));
            return guarded && sensitive && !value.equals(member.absent()) ? Missing.UNKNOWN : value;
        });
    }

    private Value blocks(Member member, Spot spot, boolean guarded, boolean material) {
        if (Trees.isTrue(spot.unknown())) {
            // Google's provider leaves some blocks to its server.
            boolean computed = resource.isGoogles()
                    && spot.expression().isJsonNull()
                    && member.mode() != Member.Mode.REQUIRED
                    && !member.isKeyed();
            return computed ? member.absent() : unknown(spot, material);
        }

        List<Value> items = new ArrayList<>();
        for (int i = 0; i < Trees.items(spot.value()).size(); i++) {
            JsonElement value = Trees.at(spot.value(), i);
            JsonElement expression = expressionOf(member, spot, i);
            if (resource.isGoogles() && isOtherBackend(value, expression)) {
                continue;
            }
            Value.Obj item = object(
                    member.nested().orElseThrow(),
                    new Spot(
                            value, Trees.at(spot.unknown(), i), Trees.at(spot.sensitive(), i), expression, spot.name()),
                    guarded,
                    material);
            // The block needs one of its two amounts, so where both show a zero, that was meant.
            boolean zero = member.name().equals("max_scaled_in_replicas")
                    && item.get("fixed").isNull()
                    && item.get("percent").isNull()
                    && Trees.text(Trees.at(value, "fixed")).equals("0");
            items.add(zero ? item.with("fixed", Value.of(0)) : item);
        }
        return member.type().collect(items);
    }

    /** The written block that one of the shown ones came from, or {@link Configuration#OPAQUE} if that cannot be told. */
    private static JsonElement expressionOf(Member member, Spot blocks, int index) {
        List<JsonElement> written = Trees.items(blocks.expression());
        List<JsonElement> values = Trees.items(blocks.value());
        if (written.isEmpty()) {
            return Trees.isTrue(blocks.expression()) ? Configuration.OPAQUE : JsonNull.INSTANCE;
        }
        if (written.size() != values.size()) {
            return Configuration.OPAQUE;
        }
        if (!(member.type() instanceof ValueType.SetOf)) {
            return written.get(index);
        }
        // A set's blocks are shown in another order than they were written. Among equal ones the order does not matter.
        JsonElement value = values.get(index);
        List<JsonElement> candidates =
                written.stream().filter(expression -> agrees(expression, value)).toList();
        return candidates.size() == Collections.frequency(values, value)
                ? candidates.get(Collections.frequency(values.subList(0, index), value))
                : Configuration.OPAQUE;
    }

    private static boolean isOtherBackend(JsonElement value, JsonElement expression) {
        return OTHER_BACKEND
                .matcher(Trees.at(value, "group") + " " + Trees.at(expression, "group", "references"))
                .find();
    }

    private static boolean agrees(JsonElement expressions, JsonElement value) {
        return expressions instanceof JsonObject object
                && object.entrySet().stream().allMatch(each -> {
                    JsonElement constant = Trees.at(each.getValue(), "constant_value");
                    return !constant.isJsonPrimitive()
                            || Trees.text(constant).equals(Trees.text(Trees.at(value, each.getKey())));
                });
    }

    private Value attribute(Member member, Spot spot, boolean material) {
        boolean known = !Trees.hasMark(spot.unknown());
        // An expression of known values gives a known value, so this one gave null, and the provider will choose.
        if (!known && isKnown.test(spot.expression())) {
            return Missing.NULL;
        }
        if (!member.rules().getRefersTo().isEmpty() && (!known || spot.value().isJsonPrimitive())) {
            Optional<Value> link = linker.follow(member.rules().getRefersTo(), spot.expression(), known)
                    .map(Value.Text::new);
            if (link.isPresent()) {
                return member.field().isRepeated() ? member.type().collect(List.of(link.get())) : link.get();
            }
            if (!known && material) {
                unsettled.add(Complaint.error(
                        "Cannot follow " + spot.name(),
                        "The plan does not show which resource it means, as when it goes through a local, a dynamic block or a computed index. Give the configuration's folder in place of its JSON, or add --link '"
                                + resource.address() + "=ADDRESS'."));
            }
            return known ? Value.ofJson(spot.value()) : Missing.UNKNOWN;
        }
        if (!known) {
            // With no expression it is the provider's to choose. No part of an autoscaling policy is, for Google's.
            boolean chosen = spot.expression().isJsonNull()
                    && member.mode() != Member.Mode.REQUIRED
                    && !(resource.isGoogles() && spot.name().startsWith("autoscaling_policy"));
            return chosen ? Missing.NULL : unknown(spot, material);
        }
        Value value = member.type().conform(Value.ofJson(spot.value()));
        boolean written = exact
                || (spot.expression() instanceof JsonObject expression
                        && Trees.at(expression, "constant_value").isJsonPrimitive());
        return resource.isGoogles() && (value.equals(new Value.Text("")) || (!written && isPlaceholder(member, value)))
                ? Missing.NULL
                : value;
    }

    /** Google's provider shows a zero for much that was never set. */
    private static boolean isPlaceholder(Member member, Value value) {
        FieldRules rules = member.rules();
        boolean zeroIsUnset = rules.getMin() > 0
                || rules.hasAbove()
                || member.name().equals("stabilization_period")
                || member.name().endsWith("percent")
                || member.name().equals("fixed");
        return zeroIsUnset && !rules.getRequired() && value.equals(Value.of(0));
    }

    private Value unknown(Spot spot, boolean material) {
        if (material) {
            unsettled.add(Complaint.warning(
                    spot.name() + " is not known until apply",
                    "Give the configuration's folder in place of its JSON, or apply what it depends on first.",
                    FieldPath.ROOT));
        }
        return Missing.UNKNOWN;
    }
}
