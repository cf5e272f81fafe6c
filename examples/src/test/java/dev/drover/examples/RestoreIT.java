package dev.drover.examples;

import static dev.drover.examples.Api.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.client.DataDir;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ApiToken;
import dev.drover.v1.TokensGrpc;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a restored backup must neither count nor bring back. */
class RestoreIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private static String issue(Api api) {
        return api.call(server -> TokensGrpc.newBlockingStub(server.channel())
                        .create(ApiToken.newBuilder()
                                .setName("ci")
                                .putRoles("*", AccessRole.VIEWER)
                                .build()))
                .getSecret();
    }

    private static int statusFor(Api api, String token) throws Exception {
        return Api.fetch(api.url() + "/metrics", "Authorization", "Bearer " + token)
                .statusCode();
    }

    @Test
    void unknownInstancesDoNotCountAndARevokedTokenStaysRevoked() throws Exception {
        sandbox.startServer();
        Api api = new Api(sandbox);
        String token = issue(api);
        for (String group : List.of("web", "old")) {
            api.group(group, "command: ['sleep', '600']", "region: 'local' target_size: 2");
            api.awaitStable(group, 2);
        }
        api.drover("database backup backup.db").ok();
        assertThat(statusFor(api, token)).isEqualTo(200);
        api.drover("tokens revoke ci").ok();
        for (String group : List.of("web", "old")) {
            api.drover("groups resize " + group + " 6").ok();
            api.awaitStable(group, 6);
        }
        api.group("late", "command: ['sleep', '600']", "region: 'local' target_size: 1");
        api.awaitStable("late", 1);
        sandbox.killServer();
        api.drover("database restore backup.db").ok();
        sandbox.startServer();
        assertThat(statusFor(api, token)).isEqualTo(401);

        api.drover("groups resize web 6").ok();
        eventually(() -> assertThat(api.get("/v1/discovery/prometheus").split("\"drover_group\":\"web\""))
                .hasSize(1 + 6));
        assertThat(api.processes("web")).hasSize(10);
        assertThat(api.drover("groups list").ok()).containsPattern("web +local +EVEN +6 +6 +no .*Unknown instances: 4");
        api.drover("groups stop-unknown web").ok();
        api.awaitStable("web", 6);
        assertThat(api.processes("web")).hasSize(6);

        assertThat(api.metric("drover_group_has_unknown_instances", "late")).isEqualTo(1);
        api.drover("groups stop-unknown late").ok();
        eventually(() -> assertThat(api.processes("late")).isEmpty());

        api.drover("groups delete old").ok();
        assertThat(api.processes("old")).isEmpty();
    }

    @Test
    void afterPgRestoreARevokedTokenStaysRevokedOnEveryServer() throws Exception {
        Postgres postgres = new Postgres(sandbox);
        List<Process> servers = new ArrayList<>();
        List<Api> apis = new ArrayList<>();
        for (String name : List.of("a", "b", "retired")) {
            servers.add(sandbox.startServer("--emulate", "--data-dir=" + name, "--database=" + postgres.url));
            apis.add(new Api(sandbox, new DataDir(sandbox.home.resolve(name))));
        }
        Api standby = apis.get(1);
        String token = issue(standby);
        String retired = apis.getLast().dir().token();
        postgres.run("pg_dump", "--format=custom", "--file=dump");
        standby.drover("tokens revoke ci").ok();
        String host = Files.readString(sandbox.home.resolve("retired/host")).strip();
        sandbox.drover("database", "servers", "--forget=" + host, "--database=" + postgres.url)
                .ok();
        eventually(() ->
                assertThat(Files.readAllLines(standby.dir().revokedTokens())).hasSize(3));
        servers.forEach(server -> server.destroyForcibly().onExit().join());

        postgres.run("pg_restore", "--clean", "--single-transaction", "dump");
        sandbox.startServer("--emulate", "--data-dir=b", "--database=" + postgres.url);
        eventually(() -> assertThat(statusFor(standby, standby.dir().token())).isEqualTo(200));
        assertThat(statusFor(standby, token)).isEqualTo(401);
        assertThat(statusFor(standby, retired)).isEqualTo(401);

        sandbox.startServer("--emulate", "--data-dir=retired", "--database=" + postgres.url);
        eventually(() ->
                assertThat(statusFor(standby, apis.getLast().dir().token())).isEqualTo(200));
    }
}
