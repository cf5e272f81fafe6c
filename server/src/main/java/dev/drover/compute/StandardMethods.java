package dev.drover.compute;

import com.google.gson.JsonObject;
import com.google.protobuf.Message;
import dev.drover.control.OperationLog;
import dev.drover.control.catalog.Catalog;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Fields;
import dev.drover.resources.Kind;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.ListRequest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Get, list, insert, patch, update and delete for any kind of resource. */
final class StandardMethods<T extends Message> {
    /** What the URL says, or only the server may. */
    private static final Set<String> IGNORED = Set.of(
            "kind",
            "selfLink",
            "selfLinkWithId",
            "fingerprint",
            "project",
            "zone",
            "region",
            "status",
            "satisfiesPzi",
            "satisfiesPzs");

    private static final Set<String> FINGERPRINTED = Set.of("instanceGroupManagers", "backendServices", "subnetworks");

    private final Catalog<T> catalog;
    private final Kind<T> kind;
    private final Dialect<T> dialect;
    private final Operations operations;
    private final String typeName;

    StandardMethods(Catalog<T> catalog, Dialect<T> dialect, Operations operations) {
        this.catalog = catalog;
        this.dialect = dialect;
        this.operations = operations;
        kind = catalog.kind();
        typeName = kind.collection().replaceFirst("ies$", "ys").replaceFirst("s$", "");
    }

    void addTo(Methods methods) {
        BiConsumer<String, Function<Call, JsonObject>> add =
                (method, handler) -> methods.add(kind.collection(), Scope.of(kind), method, handler);
        add.accept("get", this::get);
        add.accept("list", call -> list(call, typeName, resource -> view(resource, call.links())));
        add.accept("insert", this::insert);
        add.accept("delete", this::delete);
        if (kind.isUpdatable()) {
            add.accept("patch", call -> patch(named(call), "patch", call.body()));
            add.accept("update", call -> update(named(call)));
        }
    }

    /** An autoscaler is changed at its collection's URL. */
    private Call named(Call call) {
        if (!call.name().isEmpty()) {
            return call;
        }
        if (call.parameter(typeName).isEmpty()) {
            throw Failure.parameter(typeName, null, "Add ?" + typeName + "=NAME to the URL.");
        }
        return call.about(call.collection(), call.parameter(typeName));
    }

    private JsonObject get(Call call) {
        Optional<T> found = catalog.find(call.path()).join();
        return found.map(resource -> view(resource, call.links()))
                .or(() -> dialect.builtIn(call))
                .orElseThrow(() -> Refusal.notFound(call.path()));
    }

    JsonObject list(Call call, String type, Function<T, JsonObject> view) {
        ListRequest.Builder request = ListRequest.newBuilder().setParent(call.parent());
        return Listings.of(
                call,
                type,
                token -> catalog.list(request.setPageToken(token).build()).join(),
                kind::path,
                view);
    }

    private JsonObject view(T resource, Links links) {
        JsonObject json = Json.of("kind", "compute#" + typeName);
        new ToJson(links).message(resource).asMap().forEach(json::add);
        json.addProperty("selfLink", links.of(kind.path(resource)));
        if (FINGERPRINTED.contains(kind.collection())) {
            json.addProperty("fingerprint", fingerprint(resource));
        }
        dialect.decorate(resource, json, links);
        return json;
    }

    static String fingerprint(Message resource) {
        return Base64.getUrlEncoder().encodeToString(HexFormat.of().parseHex(Fields.text(resource, "etag")));
    }

    private JsonObject insert(Call call) {
        JsonObject sent = prepared(call.body());
        T request = read(sent, call);
        return operations.perform(call, "insert", () -> {
            dialect.write(catalog, null, request, sent);
            return OperationLog.Effect.on(catalog.table().get(kind.path(request)));
        });
    }

    JsonObject patch(Call call, String type, JsonObject patch) {
        JsonObject sent = prepared(patch);
        return operations.perform(call, type, () -> {
            T stored = stored(call, patch);
            T request = read(MergePatch.apply(prepared(new ToJson(call.links()).message(stored)), sent), call);
            kind.checkPatched(request);
            return replace(stored, request, sent);
        });
    }

    private JsonObject update(Call call) {
        JsonObject sent = prepared(call.body());
        T request = read(sent, call);
        return operations.perform(call, "update", () -> replace(stored(call, call.body()), request, sent));
    }

    private OperationLog.Effect replace(T stored, T request, JsonObject sent) {
        Message named = sent.has("name")
                ? request
                : Fields.set(request.toBuilder(), "name", Fields.text(stored, "name"))
                        .build();
        dialect.write(catalog, stored, kind.cast(OwnFields.keep(stored, named)), sent);
        return OperationLog.Effect.on(stored);
    }

    private JsonObject delete(Call call) {
        return operations.perform(call, "delete", () -> {
            T stored = stored(call, new JsonObject());
            catalog.remove(stored);
            return OperationLog.Effect.on(stored);
        });
    }

    private T stored(Call call, JsonObject body) {
        String path = catalog.byName(call.path());
        if (Json.isEmpty(body.get("fingerprint"))) {
            return catalog.table().get(path);
        }
        // Either alphabet of base 64.
        String sent = Json.text(body.get("fingerprint"), FieldPath.of("fingerprint"))
                .replace('+', '-')
                .replace('/', '_');
        T stored = catalog.table().get(path);
        return sent.equals(fingerprint(stored)) ? stored : catalog.stored(path, sent);
    }

    private JsonObject prepared(JsonObject body) {
        JsonObject sent = body.deepCopy();
        IGNORED.forEach(sent::remove);
        dialect.prepare(sent);
        return sent;
    }

    private T read(JsonObject sent, Call call) {
        Message.Builder request =
                FromJson.merge(sent.deepCopy(), kind.prototype().newBuilderForType(), FieldPath.ROOT);
        Fields.set(request, "project", call.links().project());
        if (!call.scope().equals("global")) {
            Fields.set(request, call.scope().equals("zones") ? "zone" : "region", Paths.name(call.location()));
        }
        return kind.cast(request.build());
    }
}
