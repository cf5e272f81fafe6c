package dev.drover.hcl;

import dev.drover.resources.FieldPath;
import java.util.List;

/**
 * A field's path as HCL spells it.
 *
 * @param name for messages
 * @param pointer as far as Terraform can follow it to a line of the configuration
 */
public record Spelling(FieldPath name, FieldPath pointer) {
    static Spelling of(FieldPath field, Block root, Value config) {
        FieldPath name = FieldPath.ROOT;
        FieldPath pointer = FieldPath.ROOT;
        FieldPath reached = FieldPath.ROOT;
        boolean pointing = true;
        Block block = root;
        Value object = config;
        while (true) {
            FieldPath from = reached;
            Member member = block.members().stream()
                    .filter(each -> !each.isLocal()
                            && (field.startsWith(each.pathFrom(from)) || isFlattenedInto(each, from, field)))
                    .findFirst()
                    .orElse(null);
            if (member == null) {
                return new Spelling(name.steps().isEmpty() ? field : name, pointer);
            }
            reached = member.pathFrom(from);
            name = name.field(member.name());
            List<Value> blocks = object.get(member.name()).elements();
            FieldPath.Step next = reached.steps().size() < field.steps().size()
                    ? field.steps().get(reached.steps().size())
                    : null;
            if (next instanceof FieldPath.Index || next instanceof FieldPath.Key) {
                reached = reached.then(next);
                name = member.type() instanceof ValueType.SetOf && next instanceof FieldPath.Index
                        ? name
                        : name.then(next);
            }
            if (!member.isBlock()) {
                return new Spelling(name, pointing ? pointer.field(member.name()) : pointer);
            }
            // Terraform does not say which of a set's blocks is which, and a wrong line is worse than the enclosing
            // one.
            pointing &= !(member.type() instanceof ValueType.SetOf) || blocks.size() == 1;
            int index = next instanceof FieldPath.Index(int position) && pointing ? position : 0;
            if (pointing && index < blocks.size()) {
                pointer = pointer.field(member.name()).index(index);
                object = blocks.get(index);
            } else {
                pointing = false;
            }
            block = member.nested().orElseThrow();
        }
    }

    /** Whether the path names a message that HCL has only as its flattened fields. */
    private static boolean isFlattenedInto(Member member, FieldPath block, FieldPath field) {
        return field.steps().size() > block.steps().size()
                && member.pathFrom(block).startsWith(field);
    }
}
