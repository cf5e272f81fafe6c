package dev.drover.hcl;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The attributes and nested blocks of a resource, or of one of its blocks. */
public record Block(List<Member> members) {
    public Value.Obj build(Function<Member, Value> valueOf) {
        Map<String, Value> entries = LinkedHashMap.newLinkedHashMap(members.size());
        members.forEach(member -> entries.put(member.name(), valueOf.apply(member)));
        return new Value.Obj(entries);
    }

    public ValueType type() {
        return new ValueType.ObjectOf(this);
    }
}
