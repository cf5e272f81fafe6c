package dev.drover.control.state;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.drover.control.ports.StoreException;
import dev.drover.state.GroupState;
import dev.drover.state.Revision;
import dev.drover.state.TemplateBody;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceTemplate;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores the properties of a template once, however many groups' revisions have them. A stored revision names a body, which
 * points to the template while that exists, and holds a copy only after it has gone. In memory they all share one object.
 */
final class TemplateBook implements Table.Codec<GroupState> {
    private final Table<InstanceTemplate> templates;
    private final Table<TemplateBody> bodies;
    private final Map<String, Body> byKey = new HashMap<>();
    /** A message remembers its hash, and equals itself at once, so this is quick for a shared object. */
    private final Map<InstanceProperties, Body> byProperties = new HashMap<>();
    /** Those whose rows may have to change with the next commit. */
    private final Set<Body> touched = new LinkedHashSet<>();

    private static final class Body {
        final String key;
        final InstanceProperties properties;
        String template = "";
        int uses;

        Body(String key, InstanceProperties properties) {
            this.key = key;
            this.properties = properties;
        }
    }

    TemplateBook(Table<InstanceTemplate> templates, Table<TemplateBody> bodies, Table<GroupState> states) {
        this.templates = templates;
        this.bodies = bodies;
        states.storeThrough(this);
        states.observe((_, before, after) -> {
            if (before == null || after == null || !before.getRevisionsMap().equals(after.getRevisionsMap())) {
                count(after, 1);
                count(before, -1);
            }
        });
        templates.observe((_, before, _) -> Optional.ofNullable(before)
                .map(template -> byProperties.get(template.getProperties()))
                .ifPresent(touched::add));
    }

    private void count(@Nullable GroupState state, int step) {
        if (state != null) {
            for (Revision revision : state.getRevisionsMap().values()) {
                Body body = bodyOf(revision);
                body.uses += step;
                touched.add(body);
            }
        }
    }

    private Body bodyOf(Revision revision) {
        Body body = byProperties.get(revision.getProperties());
        if (body == null) {
            body = remember(
                    Hashing.sha256()
                            .hashBytes(revision.getProperties().toByteArray())
                            .toString(),
                    revision.getProperties());
        }
        if (body.template.isEmpty()) {
            body.template = revision.getTemplate();
        }
        return body;
    }

    private Body remember(String key, InstanceProperties properties) {
        Body body = new Body(key, properties);
        byKey.put(key, body);
        byProperties.put(properties, body);
        return body;
    }

    /** Call it before each commit. */
    void settle() {
        for (Body body : touched) {
            InstanceTemplate template = templates.find(body.template);
            if (body.uses == 0) {
                bodies.remove(body.key);
            } else if (template != null && template.getProperties().equals(body.properties)) {
                bodies.put(
                        body.key,
                        TemplateBody.newBuilder().setTemplate(body.template).build());
            } else {
                bodies.put(
                        body.key,
                        TemplateBody.newBuilder().setProperties(body.properties).build());
            }
        }
    }

    /** Only now, since a commit that fails brings back the revisions that it would have dropped, with their keys. */
    void committed() {
        for (Body body : touched) {
            if (body.uses == 0) {
                byKey.remove(body.key);
                byProperties.remove(body.properties);
            }
        }
        touched.clear();
    }

    @Override
    public GroupState toStored(GroupState state) {
        return state.toBuilder()
                .putAllRevisions(Maps.transformValues(
                        state.getRevisionsMap(),
                        revision -> revision.toBuilder()
                                .clearProperties()
                                .setBody(bodyOf(revision).key)
                                .build()))
                .build();
    }

    /** 0.1.0 stored the properties in each revision. */
    @Override
    public GroupState fromStored(GroupState stored) {
        return stored.toBuilder()
                .putAllRevisions(Maps.transformValues(
                        stored.getRevisionsMap(),
                        revision -> revision.toBuilder()
                                .clearBody()
                                .setProperties(
                                        (revision.getBody().isEmpty() ? bodyOf(revision) : known(revision.getBody()))
                                                .properties)
                                .build()))
                .build();
    }

    private Body known(String key) {
        Body body = byKey.get(key);
        if (body == null) {
            throw new StoreException("The stored template '" + key + "' is missing. Restore a backup.", null);
        }
        return body;
    }

    /** Call it once the templates and the bodies have been loaded, and before the groups are. */
    void index() {
        bodies.startingWith("").forEach((key, row) -> {
            InstanceTemplate template = templates.find(row.getTemplate());
            if (template != null || row.hasProperties()) {
                remember(key, template == null ? row.getProperties() : template.getProperties()).template =
                        row.getTemplate();
            }
        });
    }
}
