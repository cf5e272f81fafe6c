package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Empty;
import com.google.protobuf.util.JsonFormat;
import dev.drover.control.ControlPlane;
import dev.drover.control.Token;
import dev.drover.control.ports.Driver;
import dev.drover.resources.Numbers;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.WriteMetricRequest;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which request does what, and which token it needs. */
public final class Routes implements Handler {
    private static final Pattern GROUP_METRIC = Pattern.compile("POST /v1/groups/([^/]+)/metrics/(.+)");
    private static final String OWN_METRIC = "POST /v1/self/metrics/";
    private static final int LARGEST_BODY = 100;

    private final ControlPlane plane;
    private final Token token;
    private final Map<String, Supplier<Reply>> readings;

    public Routes(ControlPlane plane, Token token) {
        this.plane = plane;
        this.token = token;
        readings = Map.of(
                "GET /healthz", () -> Reply.text(200, "ok"),
                "GET /metrics", () -> Exposition.of(plane.publications.figures().join()),
                "GET /v1/discovery/prometheus",
                        () -> Discovery.prometheus(plane.publications.members().join()),
                "GET /v1/discovery/traefik",
                        () -> Discovery.traefik(plane.publications.services().join()));
    }

    @Override
    public Reply answer(Request request) throws IOException {
        String authorization = request.header("Authorization");
        String route = request.method() + " " + request.path();
        if (route.equals("GET /") && authorization.isEmpty()) {
            return Reply.seeOther("/console");
        }
        Optional<Driver.Run> instance = token.instance(authorization);
        if (instance.isPresent()) {
            return answerInstance(instance.get(), route, request);
        }
        if (!token.admitsReading(authorization)) {
            return Reply.text(401, Token.REMEDY);
        }
        Supplier<Reply> reading = readings.get(route);
        if (reading != null) {
            return reading.get();
        }
        if (!token.admits(authorization) || route.contains(" /v1/self")) {
            return Reply.text(
                    403,
                    "This token does not allow that. /v1/self needs an instance's token, and a write the server's.");
        }
        Matcher metric = GROUP_METRIC.matcher(route);
        if (!metric.matches()) {
            return Reply.text(501, "Drover does not serve this method and path.");
        }
        Map<String, String> query = request.query();
        String project = requireNonNullElse(query.remove("project"), Paths.DEFAULT_PROJECT);
        String location = requireNonNullElse(query.remove("location"), "");
        String name = requireNonNullElse(query.remove("instance"), "");
        WriteMetricRequest sample =
                sample(metric.group(2), query, request).setInstance(name).build();
        return Reply.text(
                200,
                plane.scaling
                        .writeMetric(project, location, metric.group(1), sample)
                        .join()
                        .getWarning());
    }

    private Reply answerInstance(Driver.Run run, String route, Request request) throws IOException {
        if (route.startsWith(OWN_METRIC)) {
            return Reply.text(
                    200,
                    plane.self
                            .writeMetric(
                                    run,
                                    sample(route.substring(OWN_METRIC.length()), request.query(), request)
                                            .build())
                            .join()
                            .getWarning());
        }
        return switch (route) {
            case "GET /v1/self" ->
                new Reply(
                        200,
                        "application/json",
                        JsonFormat.printer()
                                        .omittingInsignificantWhitespace()
                                        .print(plane.self.describe(run).join()) + "\n");
            case "POST /v1/self/busy" -> done(plane.self.busy(run));
            case "POST /v1/self/idle" -> done(plane.self.idle(run));
            case "POST /v1/self/retire" -> done(plane.self.retire(run));
            default ->
                Reply.text(
                        403,
                        "An instance's token allows only GET /v1/self, and POST /v1/self/busy, idle, retire"
                                + " and metrics/NAME.");
        };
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
                    "Send a finite number of 0 or more as the body, as in `curl -d 12.5`. If the value is"
                            + " not known, send nothing.");
        }
        return WriteMetricRequest.newBuilder().setMetric(metric).setValue(value).putAllLabels(labels);
    }
}
