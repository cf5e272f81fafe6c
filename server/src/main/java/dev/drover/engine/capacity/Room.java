package dev.drover.engine.capacity;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.drover.resources.MachineTypes;
import dev.drover.resources.TemplateRules;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Claim;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.Pool;
import dev.drover.v1.Quota;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** What the zones can still give. Amounts with no limit are {@link #UNLIMITED}. */
public final class Room {
    /** A place for one instance. */
    public record Offer(Claim claim, Demand.Choice choice) {
        public boolean isReserved() {
            return !claim.getReservation().isEmpty();
        }
    }

    /** How many more instances fit, and how many of those are in reservations. */
    public record Free(int total, int reserved) {}

    private static final int UNLIMITED = 1_000_000_000;
    private static final int PROCESS_ZONE_CAPACITY = 100;
    private static final Comparator<Pool> FEWEST_ACCELERATORS = comparingInt(Pool::getAcceleratorsCount);

    private final Supply supply;
    private final Ledger ledger;

    public Room(Supply supply, Ledger ledger) {
        this.supply = supply;
        this.ledger = ledger;
    }

    public Ledger ledger() {
        return ledger;
    }

    public Zone zone(String name) {
        return supply.zone(name);
    }

    /** The best place in a zone: by rank, and within a rank a reservation first. */
    public Optional<Offer> offer(String zoneName, Demand demand) {
        Zone zone = zone(zoneName);
        Offer ordinary = null;
        for (Demand.Choice choice : demand.choices()) {
            if (ZoneRules.isClosed(zone)
                    || (ordinary != null && choice.rank() > ordinary.choice().rank())) {
                break;
            }
            if (quotaLeft(zone, demand, choice) == 0) {
                continue;
            }
            Optional<Reservation> reservation = supply.reservationsIn(zoneName).isEmpty()
                    ? Optional.empty()
                    : reservations(zone, demand, choice).findFirst();
            if (reservation.isPresent()) {
                Claim.Builder claim = claim(zone, reservation.get().getPool(), demand, choice);
                return Optional.of(new Offer(
                        claim.setReservation(reservation.get().getPath()).build(), choice));
            }
            Optional<Pool> pool = ordinary == null ? bestPool(zone, demand, choice, 1) : Optional.empty();
            if (pool.isPresent()) {
                ordinary = new Offer(
                        claim(zone, pool.get().getName(), demand, choice).build(), choice);
            }
        }
        return Optional.ofNullable(ordinary);
    }

    private static Claim.Builder claim(Zone zone, String pool, Demand demand, Demand.Choice choice) {
        Claim.Builder claim = Claim.newBuilder();
        if (zone.hasSupply()) {
            InstanceResources each = TemplateRules.resources(demand.properties());
            claim.setCpuMhz(each.getCpuMhz()).setMemoryMb(each.getMemoryMb());
        }
        return claim.setZone(zone.getName())
                .setRegion(zone.getRegion())
                .setPool(pool)
                .setSpot(demand.isSpot())
                .setCompact(demand.isCompact())
                .setCpuCores(demand.properties().getResources().getCpuCores())
                .setCpus(MachineTypes.cores(choice.machineType()));
    }

    private Stream<Reservation> reservations(Zone zone, Demand demand, Demand.Choice choice) {
        return matching(zone, demand, choice).filter(reservation -> slotsLeft(reservation) > 0);
    }

    /** The project's own first. */
    private Stream<Reservation> matching(Zone zone, Demand demand, Demand.Choice choice) {
        return supply.reservationsIn(zone.getName()).stream()
                .filter(reservation -> demand.canUse(reservation, choice))
                .sorted(comparing(reservation -> !reservation.getProject().equals(demand.project())));
    }

    /** The reservations, full or not, that an instance could use where it already is. */
    public List<Reservation> reservationsInPlace(Claim claim, Demand demand) {
        return matching(zone(claim.getZone()), demand, demand.choices().getFirst())
                .filter(reservation -> reservation.getPool().equals(claim.getPool()))
                .toList();
    }

    public int slotsLeft(Reservation reservation) {
        return reservation.getSpecificReservation().getCount() - ledger.slotsTaken(reservation.getPath());
    }

    /** A pool with room for {@code count}. Accelerators are left for those who need them. */
    public Optional<Pool> bestPool(Zone zone, Demand demand, Demand.Choice choice, int count) {
        if (demand.needsNamedReservation() || zoneLeft(zone, demand) < count) {
            return Optional.empty();
        }
        Comparator<Pool> order = demand.isCompact()
                ? Comparator.<Pool>comparingInt(
                                pool -> -ledger.compactCount(demand.group(), zone.getName(), pool.getName()))
                        .thenComparingInt(pool -> -poolLeft(zone, pool, demand.isSpot()))
                : FEWEST_ACCELERATORS;
        Pool best = null;
        for (Pool pool : demand.pools(zone, choice)) {
            if (poolLeft(zone, pool, demand.isSpot()) >= count && (best == null || order.compare(pool, best) < 0)) {
                best = pool;
            }
        }
        return Optional.ofNullable(best);
    }

    public Free free(String zoneName, Demand demand) {
        Zone zone = zone(zoneName);
        Set<Pool> pools = new HashSet<>();
        Set<Reservation> reservations = new HashSet<>();
        int quota = 0;
        for (Demand.Choice choice : ZoneRules.isClosed(zone) ? List.<Demand.Choice>of() : demand.choices()) {
            pools.addAll(demand.needsNamedReservation() ? List.of() : demand.pools(zone, choice));
            reservations(zone, demand, choice).forEach(reservations::add);
            quota = Math.max(quota, quotaLeft(zone, demand, choice));
        }
        long inPools = pools.stream()
                .mapToLong(pool -> Math.max(0, poolLeft(zone, pool, demand.isSpot())))
                .sum();
        int ordinary = Math.clamp(inPools, 0, Math.max(0, zoneLeft(zone, demand)));
        int reserved = reservations.stream().mapToInt(this::slotsLeft).sum();
        return new Free(Math.min(quota, ordinary + reserved), Math.min(quota, reserved));
    }

    /** Whether a claim's zone or pool holds more than it may, as after its size was lowered. */
    public boolean isOverfull(Claim claim) {
        Zone zone = zone(claim.getZone());
        return zoneLeft(zone, claim.getSpot()) < 0
                || zone.getPoolsList().stream()
                        .anyMatch(pool ->
                                pool.getName().equals(claim.getPool()) && poolLeft(zone, pool, claim.getSpot()) < 0);
    }

    /** Empty if it has no limit. */
    public static OptionalInt capacity(Zone zone) {
        if (zone.hasCapacity()) {
            return OptionalInt.of(zone.getCapacity());
        }
        return zone.getDriver() == Zone.Driver.PROCESS ? OptionalInt.of(PROCESS_ZONE_CAPACITY) : OptionalInt.empty();
    }

    private int zoneLeft(Zone zone, Demand demand) {
        int left = zoneLeft(zone, demand.isSpot());
        return zone.hasSupply()
                ? Math.min(left, ledger.supplyLeft(zone, TemplateRules.resources(demand.properties())))
                : left;
    }

    private int zoneLeft(Zone zone, boolean spot) {
        int left = Math.min(capacity(zone).orElse(UNLIMITED), UNLIMITED) - ledger.used(zone.getName());
        return spot && zone.hasSpotCapacity()
                ? Math.min(left, zone.getSpotCapacity() - ledger.spotUsed(zone.getName()))
                : left;
    }

    private int poolLeft(Zone zone, Pool pool, boolean spot) {
        int left = pool.hasSize() ? pool.getSize() - ledger.used(zone.getName(), pool.getName()) : UNLIMITED;
        return spot && pool.hasSpotSize()
                ? Math.min(left, pool.getSpotSize() - ledger.spotUsed(zone.getName(), pool.getName()))
                : left;
    }

    private static boolean covers(Quota quota, Zone zone) {
        return quota.hasZone()
                ? quota.getZone().equals(zone.getName())
                : quota.getRegion().equals(zone.getRegion());
    }

    private int quotaLeft(Zone zone, Demand demand, Demand.Choice choice) {
        int left = Integer.MAX_VALUE;
        for (Quota quota : supply.quotasOf(demand.project())) {
            if (covers(quota, zone)) {
                left = Math.min(left, quotaLeft(quota, choice));
            }
        }
        return left;
    }

    private int quotaLeft(Quota quota, Demand.Choice choice) {
        int each = quota.getMetric() == Quota.Metric.CPUS ? MachineTypes.cores(choice.machineType()) : 1;
        return Math.max(0, quota.getLimit() - ledger.usage(quota)) / each;
    }

    /** Why there is no offer. */
    public ErrorDetail shortage(String zoneName, Demand demand, String instance) {
        Zone zone = zone(zoneName);
        if (zone.getUnreachable()) {
            return Errors.of("ZONE_UNREACHABLE", zone.getProblem());
        }
        if (zone.getDown()) {
            return Errors.zoneDown(zoneName);
        }
        if (zone.getDraining()) {
            return Errors.of(
                    "ZONE_DRAINING",
                    "The zone '" + zoneName + "' is draining, and takes no instance until `drover zones undrain "
                            + zoneName + "`.");
        }
        return supply.quotasOf(demand.project()).stream()
                .filter(quota ->
                        covers(quota, zone) && quotaLeft(quota, demand.choices().getFirst()) == 0)
                .findFirst()
                .map(quota -> Errors.quotaExceeded(instance, quota))
                .orElseGet(() -> Errors.stockout(demand, zoneName));
    }
}
