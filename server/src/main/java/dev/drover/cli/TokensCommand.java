package dev.drover.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.protobuf.Empty;
import dev.drover.cli.Output.Column;
import dev.drover.resources.Paths;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ApiToken;
import dev.drover.v1.GetRequest;
import dev.drover.v1.IssuedToken;
import dev.drover.v1.TokensGrpc;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tokens",
        description = "Tokens, and their roles.",
        footer = "%nExample: drover tokens create ci --role editor --project default --expires-in 90d")
final class TokensCommand {
    enum Role {
        VIEWER,
        EDITOR,
        ADMIN
    }

    @Command(name = "create", description = "Prints a new token, which is not shown again.")
    void create(
            @Parameters(paramLabel = "NAME") String name,
            @Option(
                            names = "--role",
                            paramLabel = "ROLE",
                            required = true,
                            description =
                                    "viewer, editor or admin, in --project; the project * is all, and the server itself.")
                    Role role,
            @Option(names = "--also", paramLabel = "PROJECT=ROLE", description = "A role in one more project.")
                    @Nullable
                    Map<String, Role> also,
            @Option(names = "--expires-in", paramLabel = "SPAN", description = "Never by default.") @Nullable
                    Duration life,
            @Mixin Remote remote,
            @Mixin Output output) {
        Map<String, Role> roles = new HashMap<>(requireNonNullElse(also, Map.of()));
        roles.put(Paths.name(remote.projectPath()), role);
        ApiToken request = ApiToken.newBuilder()
                .setName(name)
                .putAllRoles(Maps.transformValues(roles, each -> AccessRole.valueOf(each.name())))
                .setExpiresAt(
                        life == null
                                ? ""
                                : Instant.now()
                                        .plus(life)
                                        .truncatedTo(ChronoUnit.SECONDS)
                                        .toString())
                .build();
        IssuedToken issued = remote.ask(
                server -> TokensGrpc.newBlockingStub(server.channel()).create(request));
        output.result(issued, issued.getSecret());
    }

    @Command(name = "list", description = "Lists the tokens that you may manage.")
    void list(@Mixin Remote remote, @Mixin Output output) {
        output.list(
                remote.ask(server -> TokensGrpc.newBlockingStub(server.channel())
                        .list(Empty.getDefaultInstance())
                        .getItemsList()),
                List.of(
                        new Column<>("NAME", ApiToken::getName),
                        new Column<>(
                                "ROLES",
                                token -> new TreeMap<>(token.getRolesMap())
                                        .entrySet().stream()
                                                .map(role -> role.getKey() + "="
                                                        + Ascii.toLowerCase(
                                                                role.getValue().name()))
                                                .collect(joining(" "))),
                        new Column<>(
                                "EXPIRES", token -> token.getExpiresAt().isEmpty() ? "never" : token.getExpiresAt()),
                        new Column<>("CREATED", ApiToken::getCreatedAt),
                        new Column<>("BY", ApiToken::getCreatedBy)));
    }

    @Command(name = "revoke", description = "Ends a token at once, with its console sessions and watches.")
    void revoke(@Parameters(paramLabel = "NAME") String name, @Mixin Remote remote, @Mixin Output output) {
        Empty done = remote.ask(server -> TokensGrpc.newBlockingStub(server.channel())
                .revoke(GetRequest.newBuilder().setPath("tokens/" + name).build()));
        output.result(done, "Revoked " + name + ".");
    }
}
