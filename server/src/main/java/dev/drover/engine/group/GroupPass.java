package dev.drover.engine.group;

import dev.drover.engine.Wake;
import java.util.random.RandomGenerator;

/** One pass over a group. A second pass at the same instant would change nothing. */
public final class GroupPass {
    private GroupPass() {}

    public static Plan plan(GroupSnapshot snapshot, Wake wake, RandomGenerator random) {
        Draft draft = new Draft(snapshot, wake, random);
        Revisions revisions = new Revisions(draft);
        Lifecycle lifecycle = new Lifecycle(draft);
        Launcher launcher = new Launcher(draft);

        lifecycle.absorbReports();
        Resizer resizer = new Resizer(draft, revisions, lifecycle, launcher);
        resizer.shrink();
        // Instances that already wait get room before new ones do.
        launcher.launchWaiting();
        resizer.grow();
        revisions.dropUnused();
        return draft.finish();
    }
}
