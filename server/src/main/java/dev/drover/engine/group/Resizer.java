package dev.drover.engine.group;

import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.resources.ZoneRules;
import dev.drover.state.Instance;
import dev.drover.state.Instance.Phase;
import dev.drover.state.Instance.Role;
import dev.drover.v1.DistributionPolicy;
import dev.drover.v1.Reason;
import dev.drover.v1.StandbyPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Adds and removes instances until the group has its sizes. */
final class Resizer {
    private static final List<Role> ROLES = List.of(Role.SERVING, Role.SUSPENDED_STANDBY, Role.STOPPED_STANDBY);

    private final Draft draft;
    private final Lifecycle lifecycle;
    private final Launcher launcher;

    Resizer(Draft draft) {
        this.draft = draft;
        lifecycle = new Lifecycle(draft);
        launcher = new Launcher(draft);
    }

    private int missing(Role role) {
        return (draft.state.getDeleting() ? 0 : Sizes.of(draft.state, role)) - draft.count(role);
    }

    private Reason.Cause cause(Role role) {
        if (draft.state.getDeleting()) {
            return Reason.Cause.GROUP_DELETED;
        }
        return role == Role.SERVING ? Reason.Cause.RESIZE : Reason.Cause.STANDBY;
    }

    void shrink() {
        for (Role role : ROLES) {
            remove(role, -missing(role), cause(role));
        }
    }

    private void remove(Role role, int count, Reason.Cause cause) {
        if (count > 0) {
            Victims victims = new Victims(draft, draft.members(role));
            for (int i = 0; i < count; i++) {
                Victims.Choice choice = victims.next();
                new Substitutions(draft).deleteWithPredecessor(choice.instance(), choice.reason(cause));
            }
        }
    }

    void grow() {
        if (draft.spec.getStandbyPolicy().getMode() == StandbyPolicy.Mode.SCALE_OUT_POOL) {
            wakeStandby();
        }
        for (Role role : ROLES) {
            add(role, missing(role), cause(role));
        }
    }

    private void add(Role role, int count, Reason.Cause cause) {
        if (count <= 0) {
            return;
        }
        Placer placer = new Placer(draft, role);
        ToIntFunction<String> revision =
                role == Role.SERVING ? draft.revisions.forNewInstances(draft::active) : _ -> draft.revisions.main();
        for (int left = count; left > 0; left--) {
            add(placer, revision, left, role, cause);
        }
    }

    /** Returns the new instance's zone. */
    @CanIgnoreReturnValue
    private String add(Placer placer, ToIntFunction<String> revision, int left, Role role, Reason.Cause cause) {
        Placer.Choice choice = placer.next(left);
        String zone =
                launcher.create(launcher.fresh(choice.zone(), revision.applyAsInt(choice.zone()), choice.reason(cause))
                        .setRole(role));
        placer.correct(choice, zone);
        return zone;
    }

    /**
     * Suspended instances first, since they come back sooner. An {@code EVEN} group wakes only those that keep it even.
     */
    private void wakeStandby() {
        List<Instance> asleep = draft.where(instance -> instance.getRole() != Role.SERVING
                && Instances.isMember(instance)
                && !ZoneRules.isAvoided(draft.room.zone(instance.getZone()))
                && (instance.getPhase() == Phase.SUSPENDED || instance.getPhase() == Phase.STOPPED));
        Multiset<String> sizes = Instances.perZone(draft.active());
        List<String> zones = Placer.preferred(draft, draft.zones());
        for (int missing = missing(Role.SERVING); missing > 0 && !asleep.isEmpty(); missing--) {
            int fewest = zones.stream().mapToInt(sizes::count).min().orElseThrow();
            Optional<Instance> next = asleep.stream()
                    .filter(instance -> draft.shape() == DistributionPolicy.Shape.EVEN
                            ? sizes.count(instance.getZone()) == fewest
                            : instance.hasClaim()
                                    || draft.room
                                            .offer(instance.getZone(), draft.revisions.demand(instance))
                                            .isPresent())
                    .min(Comparator.<Instance>comparingInt(instance -> sizes.count(instance.getZone()))
                            .thenComparing(instance -> instance.getPhase() == Phase.STOPPED));
            if (next.isPresent()) {
                asleep.remove(next.get());
                sizes.add(next.get().getZone());
                lifecycle.assign(next.get(), Role.SERVING);
                launcher.launchIfWaiting(next.get().getName());
            } else {
                sizes.add(add(
                        new Placer(draft, Role.SERVING),
                        draft.revisions.forNewInstances(draft::active),
                        missing,
                        Role.SERVING,
                        Reason.Cause.RESIZE));
            }
        }
    }

    /** Deletes in the fuller zones and creates in the emptier ones at once, as Compute Engine does. */
    void move(int moves) {
        remove(Role.SERVING, moves, Reason.Cause.REDISTRIBUTION);
        add(Role.SERVING, moves, Reason.Cause.REDISTRIBUTION);
    }
}
