package dev.drover.engine.group;

import dev.drover.v1.Reason;

final class Reasons {
    private Reasons() {}

    static Reason of(Reason.Cause cause, Reason.Rule rule) {
        return of(cause, rule, 0);
    }

    static Reason of(Reason.Cause cause, Reason.Rule rule, int zoneSize) {
        return Reason.newBuilder()
                .setCause(cause)
                .setRule(rule)
                .setZoneSize(zoneSize)
                .build();
    }
}
