package dev.drover.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import dev.drover.control.ports.Driver;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The server's secret, and the weaker tokens that are derived from it. */
public final class Token {
    public static final String REMEDY =
            "The token is missing or wrong. Send 'authorization: Bearer TOKEN'; `drover env` prints the token.";

    public static final Duration TICKET_LIFE = Duration.ofMinutes(5);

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

    /** What a browser exchanges, once, for a session of the console. */
    public String ticket(Instant now) {
        return signed("ticket." + now.plus(TICKET_LIFE).toEpochMilli());
    }

    public boolean admitsTicket(String ticket, Instant now) {
        return isCurrent("ticket", ticket, now);
    }

    public String consoleSession(Instant end) {
        return signed("session." + end.toEpochMilli());
    }

    public boolean admitsConsoleSession(String session, Instant now) {
        return isCurrent("session", session, now);
    }

    /** A part of the console's paths that only those who have signed in know. */
    public String consoleKey() {
        return signed("console").substring("console.".length()).substring(0, 20);
    }

    private boolean isCurrent(String use, String text, Instant now) {
        String end = Iterables.get(Splitter.on('.').split(text), 1, "");
        return carries(SCHEME + text, signed(use + "." + end)) && Long.parseLong(end) > now.toEpochMilli();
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
