package dev.drover.compute;

import com.google.common.collect.Sets;
import dev.drover.resources.Kind;
import java.util.Set;

/** The kinds of location in which a method exists, as paths begin them. */
final class Scope {
    static final Set<String> PROJECT = Set.of("");
    static final Set<String> GLOBAL = Set.of("global");
    static final Set<String> ZONAL = Set.of("zones", "aggregated");
    static final Set<String> REGIONAL = Set.of("regions", "aggregated");
    static final Set<String> LOCAL = Sets.union(ZONAL, REGIONAL);
    static final Set<String> ANY = Sets.union(LOCAL, GLOBAL);

    private Scope() {}

    static Set<String> of(Kind<?> kind) {
        if (kind.mayBeGlobal()) {
            return Sets.union(GLOBAL, REGIONAL);
        }
        return kind.has("zone") && kind.has("region") ? LOCAL : kind.has("zone") ? ZONAL : REGIONAL;
    }
}
