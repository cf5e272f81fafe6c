package dev.drover.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.control.access.Gate;
import dev.drover.control.catalog.Catalogs;
import dev.drover.control.loop.ControlLoop;
import dev.drover.http.Handler;
import dev.drover.http.Reply;
import dev.drover.http.Request;
import dev.drover.resources.Refusal;
import dev.drover.v1.AccessRole;
import java.io.EOFException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits a request, reads its body, and has it answered: alone, or part by part if it is a batch. */
public final class ComputeApi implements Handler {
    private static final Logger LOG = LoggerFactory.getLogger(ComputeApi.class);
    private static final int LARGEST_BODY = 2 << 20;
    private static final int LARGEST_BATCH_REPLY = 16 << 20;

    private final Gate gate;
    private final Methods methods = new Methods();

    public ComputeApi(ControlPlane plane) {
        gate = plane.gate;
        Catalogs catalogs = plane.catalogs;
        Operations operations = new Operations(plane.operations);
        operations.addTo(methods);
        var groups = new StandardMethods<>(catalogs.groups, new GroupDialect(plane), operations);
        var reservations = new StandardMethods<>(catalogs.reservations, Dialects.RESERVATION, operations);
        Stream.of(
                        groups,
                        reservations,
                        new StandardMethods<>(catalogs.autoscalers, Dialects.AUTOSCALER, operations),
                        new StandardMethods<>(catalogs.templates, Dialects.TEMPLATE, operations),
                        new StandardMethods<>(catalogs.healthChecks, new Dialect<>() {}, operations),
                        new StandardMethods<>(catalogs.backendServices, Dialects.BACKEND_SERVICE, operations),
                        new StandardMethods<>(catalogs.resourcePolicies, Dialects.RESOURCE_POLICY, operations))
                .forEach(each -> each.addTo(methods));
        if (plane.info().getEmulated()) {
            PlainRecords.addTo(methods, catalogs.plainRecords, operations);
            Images.addTo(methods);
        }
        methods.add(
                "reservations",
                Scope.ZONAL,
                "POST resize",
                call -> reservations.patch(
                        call,
                        "resize",
                        Json.of("specificReservation", Json.of("count", call.member("specificSkuCount")))));
        new GroupMethods(plane, groups, operations).addTo(methods);
        new InstanceConfigMethods(plane, operations).addTo(methods);
        new InstanceGroupMethods(plane, groups).addTo(methods);
        new InstanceMethods(plane, operations).addTo(methods);
        new PlaceMethods(catalogs.zones).addTo(methods);
    }

    @Override
    public Reply answer(Request request) throws IOException {
        try {
            Caller caller = gate.caller(request.header("Authorization"));
            caller.requireAnyRole();
            byte[] body = body(request);
            if (request.path().startsWith("/batch")) {
                return answerBatch(caller, request, body);
            }
            // Google's Java client cannot send PATCH.
            String override = request.header("X-HTTP-Method-Override");
            String verb = request.method().equals("POST") && !override.isEmpty() ? override : request.method();
            return answerOne(caller, new Batch.Part(verb, request.path(), request.query(), new String(body, UTF_8)));
        } catch (Failure failure) {
            return failure.reply();
        } catch (Refusal refusal) {
            return Failure.of(refusal).reply();
        }
    }

    /** Each as its scope, collection and method, such as {@code zones autoscalers get}. */
    public Set<String> methods() {
        return methods.names();
    }

    private static Caller admitted(Caller caller, Call call) {
        if (call.isRead()) {
            // Public images belong to projects of Google's, in which nobody has a role.
            if (!call.collection().equals("images")) {
                caller.require(AccessRole.VIEWER, call.parent());
            }
            return caller;
        }
        caller.requireToChange(call.path());
        return caller.doing(call.verb() + " " + call.url(), call.path());
    }

    /** A thousand lists would be too much for one reply, so the reads that do not fit are refused one by one. */
    private Reply answerBatch(Caller caller, Request request, byte[] body) {
        AtomicLong bytes = new AtomicLong();
        return Batch.answer(request.header("Content-Type"), body, part -> {
            if (bytes.get() > LARGEST_BATCH_REPLY) {
                return new Failure(
                                413,
                                "responseTooLarge",
                                "The batch's replies have more than " + LARGEST_BATCH_REPLY
                                        + " bytes. Send this part in another.")
                        .reply();
            }
            Reply reply = answerOne(caller, part);
            bytes.addAndGet(reply.body().length());
            try {
                request.share().send(part.verb().equals("GET") ? reply.body().length() : 0);
                return reply;
            } catch (Refusal refusal) {
                return Failure.of(refusal).reply();
            }
        });
    }

    private Reply answerOne(Caller caller, Batch.Part request) {
        try {
            Call call = Call.of(request.verb(), request.path(), request.query(), request.body());
            return Json.reply(
                    200, admitted(caller, call).call(() -> methods.find(call).apply(call)));
        } catch (RuntimeException e) {
            return switch (ControlLoop.causeOf(e)) {
                case Failure failure -> failure.reply();
                case Refusal refusal -> Failure.of(refusal).reply();
                default -> {
                    LOG.error("A request failed", e);
                    yield new Failure(500, "internalError", Refusal.FAULT).reply();
                }
            };
        }
    }

    private static byte[] body(Request request) throws IOException {
        boolean gzipped = request.header("Content-Encoding").equalsIgnoreCase("gzip");
        byte[] body;
        try {
            body = request.read(gzipped ? new GZIPInputStream(request.body()) : request.body(), LARGEST_BODY + 1);
        } catch (ZipException | EOFException _) {
            throw Failure.unreadable("The body is not gzip. Send it whole, or leave out Content-Encoding.");
        }
        if (body.length > LARGEST_BODY) {
            throw new Failure(
                    413, "requestTooLarge", "The body has more than " + LARGEST_BODY + " bytes. Send a smaller one.");
        }
        return body;
    }
}
