package dev.drover.control.catalog;

import dev.drover.control.state.Fleet;
import dev.drover.v1.Quota;
import org.jspecify.annotations.Nullable;

final class QuotaSteward implements Steward<Quota> {
    private final Fleet fleet;

    QuotaSteward(Fleet fleet) {
        this.fleet = fleet;
    }

    @Override
    public Quota admit(Quota quota, @Nullable Quota stored) {
        new Places(fleet).checkLocation(quota);
        return quota;
    }

    @Override
    public Quota present(Quota quota) {
        return quota.toBuilder().setUsage(fleet.ledger().usage(quota)).build();
    }
}
