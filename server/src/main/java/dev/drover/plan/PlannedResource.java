package dev.drover.plan;

import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import dev.drover.hcl.Block;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.HclResource;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Kind;
import dev.drover.resources.Problems;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A resource in the shape of Drover's provider, with its links followed.
 *
 * @param guarded the same with what is sensitive, and all metadata and scripts, made unknown
 * @param prior null if it is new
 * @param written the top-level names that its configuration sets; none for a state
 * @param unsettled why it cannot be loaded: each link that could not be followed, as an error, and each value that matters and is not known yet
 */
public record PlannedResource(
        String address,
        HclResource<?> type,
        Value.Obj config,
        Value.Obj guarded,
        Value prior,
        boolean replaced,
        Set<String> written,
        List<Complaint> unsettled) {
    /** Begins the names that stand in for those of sensitive schedules. */
    public static final String HIDDEN_NAME = "sensitive-";

    public Kind<?> kind() {
        return type.kind();
    }

    public String path() {
        return kind().path(message(type, config));
    }

    /** Normalized, and without what is unknown. */
    static <T extends Message> T message(HclResource<T> type, Value value) {
        return type.kind().normalize(type.decode(value, new Problems()));
    }

    /** What can be shown or stored: the settings that sizing and placement need, and no secret beyond those. */
    public Message loadable() {
        return message(type, merge(type.schema(), config, guarded));
    }

    private static Value merge(Block block, Value real, Value guarded) {
        return block.build(member -> {
            Value value = real.get(member.name());
            Value shown = guarded.isUnknown() ? guarded : guarded.get(member.name());
            if (value.equals(shown)) {
                return value;
            }
            if (member.rules().getStoredOnly()
                    || Conversion.isPrivate(member)
                    || member.name().equals("description")) {
                return member.absent();
            }
            if (!member.isBlock() || member.isLocal()) {
                return value;
            }
            List<Value> items = value.elements();
            return member.type()
                    .collect(IntStream.range(0, items.size())
                            .mapToObj(i -> {
                                Value.Obj item = (Value.Obj) merge(
                                        member.nested().orElseThrow(),
                                        items.get(i),
                                        shown.isUnknown()
                                                ? shown
                                                : Iterables.get(shown.elements(), i, Missing.UNKNOWN));
                                return member.isKeyed() && shown.isUnknown()
                                        ? item.with("name", new Value.Text(HIDDEN_NAME + (i + 1)))
                                        : (Value) item;
                            })
                            .toList());
        });
    }
}
