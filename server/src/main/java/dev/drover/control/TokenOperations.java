package dev.drover.control;

import com.google.common.collect.Maps;
import com.google.protobuf.Empty;
import dev.drover.control.access.Caller;
import dev.drover.control.access.Secrets;
import dev.drover.control.catalog.Workplace;
import dev.drover.control.ports.Revocations;
import dev.drover.control.state.Table;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.StoredToken;
import dev.drover.v1.AccessRole;
import dev.drover.v1.ApiToken;
import dev.drover.v1.IssuedToken;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Issues and revokes tokens. */
public final class TokenOperations {
    private static final String PREFIX = "tokens/";
    private static final int MOST_TOKENS = 10_000;

    private final Workplace at;
    private final Table<StoredToken> tokens;
    private final InstantSource wallClock;
    private final Revocations revocations;

    /** @param wallClock by which tokens expire, whatever an emulator's clock says */
    TokenOperations(Workplace at, InstantSource wallClock, Revocations revocations) {
        this.revocations = revocations;
        this.at = at;
        this.wallClock = wallClock;
        tokens = at.fleet().tokens;
    }

    /** A restored store still has the tokens that were revoked since its backup. */
    void dropRevoked() {
        List.copyOf(Maps.filterValues(tokens.startingWith(""), stored -> revocations.contains(stored.getHash()))
                        .keySet())
                .forEach(tokens::remove);
    }

    public CompletableFuture<IssuedToken> create(ApiToken request) {
        Caller caller = Caller.current();
        requireAdmin(request);
        Instant now = wallClock.instant().truncatedTo(ChronoUnit.SECONDS);
        check(request);
        ApiToken.Builder token = request.toBuilder()
                .setExpiresAt(expiry(request.getExpiresAt(), now))
                .setCreatedAt(now.toString())
                .setCreatedBy(caller.name());
        String secret = "drv_" + Secrets.fresh();
        return at.loop()
                .change(
                        () -> {
                            StoredToken namesake = tokens.find(PREFIX + token.getName());
                            if (namesake != null && !revocations.contains(namesake.getHash())) {
                                throw new Refusal(
                                        Refusal.Code.ALREADY_EXISTS,
                                        "There is already a token '" + token.getName()
                                                + "'. Revoke it, or choose another name.");
                            }
                            if (tokens.all().size() >= MOST_TOKENS) {
                                throw new Refusal(
                                        Refusal.Code.CONDITION_NOT_MET,
                                        "There are already " + MOST_TOKENS + " tokens. Revoke some.");
                            }
                            endWithMaker(token);
                            tokens.put(
                                    PREFIX + token.getName(),
                                    StoredToken.newBuilder()
                                            .setToken(token)
                                            .setHash(Secrets.hash(secret))
                                            .build());
                        },
                        () -> IssuedToken.newBuilder()
                                .setToken(token)
                                .setSecret(secret)
                                .build());
    }

    /** Or a token that expires could make one that does not. */
    private void endWithMaker(ApiToken.Builder token) {
        StoredToken maker = tokens.find(PREFIX + token.getCreatedBy());
        String end = maker == null ? "" : maker.getToken().getExpiresAt();
        if (!end.isEmpty()
                && (token.getExpiresAt().isEmpty()
                        || Instant.parse(token.getExpiresAt()).isAfter(Instant.parse(end)))) {
            token.setExpiresAt(end);
        }
    }

    private static void check(ApiToken token) {
        if (!Paths.isName(token.getName())) {
            throw Refusal.invalid(
                    "name", token.getName(), "Use lower-case letters, digits and hyphens, starting with a letter.");
        }
        if (token.getRolesCount() == 0) {
            throw Refusal.invalid("roles", null, "Give it a role in a project.");
        }
        token.getRolesMap().forEach((project, role) -> {
            if (!project.equals(Paths.EVERY_PROJECT) && !Paths.isName(project)) {
                throw Refusal.invalid("roles", project, "Name a project, or write * for all.");
            }
            if (!EnumSet.range(AccessRole.VIEWER, AccessRole.ADMIN).contains(role)) {
                throw Refusal.invalid("roles", role, "Write VIEWER, EDITOR or ADMIN.");
            }
        });
    }

    private static String expiry(String text, Instant now) {
        try {
            if (text.isEmpty()) {
                return "";
            }
            Instant end = Instant.parse(text);
            if (end.isAfter(now)) {
                return end.toString();
            }
        } catch (DateTimeParseException _) {
            // Reported below, like a time that has passed.
        }
        throw Refusal.invalid("expires_at", text, "Write a time after " + now + ", in that form.");
    }

    private static void requireAdmin(ApiToken token) {
        token.getRolesMap()
                .keySet()
                .forEach(project -> Caller.current().require(AccessRole.ADMIN, Caller.pathOf(project)));
    }

    public CompletableFuture<List<ApiToken>> list() {
        return at.loop()
                .read(() -> tokens.all().stream()
                        .filter(stored -> !revocations.contains(stored.getHash()))
                        .map(StoredToken::getToken)
                        .filter(token -> token.getRolesMap().keySet().stream()
                                .allMatch(project -> Caller.current().has(AccessRole.ADMIN, Caller.pathOf(project))))
                        .toList());
    }

    public CompletableFuture<Empty> revoke(String path) {
        return at.loop()
                .change(
                        () -> {
                            requireAdmin(tokens.get(path).getToken());
                            revocations.add(tokens.get(path).getHash());
                            tokens.remove(path);
                        },
                        Empty::getDefaultInstance);
    }
}
