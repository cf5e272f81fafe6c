package dev.drover.hcl;

import com.google.common.base.Splitter;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Kind;
import dev.drover.resources.Problems;
import dev.drover.resources.Updates;
import dev.drover.v1.FieldRules.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** One Terraform resource type, and the kind of resource behind it. */
public final class HclResource<T extends Message> {
    private final String typeName;
    private final Kind<T> kind;
    private final Scope scope;
    private final Block schema;
    private final List<String> inheritedLocation;

    /** @param locals members beyond those that its message gives*/
    HclResource(String typeName, Kind<T> kind, Scope scope, List<Member> locals) {
        this.typeName = typeName;
        this.kind = kind;
        this.scope = scope;
        List<Member> members = new ArrayList<>(
                new Blocks(scope).of(kind.prototype().getDescriptorForType()).members());
        members.add(alias("self_link", kind, "path", ValueType.Primitive.STRING));
        members.addAll(locals);
        if (locals.stream().anyMatch(member -> member.name().equals("name_prefix"))) {
            members.replaceAll(member -> member.name().equals("name")
                    ? new Member("name", Member.Mode.DEFAULTED, member.type(), member.route(), 1)
                    : member);
        }
        schema = new Block(members);
        inheritedLocation = members.stream()
                .filter(member -> member.mode() == Member.Mode.DEFAULTED
                        && Set.of("project", "zone", "region").contains(member.name()))
                .map(Member::name)
                .toList();
    }

    /** An output under the name that Google's provider has for it. */
    static Member alias(String name, Kind<?> kind, String field, ValueType type) {
        List<FieldDescriptor> route = new ArrayList<>();
        for (String step : Splitter.on('.').split(field)) {
            route.add((route.isEmpty()
                            ? kind.prototype().getDescriptorForType()
                            : route.getLast().getMessageType())
                    .findFieldByName(step));
        }
        return new Member(name, Member.Mode.COMPUTED, type, List.copyOf(route), 0);
    }

    public String typeName() {
        return typeName;
    }

    public Kind<T> kind() {
        return kind;
    }

    public Block schema() {
        return schema;
    }

    /** The parts of its location that the provider's settings supply when a configuration leaves them out. */
    public List<String> inheritedLocation() {
        return inheritedLocation;
    }

    /** The configuration with a value for each part of the location that it leaves out. */
    public Value.Obj located(Value config, Function<String, Value> fallback) {
        Value.Obj located = (Value.Obj) config;
        for (String name : inheritedLocation()) {
            if (config.get(name).isNull()) {
                located = located.with(name, fallback.apply(name));
            }
        }
        return located;
    }

    /** Whether a resource of its kind is zonal, regional or global, as this type's are. */
    public boolean covers(T resource) {
        return switch (scope) {
            case ZONAL, GLOBAL -> Fields.text(resource, "region").isEmpty();
            case REGIONAL -> !Fields.text(resource, "region").isEmpty();
            default -> true;
        };
    }

    /** The top-level members in which a change needs a new resource. */
    public Set<String> replacedBy(Value prior, Value planned) {
        T written = kind.normalize(decode(prior, new Problems()));
        // What either side leaves to the server is no change.
        T after = kind.cast(Updates.keep(written, kind.normalize(decode(planned, new Problems()))));
        T before = kind.cast(Updates.keep(after, written));
        Set<String> names = new TreeSet<>();
        Updates.immutableChanges(before, after)
                .keySet()
                .forEach(field -> names.add(
                        ((FieldPath.Field) spell(field, planned).name().steps().getFirst()).name()));
        Value stored = encode(before);
        Value wanted = encode(after);
        for (Member member : schema.members()) {
            String name = member.name();
            boolean fixed = member.rules().getImmutable()
                    || (!kind.isUpdatable() && !member.isLocal() && member.mode() != Member.Mode.COMPUTED);
            if (fixed
                    && (!planned.get(name).isWhollyKnown() || !stored.get(name).equals(wanted.get(name)))) {
                names.add(name);
            }
        }
        // After an import the state has no prefix, but the name may well fit it.
        Value prefix = planned.get("name_prefix");
        if (prefix.isUnknown() || !prior.get("name").textOrEmpty().startsWith(prefix.textOrEmpty())) {
            names.add("name_prefix");
        }
        return names;
    }

    public Value.Obj encode(T resource) {
        return Encoder.encode(schema, resource);
    }

    /** A stored resource as someone would have written it: without the blocks that hold only defaults. */
    public Value.Obj asWritten(T resource) {
        Value.Obj written = encode(resource);
        Value stored = asStored(written);
        for (Member member : schema.members()) {
            Value.Obj without = written.with(member.name(), member.absent());
            if (member.mode() == Member.Mode.OPTIONAL && asStored(without).equals(stored) && member.isBlock()) {
                written = without;
            }
        }
        return written;
    }

    public T decode(Value value, Problems problems) {
        Message.Builder message = kind.prototype().newBuilderForType();
        new Decoder(problems).decode(schema, value, message, FieldPath.ROOT);
        return kind.cast(message.build());
    }

    /** The value as it would come back from a server that had stored it. */
    public Value.Obj asStored(Value value) {
        return encode(kind.normalize(decode(value, new Problems())));
    }

    public Spelling spell(FieldPath field, Value config) {
        return Spelling.of(field, schema, config);
    }
}
