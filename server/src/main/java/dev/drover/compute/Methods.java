package dev.drover.compute;

import static java.util.stream.Collectors.toSet;

import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The methods that exist. */
final class Methods {
    private record Key(String collection, String scope, String method) {}

    private final Map<Key, Function<Call, JsonObject>> handlers = new HashMap<>();

    /** @param method as {@link Call#method} gives it */
    void add(String collection, Set<String> scopes, String method, Function<Call, JsonObject> handler) {
        scopes.stream()
                .filter(scope -> method.equals("list") || !scope.equals("aggregated"))
                .forEach(scope -> handlers.put(new Key(collection, scope, method), handler));
    }

    Set<String> names() {
        return handlers.keySet().stream()
                .map(key -> String.join(" ", key.scope(), key.collection(), key.method()))
                .collect(toSet());
    }

    Function<Call, JsonObject> find(Call call) {
        Function<Call, JsonObject> handler = handlers.get(new Key(call.collection(), call.scope(), call.method()));
        if (handler == null) {
            throw Failure.notImplemented("compute.%s.%s (%s %s)"
                    .formatted(
                            call.collection().isEmpty() ? "projects" : call.collection(),
                            call.methodName(),
                            call.verb(),
                            call.url()));
        }
        return handler;
    }
}
