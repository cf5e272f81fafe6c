package dev.drover.engine.group;

import dev.drover.state.Instance;
import dev.drover.state.Revision;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.Version;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The configurations that a group's instances have, and the one that they should have. */
final class Revisions {
    private final Draft draft;
    private final int target;

    Revisions(Draft draft) {
        this.draft = draft;
        Version version = draft.spec.getVersions(0);
        InstanceTemplate template = draft.snapshot.surroundings().template(version.getInstanceTemplate());
        target = intern(Revision.newBuilder()
                .setTemplate(template.getPath())
                .setVersionName(version.getName())
                .setProperties(template.getProperties())
                .build());
    }

    static Version version(Revision revision) {
        Version.Builder version = Version.newBuilder().setInstanceTemplate(revision.getTemplate());
        return (revision.getVersionName().isEmpty() ? version : version.setName(revision.getVersionName())).build();
    }

    private int intern(Revision revision) {
        int last = 0;
        for (Map.Entry<Integer, Revision> known : draft.state.getRevisionsMap().entrySet()) {
            if (known.getValue().equals(revision)) {
                return known.getKey();
            }
            last = Math.max(last, known.getKey());
        }
        draft.state.putRevisions(last + 1, revision);
        return last + 1;
    }

    int target() {
        return target;
    }

    boolean isOutdated(Instance instance) {
        return instance.getRevision() != target;
    }

    void dropUnused() {
        Set<Integer> unused = new HashSet<>(draft.state.getRevisionsMap().keySet());
        unused.remove(target);
        draft.where(this::isOutdated).forEach(instance -> unused.remove(instance.getRevision()));
        unused.forEach(draft.state::removeRevisions);
    }
}
