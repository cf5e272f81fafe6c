package dev.drover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import dev.drover.client.Connection;
import dev.drover.compute.ComputeApi;
import dev.drover.console.Console;
import dev.drover.control.AsServer;
import dev.drover.control.ByteBudget;
import dev.drover.control.ControlPlane;
import dev.drover.control.Rig;
import dev.drover.control.Script;
import dev.drover.control.access.Owner;
import dev.drover.control.access.Sessions;
import dev.drover.grpc.GrpcApi;
import dev.drover.grpc.Switchboard;
import dev.drover.http.Handler;
import dev.drover.http.Reply;
import dev.drover.http.Request;
import dev.drover.http.Routes;
import dev.drover.resources.Refusal;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ApiToken;
import dev.drover.v1.AuditGrpc;
import dev.drover.v1.ChangesGrpc;
import dev.drover.v1.CreateInstanceGroupManagerRequest;
import dev.drover.v1.GetRequest;
import dev.drover.v1.InstanceGroupManagersGrpc;
import dev.drover.v1.InstanceTemplatesGrpc;
import dev.drover.v1.ListRequest;
import dev.drover.v1.ManagedInstancesGrpc;
import dev.drover.v1.ResizeRequest;
import dev.drover.v1.TokensGrpc;
import dev.drover.v1.WatchEvent;
import dev.drover.v1.WatchRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToIntFunction;
import org.eclipse.jetty.http.HttpFields;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Calls every gRPC method, HTTP route and console page with every kind of token. {@code access.txt} says who may. */
@ExtendWith(AsServer.class)
class AccessTest {
    private static final String GROUP = Rig.groupPath("g");

    /** Who is let through, by the word in the table. Anyone else with a token that holds is forbidden. */
    private static final Map<String, List<String>> ADMITTED = Map.of(
            "anyone", List.of("viewer", "editor", "admin", "other-admin", "all-viewer", "all-admin"),
            "viewer", List.of("viewer", "editor", "admin", "all-viewer", "all-admin"),
            "editor", List.of("editor", "admin", "all-admin"),
            "admin", List.of("admin", "all-admin"),
            "any-admin", List.of("admin", "other-admin", "all-admin"),
            "server-admin", List.of("all-admin"),
            "scraper", List.of("read", "all-viewer", "all-admin"),
            "instance", List.of("instance"));

    private static final List<String> UNKNOWN = List.of("none", "wrong", "revoked", "expired");

    private final Rig rig = new Rig(true, 1);
    private final ControlPlane plane = rig.plane;
    private final Map<String, String> tokens =
            new TreeMap<>(Map.of("none", "", "wrong", "drv_0", "read", Owner.readToken(Rig.TOKEN)));
    private final Map<String, String> cookies = new HashMap<>();
    private final Routes routes = new Routes(plane);
    private final ComputeApi compute = new ComputeApi(plane);
    private Console console;
    private Server server;
    private ManagedChannel channel;
    private Future<?> loop;

    @BeforeEach
    void serve() throws IOException {
        new Script(rig).run("group g target_size: 2", "autoscaler g max_num_replicas: 5 mode: OFF");
        console = new Console(plane, "http://localhost");
        for (String role : List.of("viewer", "editor", "admin")) {
            issue(role, "default", role, "");
        }
        issue("other-admin", "other", "admin", "");
        issue("all-viewer", "*", "viewer", "");
        issue("all-admin", "*", "admin", "");
        issue("revoked", "*", "admin", "");
        issue("expired", "*", "admin", Rig.START.plusSeconds(60).toString());
        rig.run(plane.tokens.revoke("tokens/revoked"));
        rig.stepClock(Duration.ofSeconds(60));
        tokens.put(
                "instance",
                plane.gate.tokenFor(rig.runs.values().iterator().next().run()));

        String name = InProcessServerBuilder.generateName();
        Switchboard calls = new Switchboard();
        calls.serve(GrpcApi.services(plane, ""));
        server = calls.install(InProcessServerBuilder.forName(name)).build().start();
        channel = InProcessChannelBuilder.forName(name).build();
        loop = Executors.newVirtualThreadPerTaskExecutor().submit(() -> {
            plane.loop.run();
            return null;
        });
    }

