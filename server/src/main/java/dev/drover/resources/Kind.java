package dev.drover.resources;

import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.MessageOrBuilder;
import java.time.Instant;
import java.util.List;

/** One kind of resource: where it lives, its defaults and its rules. {@link Kinds} lists them. */
public final class Kind<T extends Message> {
    /** What the field options cannot say. */
    interface Rules<T> {
        default T withDefaults(T resource) {
            return resource;
        }

        default void check(T resource, Problems problems) {}

        default void checkPatched(T resource) {}

        default List<Advice> advise(T resource, Problems problems, Instant now) {
            return List.of();
        }
    }

    private final String collection;

    private final T prototype;
    private final Rules<T> rules;
    private final boolean mayBeGlobal;

    Kind(String collection, T prototype, Rules<T> rules) {
        this(collection, prototype, rules, false);
    }

    private Kind(String collection, T prototype, Rules<T> rules, boolean mayBeGlobal) {
        this.mayBeGlobal = mayBeGlobal;
        this.collection = collection;

        this.prototype = prototype;
        this.rules = rules;
    }

    /** A kind whose resources are global unless they name a region. */
    static <T extends Message> Kind<T> global(String collection, T prototype, Rules<T> rules) {
        return new Kind<>(collection, prototype, rules, true);
    }

    public boolean mayBeGlobal() {
        return mayBeGlobal;
    }

    /** The name of the collection in paths, such as {@code autoscalers}. */
    public String collection() {
        return collection;
    }

    public T prototype() {
        return prototype;
    }

    @SuppressWarnings("unchecked") // The prototype's class is T.
    public T cast(Message message) {
        return (T) prototype.getClass().cast(message);
    }

    /** Whether the API can change one at all. */
    public boolean isUpdatable() {
        return prototype.getDescriptorForType().getFile().getServices().stream()
                .allMatch(service -> service.findMethodByName("Update") != null);
    }

    public boolean has(String field) {
        return prototype.getDescriptorForType().findFieldByName(field) != null;
    }

    public String path(MessageOrBuilder resource) {
        String name = Fields.text(resource, "name");
        return has("instance_group_manager")
                ? Paths.instanceConfig(Fields.text(resource, "instance_group_manager"), name)
                : path(
                        resource,
                        name,
                        has("region")
                                && !(mayBeGlobal
                                        && Fields.text(resource, "region").isEmpty()));
    }

    /** An update finds its resource by the path, or else by the name. */
    public String pathToUpdate(T request) {
        String given = Fields.text(request, "path");
        return given.isEmpty() ? path(normalize(request)) : given;
    }

    /** What a bare name means: a resource in the same project as another, and global or in the same location. */
    String pathBeside(MessageOrBuilder other, String name) {
        return path(other, name, has("region") && !mayBeGlobal);
    }

    private String path(MessageOrBuilder other, String name, boolean regional) {
        if (!has("project")) {
            return collection + "/" + name;
        }
        String project = Fields.text(other, "project");
        String zone = Fields.text(other, "zone");
        String location = "global";
        if (has("zone") && !zone.isEmpty()) {
            location = "zones/" + zone;
        } else if (regional) {
            location = "regions/" + Fields.text(other, "region");
        }
        return "projects/" + (project.isEmpty() ? Paths.DEFAULT_PROJECT : project) + "/" + location + "/" + collection
                + "/" + name;
    }

    /** The settings as the server stores them: defaults filled in, references completed, outputs dropped. */
    public T normalize(T resource) {
        Message.Builder builder = resource.toBuilder();
        if (has("project") && Fields.text(builder, "project").isEmpty()) {
            Fields.set(builder, "project", Paths.DEFAULT_PROJECT);
        }
        Message located = builder.build();
        return rules.withDefaults(cast(new Normalizer(located).normalize(located)));
    }

    /** Reports every problem of a normalized resource that needs no server to find. */
    public void validate(T resource, Problems problems) {
        new FieldChecks(resource, problems).checkResource(this);
        rules.check(resource, problems);
    }

    /** Warnings about a resource that {@link #validate} found no problem with. */
    public List<Advice> advise(T resource, Problems problems, Instant now) {
        return rules.advise(resource, problems, now);
    }

    /** The stored resource with the masked fields replaced. */
    public T patch(T stored, T request, FieldMask mask) {
        T patched = cast(Updates.patch(stored, request, mask));
        checkPatched(patched);
        return patched;
    }

    /** Refuses a patched resource in which a default would otherwise undo what the patch did. */
    public void checkPatched(T patched) {
        rules.checkPatched(patched);
    }

    /** The resource with an etag that follows from its settings. */
    public T withEtag(T resource) {
        Message.Builder builder = Fields.set(resource.toBuilder(), "etag", "");
        return cast(Fields.set(builder, "etag", Fields.digest(builder)).build());
    }

    @Override
    public String toString() {
        return collection;
    }
}
