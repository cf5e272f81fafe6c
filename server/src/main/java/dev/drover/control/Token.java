package dev.drover.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.drover.control.ports.Driver;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The server's secret, and the weaker tokens that are derived from it. */
public final class Token {
    public static final String REMEDY =
            "The token is missing or wrong. Send 'authorization: Bearer TOKEN'; `drover env` prints the token.";

    private static final String SCHEME = "Bearer ";

    private final String secret;

    public Token(String secret) {
        this.secret = secret;
    }

    /** Whether this is the token that allows everything. */
    public boolean admits(@Nullable String authorization) {
        return carries(authorization, secret);
    }

    /** For balancers and scrapers, which should not be able to start programs. */
    public String forReading() {
        return signed("read");
    }

    public boolean admitsReading(@Nullable String authorization) {
        return admits(authorization) || carries(authorization, forReading());
    }

    public String forInstance(Driver.Run run) {
        String claims =
                String.join(" ", run.group(), run.path(), Long.toString(run.id()), Integer.toString(run.incarnation()));
        return signed("instance." + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8)));
    }

    /** The run whose token this is. */
    public Optional<Driver.Run> instance(@Nullable String authorization) {
        List<String> parts = Splitter.on('.').splitToList(requireNonNullElse(authorization, ""));
        if (parts.size() != 3 || !carries(authorization, signed("instance." + parts.get(1)))) {
            return Optional.empty();
        }
        List<String> claims =
                Splitter.on(' ').splitToList(new String(Base64.getUrlDecoder().decode(parts.get(1)), UTF_8));
        return Optional.of(new Driver.Run(
                claims.get(0), claims.get(1), Long.parseLong(claims.get(2)), Integer.parseInt(claims.get(3))));
    }

    private String signed(String text) {
        return text + "." + Hashing.hmacSha256(secret.getBytes(UTF_8)).hashString(text, UTF_8);
    }

    private static boolean carries(@Nullable String authorization, String token) {
        return authorization != null
                && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                && MessageDigest.isEqual(
                        token.getBytes(UTF_8),
                        authorization.substring(SCHEME.length()).getBytes(UTF_8));
    }
}
