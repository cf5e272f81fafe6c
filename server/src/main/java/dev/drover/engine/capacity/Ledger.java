package dev.drover.engine.capacity;

import dev.drover.resources.Paths;
import dev.drover.state.Claim;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much room is held. It is the sum of the stored claims and reservations, so it commits with them. A {@link #fork}
 * takes one pass's tentative claims without touching its base.
 */
public final class Ledger {
    /** What is counted. */
    private enum Measure {
        ROOM,
        SPOT,
        RESERVED_SLOTS,
        INSTANCES,
        CPUS,
        COMPACT,
        CPU_MHZ,
        MEMORY_MB
    }

    /** Written out, since a record's own methods are slow until the optimizing compiler reaches them. */
    private record Account(Measure measure, String owner, String part) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Account account
                    && measure == account.measure
                    && owner.equals(account.owner)
                    && part.equals(account.part);
        }

        @Override
        public int hashCode() {
            return (measure.hashCode() * 31 + owner.hashCode()) * 31 + part.hashCode();
        }
    }

    /** In place of a pool's name, for a zone's total. */
    private static final String WHOLE_ZONE = "*";

    private final @Nullable Ledger base;
    private final Map<Account, Integer> held = new HashMap<>();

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
        if (before == null || after == null || !holdTheSame(before, after)) {
            book(before, -1);
            book(after, 1);
        }
    }

    public static boolean holdTheSame(Instance one, Instance other) {
        return one.getClaim().equals(other.getClaim()) && one.getLost() == other.getLost();
    }

    private void book(@Nullable Instance instance, int count) {
        if (instance == null || !instance.hasClaim()) {
            return;
        }
        Claim claim = instance.getClaim();
        if (claim.getReservation().isEmpty()) {
            addToPool(Measure.ROOM, claim.getZone(), claim.getPool(), count);
        } else {
            takeSlots(claim.getReservation(), count);
        }
        if (claim.getSpot()) {
            addToPool(Measure.SPOT, claim.getZone(), claim.getPool(), count);
        }
        if (claim.getCompact()) {
            add(Measure.COMPACT, instance.getGroup(), claim.getZone() + "/" + claim.getPool(), count);
        }
        if (claim.getMemoryMb() > 0) {
            add(Measure.CPU_MHZ, claim.getZone(), "", count * claim.getCpuMhz());
            add(Measure.MEMORY_MB, claim.getZone(), "", count * claim.getMemoryMb());
        }
        // A quota must not keep a lost instance from being replaced.
        if (instance.getLost()) {
            return;
        }
        String project = Paths.project(instance.getGroup());
        for (String place : List.of(Paths.zone(claim.getZone()), claim.getRegion())) {
            add(Measure.INSTANCES, project, place, count);
            add(Measure.CPUS, project, place, count * claim.getCpus());
        }
    }

    /** Sets a reservation's slots aside in its pool, or with a sign of -1 gives them back. */
    public void setAside(Reservation reservation, int sign) {
        addToPool(
                Measure.ROOM,
                reservation.getZone(),
                reservation.getPool(),
                sign * reservation.getSpecificReservation().getCount());
    }

    public void takeSlots(String reservation, int count) {
        add(Measure.RESERVED_SLOTS, reservation, "", count);
    }

    private void addToPool(Measure measure, String zone, String pool, int count) {
        add(measure, zone, WHOLE_ZONE, count);
        add(measure, zone, pool, count);
    }

    private void add(Measure measure, String owner, String part, int count) {
        held.merge(new Account(measure, owner, part), count, (sum, more) -> sum + more == 0 ? null : sum + more);
    }

    private int get(Measure measure, String owner, String part) {
        return held.getOrDefault(new Account(measure, owner, part), 0)
                + (base == null ? 0 : base.get(measure, owner, part));
    }

    public int used(String zone) {
        return used(zone, WHOLE_ZONE);
    }

    public int used(String zone, String pool) {
        return get(Measure.ROOM, zone, pool);
    }

    /** How many more instances of one size a zone's supply holds. */
    int supplyLeft(Zone zone, InstanceResources each) {
        return Math.min(
                (zone.getSupply().getCpuMhz() - get(Measure.CPU_MHZ, zone.getName(), "")) / each.getCpuMhz(),
                (zone.getSupply().getMemoryMb() - get(Measure.MEMORY_MB, zone.getName(), "")) / each.getMemoryMb());
    }

    int spotUsed(String zone) {
        return spotUsed(zone, WHOLE_ZONE);
    }

    int spotUsed(String zone, String pool) {
        return get(Measure.SPOT, zone, pool);
    }

    public int slotsTaken(String reservation) {
        return get(Measure.RESERVED_SLOTS, reservation, "");
    }

    public int usage(Quota quota) {
        Measure measure = quota.getMetric() == Quota.Metric.CPUS ? Measure.CPUS : Measure.INSTANCES;
        return get(measure, quota.getProject(), quota.hasZone() ? Paths.zone(quota.getZone()) : quota.getRegion());
    }

    /** How many of a compact group's instances are in a pool. */
    int compactCount(String group, String zone, String pool) {
        return get(Measure.COMPACT, group, zone + "/" + pool);
    }
}
