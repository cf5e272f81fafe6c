package dev.drover.compute;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.drover.control.catalog.Page;
import dev.drover.resources.Paths;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;

/** Lists, plain or aggregated: filtered, and cut into pages. */
final class Listings {
    private static final int LARGEST_PAGE = 500;

    private Listings() {}

    /**
     * @param source the rows that follow a key, in order of key
     * @param key a row's path
     */
    static <T> JsonObject of(
            Call call,
            String type,
            Function<String, Page<T>> source,
            Function<T, String> key,
            Function<T, JsonObject> view) {
        Filter.Parsed filter = Filter.parse(call.parameter("filter"));
        boolean byName = filter.members().equals(Set.of("name"));
        int size = pageSize(call);
        if (!Set.of("", "name").contains(call.parameter("orderBy"))) {
            throw Failure.parameter(
                    "orderBy", call.parameter("orderBy"), "Drover lists in order of name. Leave it out.");
        }
        SequencedMap<String, JsonObject> rows = new LinkedHashMap<>();
        String token = call.parameter("pageToken");
        long bytes = 0;
        boolean overflows = false;
        do {
            Page<T> page = source.apply(token);
            // One more than fits shows whether another page follows.
            for (Iterator<T> rest = page.items().iterator(); rest.hasNext() && !overflows; ) {
                T row = rest.next();
                // gcloud finds a resource by its name this way, and the JSON of all the others would be wasted.
                if (byName && !filter.matches(Json.of("name", Paths.name(key.apply(row))))) {
                    continue;
                }
                JsonObject json = view.apply(row);
                if (filter.matches(json)) {
                    rows.put(key.apply(row), json);
                    bytes += Page.bytesOf(row);
                    overflows = rows.size() > size || (rows.size() > 1 && bytes > Page.MOST_BYTES);
                }
            }
            token = page.nextToken();
        } while (!token.isEmpty() && !overflows);

        String path = "projects/" + call.links().project() + (call.location().isEmpty() ? "" : "/" + call.location())
                + "/" + call.collection();
        JsonObject list = Json.of(
                "kind",
                "compute#" + type + (call.isAggregated() ? "AggregatedList" : "List"),
                "id",
                path,
                "selfLink",
                call.links().of(path));
        if (overflows) {
            rows.pollLastEntry();
            list.addProperty("nextPageToken", rows.lastEntry().getKey());
        }
        if (call.isAggregated()) {
            list.add("items", byLocation(rows, call.collection()));
        } else if (!rows.isEmpty()) {
            list.add("items", Json.array(rows.values(), row -> row));
        }
        return list;
    }

    static int pageSize(Call call) {
        int size = call.number("maxResults").orElse(0);
        return size == 0 ? LARGEST_PAGE : Math.min(size, LARGEST_PAGE);
    }

    private static JsonObject byLocation(Map<String, JsonObject> rows, String collection) {
        JsonObject scopes = new JsonObject();
        rows.forEach((path, row) -> scopes.asMap()
                .computeIfAbsent(Links.location(path), _ -> Json.of(collection, new JsonArray()))
                .getAsJsonObject()
                .getAsJsonArray(collection)
                .add(row));
        return scopes;
    }

    /** One page of a group's own list, such as its instances. */
    static <T> JsonObject page(Call call, String member, Page<T> page, Function<T, JsonObject> view) {
        JsonObject list = Json.of(
                member,
                Json.array(
                        page.items().stream()
                                .map(view)
                                .filter(Filter.parse(call.parameter("filter"))::matches)
                                .toList(),
                        row -> row));
        return page.nextToken().isEmpty() ? list : Json.with(list, "nextPageToken", page.nextToken());
    }
}