    private void issue(String name, String project, String role, String expiry) {
        String secret = rig.run(plane.tokens.create(ApiToken.newBuilder()
                        .setName(name)
                        .putRoles(project, AccessRole.valueOf(Ascii.toUpperCase(role)))
                        .setExpiresAt(expiry)
                        .build()))
                .getSecret();
        tokens.put(name, secret);
        cookies.put(
                name,
                plane.sessions
                        .redeem(plane.sessions.ticket(plane.gate.caller("Bearer " + secret)))
                        .orElseThrow());
    }

    @AfterEach
    void stop() throws Exception {
        channel.shutdownNow();
        server.shutdownNow();
        plane.loop.end();
        loop.get();
    }

    /** Each route that the product has, and how to call it as the holder of a token. A call gives 401, 403 or else 200. */
    private Map<String, ToIntFunction<String>> everyRoute() {
        Map<String, ToIntFunction<String>> all = new TreeMap<>();
        server.getServices().stream()
                .flatMap(service -> service.getServiceDescriptor().getMethods().stream())
                .forEach(method -> all.put(
                        "grpc " + method.getFullMethodName().replace("drover.v1.", ""),
                        holder -> grpc(method, holder)));
        for (String pattern : routes.patterns()) {
            List<String> words = Splitter.on(' ').splitToList(pattern.replaceAll("\\(.*?\\)", "x"));
            all.put(
                    "http " + String.join(" ", words),
                    holder -> http(routes, words.getFirst(), words.getLast(), holder)
                            .status());
        }
        for (String method : compute.methods()) {
            List<String> words = Splitter.on(' ').limit(3).splitToList(method);
            all.merge(
                    "rest " + (words.get(1).isEmpty() ? "projects" : words.get(1)) + " " + words.get(2),
                    holder -> rest(words.get(0), words.get(1), words.get(2), holder),
                    (one, other) ->
                            holder -> one.applyAsInt(holder) == other.applyAsInt(holder) ? one.applyAsInt(holder) : -1);
        }
        for (String page : Console.pages()) {
            for (String verb : List.of("GET", "POST")) {
                all.put(
                        "console " + verb + " /" + page,
                        holder -> http(console, verb, consolePath(holder, page.replace("GROUP", GROUP)), holder)
                                .status());
            }
        }
        return all;
    }

    private String consolePath(String holder, String page) {
        return "/console/" + Sessions.key(cookies.getOrDefault(holder, tokens.get(holder))) + "/" + page;
    }

    private Channel as(String holder) {
        Metadata headers = new Metadata();
        if (!holder.equals("none")) {
            headers.put(Connection.AUTHORIZATION, "Bearer " + tokens.get(holder));
        }
        return ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    /** About something in the project {@code default} that does not exist, so that nothing changes. */
    @SuppressWarnings("unchecked")
    private int grpc(MethodDescriptor<?, ?> untyped, String holder) {
        MethodDescriptor<Message, Message> method = (MethodDescriptor<Message, Message>) untyped;
        String service = method.getServiceName().replace("drover.v1.", "");
        String path = service.equals("Zones")
                ? "zones/x"
                : "projects/default/regions/r/" + CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_CAMEL, service) + "/x";
        Message.Builder request = method.parseRequest(InputStream.nullInputStream()).toBuilder();
        for (FieldDescriptor field : request.getDescriptorForType().getFields()) {
            switch (field.getName()) {
                case "path" -> request.setField(field, path);
                case "parent" -> request.setField(field, service.equals("Zones") ? "" : "projects/default");
                case "resource" ->
                    request.setField(
                            field,
                            request.newBuilderForField(field)
                                    .setField(field.getMessageType().findFieldByName("name"), "X")
                                    .build());
                default -> {}
            }
        }
        if (service.equals("PerInstanceConfigs")
                && request.getDescriptorForType().findFieldByName("resource") != null) {
            Rig.parse(request.clear(), "resource { name: 'X' region: 'r' instance_group_manager: 'x' }");
        }
        try (Context.CancellableContext context = Context.ROOT.withCancellation()) {
            context.run(() -> ClientCalls.blockingServerStreamingCall(
                            as(holder), method, CallOptions.DEFAULT, request.build())
                    .next());
            return 200;
        } catch (StatusRuntimeException e) {
            return Map.of(Status.Code.UNAUTHENTICATED, 401, Status.Code.PERMISSION_DENIED, 403)
                    .getOrDefault(e.getStatus().getCode(), 200);
        }
    }

