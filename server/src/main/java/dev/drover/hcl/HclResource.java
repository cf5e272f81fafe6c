package dev.drover.hcl;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Kind;
import dev.drover.resources.Problem;
import dev.drover.resources.Problems;
import dev.drover.v1.FieldRules.Scope;
import java.util.ArrayList;
import java.util.List;

/** One Terraform resource type, and the kind of resource behind it. */
public final class HclResource<T extends Message> {
    private final String typeName;
    private final Kind<T> kind;
    private final Block schema;

    /** @param locals members that the server does not store*/
    HclResource(String typeName, Kind<T> kind, Scope scope, List<Member> locals) {
        this.typeName = typeName;
        this.kind = kind;
        List<Member> members = new ArrayList<>(
                new Blocks(scope).of(kind.prototype().getDescriptorForType()).members());
        FieldDescriptor path = kind.prototype().getDescriptorForType().findFieldByName("path");
        members.add(new Member("self_link", Member.Mode.COMPUTED, ValueType.Primitive.STRING, List.of(path), 0));
        members.addAll(locals);
        schema = new Block(members);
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

    public boolean has(String member) {
        return schema.members().stream().anyMatch(each -> each.name().equals(member));
    }

    /** Whether the API can change it at all. */
    public boolean isUpdatable() {
        return kind.prototype()
                        .getDescriptorForType()
                        .getFile()
                        .getServices()
                        .getFirst()
                        .findMethodByName("Update")
                != null;
    }

    public Value.Obj encode(T resource) {
        return Encoder.encode(schema, resource);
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

    /** Every problem that can be found with no server. */
    public List<Problem> validate(Value config) {
        Problems problems = new Problems();
        kind.validate(kind.normalize(decode(config, problems)), problems);
        return problems.list();
    }

    public Spelling spell(FieldPath field, Value config) {
        return Spelling.of(field, schema, config);
    }
}
