package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.protobuf.Empty;
import com.google.protobuf.util.JsonFormat;
import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Numbers;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.AccessRole;
import dev.drover.v1.WriteMetricRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which request does what, and which token it needs. */
public final class Routes implements Handler {
    private static final int LARGEST_BODY = 100;

    private interface Action {
        /** @param path has the route's groups */
        Reply answer(Request request, Matcher path) throws IOException;
    }

    private interface InstanceAction {
        Reply answer(Driver.Run run, Request request, Matcher path) throws IOException;
    }

    private final ControlPlane plane;
    private final Map<Pattern, Action> routes = new LinkedHashMap<>();

    public Routes(ControlPlane plane) {
        this.plane = plane;

        reading("GET /metrics", () -> Exposition.of(plane.publications.figures().join()));
        reading(
                "GET /v1/discovery/prometheus",
                () -> Discovery.prometheus(plane.publications.members().join()));
        reading(
                "GET /v1/discovery/traefik",
                () -> Discovery.traefik(plane.publications.services().join()));
        routes.put(Pattern.compile("POST /v1/groups/([^/]+)/metrics/(.+)"), this::writeMetric);
        own(
                "GET /v1/self",
                (run, _, _) -> new Reply(
                        200,
                        "application/json",
                        JsonFormat.printer()
                                        .omittingInsignificantWhitespace()
                                        .print(plane.self.describe(run).join()) + "\n"));
        own("POST /v1/self/busy", (run, _, _) -> done(plane.self.busy(run)));
        own("POST /v1/self/idle", (run, _, _) -> done(plane.self.idle(run)));
        own("POST /v1/self/retire", (run, _, _) -> done(plane.self.retire(run)));
        own(
                "POST /v1/self/metrics/(.+)",
                (run, request, path) -> Reply.text(
                        200,
                        plane.self
                                .writeMetric(
                                        run,
                                        sample(path.group(1), request.query(), request)
                                                .build())
                                .join()
                                .getWarning()));
    }

    /** For the read token, or a viewer of every project. */
    private void reading(String route, Supplier<Reply> reply) {
        routes.put(Pattern.compile(route), (_, _) -> {
            if (!Caller.current().isReadToken()) {
                Caller.current().require(AccessRole.VIEWER, "");
            }
            return reply.get();
        });
    }

    private void own(String route, InstanceAction action) {
        routes.put(
                Pattern.compile(route),
                (request, path) -> action.answer(
                        plane.gate
                                .instance(request.header("Authorization"))
                                .orElseThrow(
                                        () -> new Refusal(
                                                Refusal.Code.FORBIDDEN,
                                                "/v1/self needs an instance's own token. Send the one in DROVER_INSTANCE_TOKEN.")),
                        request,
                        path));
    }

    public Set<String> patterns() {
        return routes.keySet().stream().map(Pattern::pattern).collect(toSet());
    }

    @Override
    public Reply answer(Request request) throws IOException {
        String authorization = request.header("Authorization");
        String line = request.method() + " " + request.path();
        if (line.equals("GET /") && authorization.isEmpty()) {
            return Reply.seeOther("/console");
        }
        Caller caller = plane.gate.caller(authorization);
        for (Map.Entry<Pattern, Action> route : routes.entrySet()) {
            Matcher path = route.getKey().matcher(line);
            if (path.matches()) {
                return caller.call(() -> route.getValue().answer(request, path));
            }
        }
        caller.requireAnyRole();
        return Reply.text(501, "Drover does not serve this method and path.");
    }

    private Reply writeMetric(Request request, Matcher path) throws IOException {
        Map<String, String> query = request.query();
        String project = requireNonNullElse(query.remove("project"), Paths.DEFAULT_PROJECT);
        Caller.current().requireToChange(Caller.pathOf(project));
        String location = requireNonNullElse(query.remove("location"), "");
        String name = requireNonNullElse(query.remove("instance"), "");
        WriteMetricRequest sample =
                sample(path.group(2), query, request).setInstance(name).build();
        return Reply.text(
                200,
                plane.scaling
                        .writeMetric(project, location, path.group(1), sample)
                        .join()
                        .getWarning());
    }

    private static Reply done(CompletableFuture<Empty> change) {
        change.join();
        return Reply.text(200, "");
    }

    private static WriteMetricRequest.Builder sample(String metric, Map<String, String> labels, Request request)
            throws IOException {
        byte[] body = request.body().readNBytes(LARGEST_BODY + 1);
        String text = new String(body, UTF_8).strip();
        Double value = body.length > LARGEST_BODY ? null : Numbers.parse(text).orElse(null);
        if (value == null) {
            throw Refusal.invalid(
                    "value",
                    text,
                    "Send a finite number of 0 or more as the body, as in `curl -d 12.5`. If the value is not known, send nothing.");
        }
        return WriteMetricRequest.newBuilder().setMetric(metric).setValue(value).putAllLabels(labels);
    }
}