    private int rest(String scope, String collection, String method, String holder) {
        String location = scope.isEmpty()
                ? ""
                : "/" + scope + (scope.equals("zones") ? "/a" : scope.equals("regions") ? "/r" : "");
        String url = "/compute/v1/projects/default" + location + (collection.isEmpty() ? "" : "/" + collection);
        List<String> call = switch (method) {
            case "list" -> List.of("GET", "");
            case "insert" -> List.of("POST", "");
            case "update" -> List.of("PUT", "/x");
            case "GET getFromFamily" -> List.of("GET", "/family/x");
            default ->
                List.of(
                        Ascii.toUpperCase(method.replaceFirst(" .*", "")),
                        "/x" + method.replaceFirst("^\\w+", "").replace(' ', '/'));
        };
        Reply reply = http(compute, call.getFirst(), url + call.getLast(), holder);
        assertThat(reply.status()).as(url + call).isNotEqualTo(501);
        return reply.status();
    }

    private Reply http(Handler handler, String verb, String path, String holder) {
        return http(handler, verb, path, holder, "");
    }

    private Reply http(Handler handler, String verb, String path, String holder, String body) {
        HttpFields headers = HttpFields.build()
                .put("Authorization", holder.equals("none") ? "" : "Bearer " + tokens.get(holder))
                .put("Host", "localhost")
                .put("Content-Type", "multipart/mixed; boundary=b")
                .put("Cookie", "drover_console=" + cookies.getOrDefault(holder, tokens.get(holder)));
        Reply reply;
        try {
            reply = handler.answer(Request.of(
                    verb,
                    path,
                    headers,
                    new ByteArrayInputStream(body.getBytes(UTF_8)),
                    new ByteBudget(1L << 30).open()));
        } catch (IOException | RuntimeException e) {
            reply = Reply.of((Refusal) Throwables.getRootCause(e));
        }
        return List.of(401, 403, 501).contains(reply.status()) ? reply : Reply.text(200, reply.body());
    }

    @Test
    void everyRouteAdmitsOnlyThoseThatTheTableNames() throws IOException {
        Map<String, String> table = new TreeMap<>();
        for (String line : Resources.readLines(getClass().getResource("/access.txt"), UTF_8)) {
            if (!line.isBlank() && !line.startsWith("#")) {
                List<String> cells = Splitter.on('|').trimResults().splitToList(line);
                Splitter.on(',')
                        .trimResults()
                        .split(cells.get(2))
                        .forEach(route -> table.put(
                                cells.get(1) + (cells.get(1).startsWith("grpc ") ? "/" : " ") + route, cells.get(0)));
            }
        }
        Map<String, ToIntFunction<String>> all = everyRoute();
        assertThat(Sets.symmetricDifference(all.keySet(), table.keySet()))
                .as("routes that are in only one of the product and access.txt")
                .isEmpty();

        List<String> wrong = new ArrayList<>();
        all.forEach((route, call) -> tokens.keySet().forEach(holder -> {
            // These tokens cannot sign in to the console.
            boolean unknown = UNKNOWN.contains(holder) || (route.startsWith("console") && !cookies.containsKey(holder));
            int expected = unknown ? 401 : ADMITTED.get(table.get(route)).contains(holder) ? 200 : 403;
            int found = call.applyAsInt(holder);
            if (found != expected) {
                wrong.add(route + " as " + holder + " gives " + found);
            }
        }));
        assertThat(wrong).isEmpty();
    }

    @Test
    void listsAndPagesShowOnlyTheCallersProjects() {
        assertThat(InstanceGroupManagersGrpc.newBlockingStub(as("viewer"))
                        .list(ListRequest.getDefaultInstance())
                        .getItemsList())
                .hasSize(1);
        assertThat(InstanceGroupManagersGrpc.newBlockingStub(as("other-admin"))
                        .list(ListRequest.getDefaultInstance())
                        .getItemsList())
                .isEmpty();
        assertThat(http(console, "GET", consolePath("viewer", ""), "viewer").body())
                .contains(GROUP);
        assertThat(http(console, "GET", consolePath("other-admin", ""), "other-admin")
                        .body())
                .doesNotContain(GROUP);
        assertThat(http(console, "GET", consolePath("viewer", ""), "admin").status())
                .as("another's path")
                .isEqualTo(401);
    }

