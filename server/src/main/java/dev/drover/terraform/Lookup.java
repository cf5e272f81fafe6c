package dev.drover.terraform;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.protobuf.Message;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.client.Resources;
import dev.drover.hcl.HclResource;
import dev.drover.resources.Fields;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds a resource by its path, its link, or a short form such as {@code NAME} or {@code PROJECT/ZONE/NAME}. */
final class Lookup<T extends Message> {
    private final HclResource<T> type;
    private final Session session;

    /** What a short form has before the name. Any beginning may be left out. */
    private final List<String> parts = new ArrayList<>();

    Lookup(HclResource<T> type, Session session) {
        this.type = type;
        this.session = session;
        parts.addAll(type.inheritedLocation());
        if (type.kind().equals(Kinds.INSTANCE_CONFIG)) {
            parts.add("instance_group_manager");
        }
    }

    T find(Connection server, String id) {
        Resources<T> api = server.resources(type.kind().prototype());
        List<T> found = (id.contains(type.kind().collection() + "/")
                        ? api.find(Paths.ofLink(id)).stream().toList()
                        : byShortForm(api, id))
                .stream().filter(type::covers).toList();
        if (found.size() == 1) {
            return found.getFirst();
        }
        throw new ClientException(
                found.isEmpty()
                        ? "There is no %s '%s'. Give its path, or %s."
                                .formatted(
                                        type.typeName(),
                                        id,
                                        Stream.concat(
                                                        parts.stream()
                                                                .map(part -> "[" + Ascii.toUpperCase(part) + "/]"),
                                                        Stream.of("NAME"))
                                                .collect(joining()))
                        : "Several resources match '" + id + "'. Give one of "
                                + found.stream().map(type.kind()::path).toList() + ".");
    }

    private List<T> byShortForm(Resources<T> api, String id) {
        List<String> given = Splitter.on('/').splitToList(id);
        int omitted = parts.size() + 1 - given.size();
        if (omitted < 0 || given.contains("")) {
            return List.of();
        }
        List<T> found = api.list("", given.getLast());
        for (int i = 0; i < parts.size(); i++) {
            String part = parts.get(i);
            String wanted = i >= omitted
                    ? given.get(i - omitted)
                    : session.location(part).textOrEmpty();
            List<T> matching = found.stream()
                    .filter(each -> Paths.name(Fields.text(each, part)).equals(wanted))
                    .toList();
            // The provider's own zone or region only decides between several.
            if (i >= omitted || part.equals("project") || !matching.isEmpty()) {
                found = matching;
            }
        }
        return found;
    }
}
