package dev.drover.engine.group;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.engine.capacity.Demand;
import dev.drover.engine.capacity.Errors;
import dev.drover.engine.capacity.Room;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.v1.Decision;
import dev.drover.v1.ErrorDetail;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.PerInstanceConfig;
import dev.drover.v1.Reason;
import dev.drover.v1.Reservation;
import dev.drover.v1.Zone;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;

/** Makes new instances, finds room for those that wait, and starts them. */
final class Launcher {
    private static final int NAME_SUFFIXES = 36 * 36 * 36 * 36;

    private final Draft draft;

    Launcher(Draft draft) {
        this.draft = draft;
    }

    /** A new instance, not yet in the group. */
    Instance.Builder fresh(String zone, int revision, Reason why) {
        return Instance.newBuilder()
                .setId(draft.random.nextLong(1, Long.MAX_VALUE))
                .setGroup(draft.spec.getPath())
                .setZone(zone)
                .setRevision(revision)
                .setAction(InstanceAction.Value.CREATING)
                .setCreatedAt(draft.now())
                .setPlacement(why);
    }

    /** Adds a new instance, naming it if it has no name, and starts it if it can. Returns its zone. */
    @CanIgnoreReturnValue
    String create(Instance.Builder fresh) {
        while (fresh.getName().isEmpty() || !draft.isNameFree(fresh.getName(), fresh.getZone())) {
            fresh.setName(nextName());
        }
        Instance instance = besideItsData(fresh.build());
        draft.recordDecision(Decision.Type.PLACED, instance, instance.getPlacement());
        if (waitsForPredecessor(instance)) {
            draft.put(instance.toBuilder());
        } else {
            launch(instance);
        }
        return instance.getZone();
    }

    /** The zones in which a new stateful instance would find the data of the last of its name. */
    private List<String> zonesWithData(Instance instance) {
        return instance.getIncarnation() == 0 && draft.isStateful(instance)
                ? draft.zonesWithData(instance.getName())
                : List.of();
    }

    /** The instance in the zone that holds its data, if the group may use that zone. */
    private Instance besideItsData(Instance instance) {
        List<String> holders = zonesWithData(instance);
        if (holders.isEmpty()) {
            return instance;
        }
        List<String> allowed = draft.zones();
        return holders.stream()
                .filter(zone -> allowed.contains(zone)
                        && (zone.equals(instance.getZone()) || !draft.existsOutside(instance.getName(), zone)))
                .findFirst()
                .map(zone -> instance.toBuilder()
                        .setZone(zone)
                        .setPlacement(Reasons.of(instance.getPlacement().getCause(), Reason.Rule.HOLDS_DATA))
                        .build())
                .orElse(instance);
    }

    private String nextName() {
        String base = draft.spec.getBaseInstanceName();
        Matcher numbered = base.contains("#") ? GroupRules.NUMBERED_BASE.matcher(base) : null;
        if (numbered == null || !numbered.matches()) {
            return base + "-" + Strings.padStart(Integer.toString(draft.random.nextInt(NAME_SUFFIXES), 36), 4, '0');
        }
        long number = base.equals(draft.state.getNumberedBase())
                ? draft.state.getNextNumber()
                : Long.parseLong(requireNonNullElse(numbered.group(3), "0"));
        draft.state.setNumberedBase(base).setNextNumber(number + 1);
        return numbered.group(1)
                + Strings.padStart(Long.toString(number), numbered.group(2).length(), '0');
    }

    /** A substitute that is no surge starts only when the instance that it replaces has gone, or is out of reach. */
    private boolean waitsForPredecessor(Instance instance) {
        return draft.find(instance.getReplaces())
                .filter(old -> !old.getSuperseded() && !draft.serving.isUnreachable(old))
                .isPresent();
    }

    void launchWaiting() {
        Supplier<Placer> placer = Suppliers.memoize(() -> new Placer(draft, Instance.Role.SERVING));
        for (Instance waiting : draft.unsettled(each -> each.getPhase() == Phase.WAITING)) {
            Instance instance = waiting;
            if (instance.getNeedsNewClaim()) {
                draft.put(instance.toBuilder().clearClaim().clearNeedsNewClaim());
                instance = draft.find(instance.getName()).orElseThrow();
            }
            if (!waitsForPredecessor(instance) && draft.wake.reached(instance.getRetryAt())) {
                Instance stuck = besideItsData(instance);
                launch(causeToMove(stuck)
                        .flatMap(cause -> moved(stuck, cause, placer.get()))
                        .orElse(stuck));
            }
        }
    }

    void launchIfWaiting(String name) {
        draft.find(name)
                .filter(instance -> instance.getPhase() == Phase.WAITING)
                .ifPresent(this::launch);
    }

