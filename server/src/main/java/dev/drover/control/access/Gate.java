package dev.drover.control.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import dev.drover.control.ports.Driver;
import dev.drover.control.ports.Revocations;
import dev.drover.control.state.Change;
import dev.drover.control.state.Fleet;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.state.StoredToken;
import dev.drover.v1.ApiToken;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells who a token belongs to. Any thread may ask. */
public final class Gate {
    public static final String REMEDY =
            "The token is missing, wrong, expired or revoked. Send 'authorization: Bearer TOKEN'; `drover env` prints the server's own.";

    private static final String INSTANCE = "instance.";

    private final Map<String, ApiToken> tokensByHash = new ConcurrentHashMap<>();
    private final Supplier<List<Owner>> owners;
    private final Revocations revocations;
    private final InstantSource clock;
    private final byte[] key;

    /** @param owners of the servers that share the store */
    public Gate(Fleet fleet, Supplier<List<Owner>> owners, Revocations revocations, InstantSource clock) {
        this.revocations = revocations;
        this.owners = owners;
        this.clock = clock;
        key = fleet.signingKey(() -> ByteString.copyFromUtf8(Secrets.fresh())).toByteArray();
        fleet.tokens.all().forEach(this::admit);
    }

    private void admit(StoredToken stored) {
        tokensByHash.put(stored.getHash(), stored.getToken());
    }

    public void committed(List<Change<?>> changes) {
        for (Change<?> change : changes) {
            if (change.before() instanceof StoredToken revoked) {
                tokensByHash.remove(revoked.getHash());
            }
            if (change.after() instanceof StoredToken issued) {
                admit(issued);
            }
        }
    }

    /** An instance's token is a caller with no role. */
    public Caller caller(@Nullable String authorization) {
        return holder(Secrets.hash(Secrets.presented(authorization)))
                .or(() ->
                        instance(authorization).map(run -> new Caller(INSTANCE + Paths.name(run.path()), "", Map.of())))
                .orElseThrow(() -> new Refusal(Refusal.Code.UNAUTHENTICATED, REMEDY));
    }

    /** Empty once the token has expired or been revoked. */
    public Optional<Caller> holder(String hash) {
        if (revocations.contains(hash)) {
            return Optional.empty();
        }
        ApiToken token = tokensByHash.get(hash);
        if (token == null) {
            return owners.get().stream()
                    .flatMap(owner -> owner.caller(hash).stream())
                    .findFirst();
        }
        boolean current =
                token.getExpiresAt().isEmpty() || clock.instant().isBefore(Instant.parse(token.getExpiresAt()));
        return current ? Optional.of(new Caller(token.getName(), hash, token.getRolesMap())) : Optional.empty();
    }

    public String tokenFor(Driver.Run run) {
        String claims =
                String.join(" ", run.group(), run.path(), Long.toString(run.id()), Integer.toString(run.incarnation()));
        return Secrets.signed(
                INSTANCE + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8)), key);
    }

    /** The run whose token this is. */
    public Optional<Driver.Run> instance(@Nullable String authorization) {
        String token = Secrets.presented(authorization);
        List<String> parts = Splitter.on('.').splitToList(token);
        if (parts.size() != 3 || !Secrets.same(token, Secrets.signed(INSTANCE + parts.get(1), key))) {
            return Optional.empty();
        }
        List<String> claims =
                Splitter.on(' ').splitToList(new String(Base64.getUrlDecoder().decode(parts.get(1)), UTF_8));
        return Optional.of(new Driver.Run(
                claims.get(0), claims.get(1), Long.parseLong(claims.get(2)), Integer.parseInt(claims.get(3))));
    }
}
