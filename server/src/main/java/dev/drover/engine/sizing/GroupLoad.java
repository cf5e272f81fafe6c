package dev.drover.engine.sizing;

import dev.drover.engine.group.Roster;
import dev.drover.engine.group.Serving;
import dev.drover.state.EmulatedLoad;
import dev.drover.state.Series;
import dev.drover.v1.Backend;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A group's instances, and all that has been measured about them.
 *
 * @param shrunkAt when the autoscaler last lowered the size
 * @param unreachableSince for a zone that cannot be reached
 * @param backends the group's entry in each backend service that it is in
 * @param emulated present in an emulator
 */
public record GroupLoad(
        int targetSize,
        long shrunkAt,
        Roster instances,
        Serving serving,
        ToLongFunction<String> unreachableSince,
        Collection<Series> series,
        List<Backend> backends,
        Optional<EmulatedLoad> emulated) {}
