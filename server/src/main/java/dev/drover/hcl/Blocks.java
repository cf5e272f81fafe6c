package dev.drover.hcl;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.hcl.Member.Mode;
import dev.drover.resources.Fields;
import dev.drover.v1.FieldRules;
import dev.drover.v1.FieldRules.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Derives a block from a message's descriptor. */
final class Blocks {
    private final Scope scope;

    Blocks(Scope scope) {
        this.scope = scope;
    }

    Block of(Descriptor message) {
        List<Member> members = new ArrayList<>();
        if (message.getOptions().getMapEntry()) {
            FieldDescriptor value = message.findFieldByName("value");
            members.add(new Member(
                    "name", Mode.REQUIRED, ValueType.Primitive.STRING, List.of(message.findFieldByName("key")), 0));
            add(value.getMessageType(), "", List.of(value), members);
        } else {
            add(message, "", List.of(), members);
        }
        return new Block(members);
    }

    private void add(Descriptor message, String prefix, List<FieldDescriptor> routeHere, List<Member> members) {
        for (FieldDescriptor field : message.getFields()) {
            FieldRules rules = Fields.rules(field);
            if (rules.getHclHidden()
                    || (rules.getOnly() != Scope.ANY_SCOPE && scope != Scope.ANY_SCOPE && rules.getOnly() != scope)) {
                continue;
            }
            List<FieldDescriptor> route =
                    Stream.concat(routeHere.stream(), Stream.of(field)).toList();
            if (rules.hasHclFlatten()) {
                add(field.getMessageType(), prefix + rules.getHclFlatten(), route, members);
            } else {
                String renamed =
                        scope == Scope.REGIONAL && !rules.getHclRegionalName().isEmpty()
                                ? rules.getHclRegionalName()
                                : rules.getHclName();
                String name = renamed.isEmpty() ? prefix + field.getName() : renamed;
                // A limit on a list is left to validation, whose message names the remedy.
                members.add(
                        new Member(name, mode(field, rules), type(field, rules), route, field.isRepeated() ? 0 : 1));
            }
        }
    }

    private static Mode mode(FieldDescriptor field, FieldRules rules) {
        if (rules.getOutput()) {
            return Mode.COMPUTED;
        }
        if (rules.getRequired()) {
            return Mode.REQUIRED;
        }
        boolean hasDefault =
                rules.getKept() || rules.getDerived() || !rules.getFallback().isEmpty();
        return hasDefault && !Fields.holdsMessages(field) ? Mode.DEFAULTED : Mode.OPTIONAL;
    }

    private ValueType type(FieldDescriptor field, FieldRules rules) {
        if (field.isMapField()) {
            FieldDescriptor value = field.getMessageType().findFieldByName("value");
            return Fields.holdsMessages(value)
                    ? new ValueType.SetOf(of(field.getMessageType()).type())
                    : new ValueType.MapOf(element(value));
        }
        if (rules.getUnordered()) {
            return new ValueType.SetOf(element(field));
        }
        return field.isRepeated() || Fields.holdsMessages(field)
                ? new ValueType.ListOf(element(field))
                : element(field);
    }

    private ValueType element(FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case MESSAGE -> of(field.getMessageType()).type();
            case STRING, ENUM, BYTE_STRING -> ValueType.Primitive.STRING;
            case BOOLEAN -> ValueType.Primitive.BOOL;
            case INT, LONG, FLOAT, DOUBLE -> ValueType.Primitive.NUMBER;
        };
    }
}
