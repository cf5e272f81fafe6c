package dev.drover.engine.capacity;

import dev.drover.state.Instance;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much room is held. It is the sum of the stored instances' claims, so a claim and its instance commit together. A
 * {@link #fork} takes one pass's tentative claims without touching its base.
 */
public final class Ledger {
    private final @Nullable Ledger base;
    private final Map<String, Integer> held = new HashMap<>();

    public Ledger() {
        this(null);
    }

    private Ledger(@Nullable Ledger base) {
        this.base = base;
    }

    public Ledger fork() {
        return new Ledger(this);
    }

    /** Books the change from one state of an instance to the next; null is no instance. */
    public void move(@Nullable Instance before, @Nullable Instance after) {
        book(before, -1);
        book(after, 1);
    }

    private void book(@Nullable Instance instance, int count) {
        if (instance != null && instance.hasClaim()) {
            held.merge(instance.getClaim().getZone(), count, Integer::sum);
        }
    }

    public int used(String zone) {
        return held.getOrDefault(zone, 0) + (base == null ? 0 : base.used(zone));
    }
}