    @Test
    void eachPartOfABatchIsJudged() {
        String batch = "--b\r\nContent-Type: application/http\r\n\r\nDELETE /compute/v1/" + GROUP
                + " HTTP/1.1\r\n\r\n\r\n--b--\r\n";

        assertThat(http(compute, "POST", "/batch/compute/v1", "viewer", batch).body())
                .contains("needs the role editor");
    }

    @Test
    void anotherProjectsTemplateCannotBeUsed() {
        String template = InstanceTemplatesGrpc.newBlockingStub(as("viewer"))
                .list(ListRequest.getDefaultInstance())
                .getItems(0)
                .getPath();
        CreateInstanceGroupManagerRequest request = Rig.parse(
                        CreateInstanceGroupManagerRequest.newBuilder(),
                        "resource { name: 'x' project: 'other' region: 'r' versions { instance_template: '" + template
                                + "' } }")
                .build();

        assertThatThrownBy(() -> InstanceGroupManagersGrpc.newBlockingStub(as("other-admin"))
                        .create(request))
                .hasMessageContaining("role editor in the project 'default'");
    }

    @Test
    void anAdminManagesOnlyTheTokensOfItsOwnProjects() {
        TokensGrpc.TokensBlockingStub admin = TokensGrpc.newBlockingStub(as("admin"));

        assertThat(admin.list(Empty.getDefaultInstance()).getItemsList())
                .extracting(ApiToken::getName)
                .containsExactly("admin", "editor", "viewer");
        assertThatThrownBy(() -> admin.create(ApiToken.newBuilder()
                        .setName("x")
                        .putRoles("*", AccessRole.VIEWER)
                        .build()))
                .hasMessageStartingWith("PERMISSION_DENIED");
        assertThatThrownBy(() -> admin.revoke(
                        GetRequest.newBuilder().setPath("tokens/all-admin").build()))
                .hasMessageStartingWith("PERMISSION_DENIED");
    }

    @Test
    void aTokenCannotOutliveItsMaker() {
        String end = Rig.START.plusSeconds(600).toString();
        tokens.put(
                "brief",
                TokensGrpc.newBlockingStub(as("admin"))
                        .create(ApiToken.newBuilder()
                                .setName("brief")
                                .putRoles("default", AccessRole.ADMIN)
                                .setExpiresAt(end)
                                .build())
                        .getSecret());

        assertThat(TokensGrpc.newBlockingStub(as("brief"))
                        .create(ApiToken.newBuilder()
                                .setName("x")
                                .putRoles("default", AccessRole.ADMIN)
                                .build())
                        .getToken()
                        .getExpiresAt())
                .isEqualTo(end);
    }

    @Test
    void revokingATokenEndsItsWatchAndNoSecretIsStored() {
        Iterator<WatchEvent> events = ChangesGrpc.newBlockingStub(as("viewer"))
                .watch(WatchRequest.newBuilder().setPath(GROUP).build());
        events.next();

        var _ = TokensGrpc.newBlockingStub(as("admin"))
                .revoke(GetRequest.newBuilder().setPath("tokens/viewer").build());

        assertThatThrownBy(() -> events.forEachRemaining(_ -> {})).hasMessageStartingWith("UNAUTHENTICATED");
        List<String> rows = new ArrayList<>();
        rig.store.load("tokens", (_, row) -> rows.add(new String(row, UTF_8)));
        assertThat(rows).isNotEmpty().noneMatch(row -> row.contains("drv_"));
    }

    @Test
    void theAuditRecordSaysWhoChangedWhat() {
        var _ = ManagedInstancesGrpc.newBlockingStub(as("editor"))
                .resize(ResizeRequest.newBuilder().setPath(GROUP).setSize(3).build());
        http(compute, "DELETE", "/compute/v1/" + GROUP, "viewer");
        http(compute, "DELETE", "/compute/v1/" + GROUP, "admin");

        assertThat(AuditGrpc.newBlockingStub(as("admin"))
                        .list(ListRequest.newBuilder()
                                .setParent("projects/default")
                                .build())
                        .getItemsList())
                .extracting(entry -> String.join(
                        " ",
                        entry.getCaller(),
                        entry.getChange(),
                        entry.getPath(),
                        entry.getFieldsList().toString()))
                .containsExactly("admin delete " + GROUP + " []", "editor update " + GROUP + " [target_size]");
    }
}
