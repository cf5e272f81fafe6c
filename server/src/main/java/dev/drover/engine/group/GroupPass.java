package dev.drover.engine.group;

import dev.drover.engine.Wake;
import java.util.random.RandomGenerator;

/** One pass over a group. A second pass at the same instant would change nothing. */
public final class GroupPass {
    private GroupPass() {}

    public static Plan plan(GroupSnapshot snapshot, Wake wake, RandomGenerator random) {
        Draft draft = new Draft(snapshot, wake, random);
        Resizer resizer = new Resizer(draft);
        Launcher launcher = new Launcher(draft);
        Substitutions substitutions = new Substitutions(draft);
        Lifecycle lifecycle = new Lifecycle(draft);

        Relocations relocations = new Relocations(draft);
        Rebalancer rebalancer = new Rebalancer(draft);
        new Outages(draft).markLost();
        lifecycle.absorbReports();
        new Repairs(draft).repair();
        // An instance that may stay after all counts again before any is chosen to go.
        relocations.cancelNeedless();
        rebalancer.cancelFailed();
        resizer.shrink();
        substitutions.advance();
        launcher.takeUpReservations();
        // Instances that already wait get room before new ones do.
        launcher.launchWaiting();
        relocations.advance();
        resizer.grow();
        rebalancer.advance();
        new Rollout(draft).advance();
        launcher.launchWaiting();
        launcher.takeUpReservations();
        lifecycle.rememberKeptData();
        return draft.finish();
    }
}
