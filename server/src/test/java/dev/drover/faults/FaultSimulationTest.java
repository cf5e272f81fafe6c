package dev.drover.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.control.AsServer;
import dev.drover.control.access.Caller;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code bin/faults} runs more seeds, or one again. */
@ExtendWith(AsServer.class)
class FaultSimulationTest {
    private static final long FIRST = Long.getLong("firstSeed", 0);
    private static final long COUNT = Long.getLong("seeds", 300);

    @Test
    void nothingIsLostDoubledLeakedOrOverALimitAndAllConverges() {
        List<AssertionError> failures = LongStream.range(FIRST, FIRST + COUNT)
                .parallel()
                .boxed()
                .flatMap(seed -> failure(seed).stream())
                .unordered()
                .limit(5)
                .toList();

        assertThat(failures).isEmpty();
        System.out.println(COUNT + " seeds passed");
    }

    private static Optional<AssertionError> failure(long seed) {
        World world = new World(seed);
        try {
            Caller.SERVER.run(world::run);
            return Optional.empty();
        } catch (AssertionError | RuntimeException e) {
            return Optional.of(new AssertionError(
                    "Seed " + seed + ": " + e + (COUNT == 1 ? "\nafter: " + String.join("; ", world.story()) : ""), e));
        }
    }

    @Test
    void aSeedGivesTheSameStoryEachTime() {
        List<List<String>> stories = Stream.generate(() -> new World(7))
                .limit(2)
                .peek(World::run)
                .map(World::story)
                .toList();

        assertThat(stories.getFirst()).isEqualTo(stories.getLast());
    }
}
