package dev.drover.engine.group;

import com.google.common.base.Strings;
import dev.drover.resources.GroupRules;
import dev.drover.resources.Paths;
import dev.drover.state.Instance;
import dev.drover.v1.InstanceAction;
import dev.drover.v1.Reason;

/** Adds or removes instances until the group has its target size. */
final class Resizer {
    private static final int NAME_SUFFIXES = 36 * 36 * 36 * 36;

    private final Draft draft;
    private final Revisions revisions;
    private final Lifecycle lifecycle;
    private final Launcher launcher;

    Resizer(Draft draft, Revisions revisions, Lifecycle lifecycle, Launcher launcher) {
        this.draft = draft;
        this.revisions = revisions;
        this.lifecycle = lifecycle;
        this.launcher = launcher;
    }

    private int missing() {
        return (draft.state.getDeleting() ? 0 : draft.state.getTargetSize())
                - draft.members().size();
    }

    void shrink() {
        int surplus = -missing();
        if (surplus <= 0) {
            return;
        }
        Reason.Cause cause = draft.state.getDeleting() ? Reason.Cause.GROUP_DELETED : Reason.Cause.RESIZE;
        Victims victims = new Victims(GroupRules.shape(draft.spec), draft.members(), revisions::isOutdated);
        for (int i = 0; i < surplus; i++) {
            Victims.Choice choice = victims.next();
            lifecycle.delete(choice.instance(), choice.reason(cause));
        }
    }

    void grow() {
        int missing = missing();
        if (missing <= 0) {
            return;
        }
        Placer placer = new Placer(draft);
        for (; missing > 0; missing--) {
            Placer.Choice choice = placer.next(missing);
            launcher.launch(Instance.newBuilder()
                    .setName(newName(choice.zone()))
                    .setId(draft.random.nextLong(1, Long.MAX_VALUE))
                    .setGroup(draft.spec.getPath())
                    .setZone(choice.zone())
                    .setRevision(revisions.target())
                    .setAction(InstanceAction.Value.CREATING)
                    .setCreatedAt(draft.now())
                    .setPlacement(choice.reason(Reason.Cause.RESIZE))
                    .build());
        }
    }

    private String newName(String zone) {
        while (true) {
            String suffix = Strings.padStart(Integer.toString(draft.random.nextInt(NAME_SUFFIXES), 36), 4, '0');
            String name = draft.spec.getBaseInstanceName() + "-" + suffix;
            if (!draft.has(name)
                    && !draft.snapshot
                            .surroundings()
                            .instanceExists(Paths.instance(draft.spec.getProject(), zone, name))) {
                return name;
            }
        }
    }
}
