package dev.drover.terraform;

import dev.drover.hcl.Block;
import dev.drover.hcl.Member;
import dev.drover.hcl.Member.Mode;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How a configuration, a prior state and the server's answer combine into the values that Terraform insists on. */
final class States {
    private States() {}

    /**
     * The configuration with its defaults filled in, and what the server chooses taken from the prior state. Where it only
     * spells a reference otherwise than the prior state does, as after an import, the prior spelling stays.
     *
     * @param wanted the configuration as the server would store it
     * @param stored the same for the prior state
     */
    static Value.Obj plan(Block block, Value config, Value prior, Supplier<Value> wanted, Supplier<Value> stored) {
        return block.build(member -> {
            String name = member.name();
            Value written = config.get(name);
            Value before = prior.get(name);
            if (member.isBlock()) {
                return mapBlocks(
                        member,
                        written,
                        (item, i) -> item.isUnknown()
                                ? item
                                : plan(
                                        member.nested().orElseThrow(),
                                        item,
                                        at(before, i),
                                        () -> at(wanted.get().get(name), i),
                                        () -> at(stored.get().get(name), i)));
            }
            if (!written.isNull()) {

                boolean respelled = !member.rules().getRefersTo().isEmpty()
                        && written.isWhollyKnown()
                        && !before.isNull()
                        && !before.equals(written)
                        && !wanted.get().get(name).isNull()
                        && wanted.get().get(name).equals(stored.get().get(name));
                return respelled || isSameDouble(before, written) ? before : written;
            }
            if (member.isLocal() || member.mode() == Mode.OPTIONAL || member.mode() == Mode.REQUIRED) {
                return Missing.NULL;
            }
            if (member.rules().getDerived()) {
                boolean derivable = block.members().stream()
                        .noneMatch(other ->
                                !other.isBlock() && config.get(other.name()).isUnknown());
                return derivable ? wanted.get().get(name) : Missing.UNKNOWN;
            }
            if (!member.fallback().isNull()) {
                return member.fallback();
            }
            return prior.isNull() ? Missing.UNKNOWN : before;
        });
    }

    /** The server holds a double, so after an import 2 / 3 has fewer digits than the configuration gives it. */
    private static boolean isSameDouble(Value before, Value written) {
        return before instanceof Value.Num(BigDecimal stored)
                && written instanceof Value.Num(BigDecimal given)
                && given.scale() > stored.scale()
                && stored.doubleValue() == given.doubleValue();
    }

    /** A plan that changes something cannot promise what the status will be afterwards. */
    static Value withStatusUnknown(Block block, Value planned) {
        return block.build(member -> member.rules().getChanging() ? Missing.UNKNOWN : planned.get(member.name()));
    }

    /** The plan, exactly, with its unknown values taken from the server's answer. */
    static Value complete(Block block, Value planned, Value actual) {
        return block.build(member -> {
            Value value = planned.get(member.name());
            if (member.isBlock() && !value.isWhollyKnown()) {
                return mapBlocks(
                        member,
                        value,
                        (item, i) -> complete(member.nested().orElseThrow(), item, at(actual.get(member.name()), i)));
            }
            return value.isUnknown() ? actual.get(member.name()) : value;
        });
    }

    /**
     * The state after a refresh. Wherever the server holds what the prior state would have made it hold, the prior
     * spelling stays: a short name, an empty list, a block left to its defaults. Everything else is drift.
     *
     * @param expected the prior state as the server would have stored it
     */
    static Value refresh(Block block, Value prior, Value expected, Value actual) {
        return block.build(member -> {
            String name = member.name();
            if (member.mode() == Mode.COMPUTED && !member.isLocal()) {
                return actual.get(name);
            }
            // An empty value leaves the choice to the server, as no value does.
            boolean leftToServer = member.rules().getKept()
                    && (prior.get(name).equals(new Value.Text(""))
                            || (member.field().isRepeated()
                                    && prior.get(name).equals(member.type().collect(List.of()))));
            if (member.isLocal()
                    || (leftToServer && !member.isBlock())
                    || expected.get(name).equals(actual.get(name))) {
                return prior.get(name);
            }
            if (!member.isBlock()) {
                return actual.get(name);
            }
            return mapBlocks(member, actual.get(name), (item, i) -> {
                Value before = counterpart(member, prior.get(name), item, i);
                return before.isNull()
                        ? item
                        : refresh(
                                member.nested().orElseThrow(),
                                before,
                                counterpart(member, expected.get(name), item, i),
                                item);
            });
        });
    }

    private static Value counterpart(Member member, Value blocks, Value item, int index) {
        if (!member.isKeyed()) {
            return at(blocks, index);
        }
        return blocks.elements().stream()
                .filter(other -> other.get("name").equals(item.get("name")))
                .findFirst()
                .orElse(Missing.NULL);
    }

    private static Value at(Value blocks, int index) {
        return blocks instanceof Value.Seq(List<Value> items) && index < items.size() ? items.get(index) : Missing.NULL;
    }

    private static Value mapBlocks(Member member, Value blocks, BiFunction<Value, Integer, Value> edit) {
        if (!(blocks instanceof Value.Seq || blocks instanceof Value.Bag)) {
            return blocks;
        }
        List<Value> items = blocks.elements();
        return member.type()
                .collect(IntStream.range(0, items.size())
                        .mapToObj(i -> edit.apply(items.get(i), i))
                        .toList());
    }
}