    private Optional<Reason.Cause> causeToMove(Instance instance) {
        Zone zone = draft.room.zone(instance.getZone());
        if (!Instances.isMember(instance) || draft.isPinned(instance)) {
            return Optional.empty();
        }
        if (ZoneRules.isAvoided(zone)) {
            // One that has run there is replaced under a new name instead, so that its files are removed when the zone
            // can be told.
            return Optional.of(
                            zone.getForgotten()
                                    ? Reason.Cause.ZONE_FORGOTTEN
                                    : zone.getUnreachable()
                                            ? Reason.Cause.ZONE_UNREACHABLE
                                            : Reason.Cause.ZONE_DRAINING)
                    .filter(_ -> instance.getIncarnation() == 0);
        }
        if (draft.isStateful(instance)) {
            return Optional.empty();
        }
        if (draft.snapshot.autoscaled() && zone.getDown()) {
            return Optional.of(Reason.Cause.ZONE_DOWN);
        }
        boolean creating = instance.getAction() == InstanceAction.Value.CREATING;
        if (instance.hasClaim()) {
            return Optional.of(Reason.Cause.CREATION_FAILED)
                    .filter(_ -> creating && instance.getReplaces().isEmpty());
        }
        // In any other group, an instance that found no room stays where it was put.
        boolean mayMove = draft.snapshot.autoscaled() || GroupRules.changesZoneOnRepair(draft.spec);
        return mayMove
                        && draft.room
                                .offer(instance.getZone(), draft.revisions.demand(instance))
                                .isEmpty()
                ? Optional.of(creating ? Reason.Cause.ROOM_ELSEWHERE : Reason.Cause.REPAIR)
                : Optional.empty();
    }

    private Optional<Instance> moved(Instance instance, Reason.Cause cause, Placer placer) {
        return placer.elsewhere(instance).map(choice -> {
            Instance moved = instance.toBuilder()
                    .setZone(choice.zone())
                    .setPlacement(choice.reason(cause))
                    .clearClaim()
                    .build();
            draft.recordDecision(Decision.Type.PLACED, moved, moved.getPlacement());
            return moved;
        });
    }

    /** Starts the instance in its zone, or leaves it waiting there with the reason. */
    private void launch(Instance instance) {
        Optional<ErrorDetail> bar = barToLaunch(instance);
        if (bar.isPresent()) {
            keepWaiting(instance, bar.get());
            return;
        }
        Instance.Builder next = instance.toBuilder();
        if (!instance.hasClaim()) {
            Demand demand = draft.revisions.demand(instance);
            Optional<Room.Offer> offer = draft.room.offer(instance.getZone(), demand);
            if (offer.isEmpty()) {
                keepWaiting(instance, draft.room.shortage(instance.getZone(), demand, instance.getName()));
                return;
            }
            next.setClaim(offer.get().claim());
            if (GroupRules.isFlexible(draft.spec)) {
                next.setMachineType(offer.get().choice().machineType())
                        .setRank(offer.get().choice().rank());
            }
        }
        boolean sameDisk = instance.getAction() == InstanceAction.Value.RESTARTING
                || instance.getAction() == InstanceAction.Value.STARTING;
        PerInstanceConfig config = draft.configs.get(instance.getName());
        draft.put((config == null ? next.clearPreserved() : next.setPreserved(config.getPreservedState()))
                .setKeepsData(sameDisk || draft.isStateful(instance) || instance.getDataOutlivesIt())
                .setPhase(Phase.STARTING)
                .setIncarnation(instance.getIncarnation() + 1)
                .setLaunchedAt(draft.now())
                .clearRetryAt());
    }

    private Optional<ErrorDetail> barToLaunch(Instance instance) {
        Surroundings outside = draft.snapshot.surroundings();
        String name = instance.getName();
        for (String zone : outside.zonesWithStray(instance.getGroup(), name)) {
            // A stateful one waits for its namesake anywhere, which has its data.
            if (zone.equals(instance.getZone()) || draft.isStateful(instance)) {
                return Optional.of(Errors.nameInUse(draft.spec.getName(), zone));
            }
        }
        List<String> holders = zonesWithData(instance);
        if (holders.isEmpty()) {
            return Optional.empty();
        }
        List<String> rivals = outside.zonesWithRivalData(instance.getGroup(), name);
        if (!rivals.isEmpty()) {
            return Optional.of(Errors.dataAmbiguous(Paths.keptData(instance.getGroup(), name), rivals));
        }
        return Optional.of(Errors.dataElsewhere(name, holders.getFirst()))
                .filter(_ -> !holders.contains(instance.getZone()));
    }

    private void keepWaiting(Instance instance, ErrorDetail shortage) {
        draft.waitForRoom();
        if (!shortage.equals(instance.getLastError())) {
            draft.recordError(instance, shortage);
            draft.put(instance.toBuilder().setLastError(shortage));
        }
    }

    /** Running instances move onto free slots of matching reservations, which frees ordinary room. */
    void takeUpReservations() {
        if (!draft.snapshot.surroundings().hasReservationsIn(GroupRules.zones(draft.spec))) {
            return;
        }
        // All that decides which reservations match, and most instances share it.
        record Match(String zone, String pool, int revision, String machineType) {}
        Map<Match, List<Reservation>> byPlaceAndHardware = new HashMap<>();
        for (Instance instance : draft.where(each -> Instances.isMember(each)
                && each.hasClaim()
                && !each.getNeedsNewClaim()
                && each.getClaim().getReservation().isEmpty())) {
            List<Reservation> matching = byPlaceAndHardware.computeIfAbsent(
                    new Match(
                            instance.getClaim().getZone(),
                            instance.getClaim().getPool(),
                            instance.getRevision(),
                            instance.getMachineType()),
                    _ -> draft.room.reservationsInPlace(instance.getClaim(), draft.revisions.demand(instance)));
            Optional<Reservation> open = matching.stream()
                    .filter(reservation -> draft.room.slotsLeft(reservation) > 0)
                    .findFirst();
            if (open.isPresent()) {
                draft.put(instance.toBuilder()
                        .setClaim(instance.getClaim().toBuilder()
                                .setReservation(open.get().getPath())));
            } else if (!matching.isEmpty()) {
                draft.waitForRoom();
            }
        }
    }
}
