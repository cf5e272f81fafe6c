package dev.drover.rehearse.standin;

import static org.msgpack.value.ValueFactory.newArray;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.drover.tfplugin.Wire;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;

/** Google's provider reads some values back in another spelling than it was given, which a later plan would show as a change. */
final class Spellings {
    private static final Pattern SHORT_LINK = Pattern.compile("(projects|global|regions|zones)/.+");

    private Spellings() {}

    /** The later state, in the earlier one's spelling wherever they mean the same. */
    static Wire.Packed keep(Wire.Packed earlier, Wire.Packed later) throws IOException {
        return Packs.pack(keep(Packs.unpack(earlier), Packs.unpack(later)));
    }

    private static Value keep(Value earlier, Value later) {
        if (earlier.isNilValue()) {
            return later.equals(ValueFactory.emptyArray()) || later.equals(ValueFactory.emptyMap()) ? earlier : later;
        }
        if (later.isMapValue()) {
            Map<String, Value> before = Packs.members(earlier);
            return Packs.object(Maps.transformEntries(
                    Packs.members(later),
                    (name, value) -> before.containsKey(name) ? keep(before.get(name), value) : value));
        }
        if (later.isArrayValue()
                && Packs.items(earlier).size() == Packs.items(later).size()) {
            return newArray(Streams.zip(Packs.items(earlier).stream(), Packs.items(later).stream(), Spellings::keep)
                    .toList());
        }
        return isShortFor(earlier, later) || isShortFor(later, earlier) ? earlier : later;
    }

    private static boolean isShortFor(Value link, Value whole) {
        return SHORT_LINK.matcher(Packs.text(link)).matches()
                && Packs.text(whole).endsWith("/" + Packs.text(link));
    }
}
