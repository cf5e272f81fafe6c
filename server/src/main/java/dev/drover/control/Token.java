package dev.drover.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The secret that every request must carry. */
public final class Token {
    private static final String SCHEME = "Bearer ";

    public static final String REMEDY =
            "The token is missing or wrong. Send 'authorization: Bearer TOKEN'; `drover env` prints the token.";

    private final byte[] secret;

    public Token(String secret) {
        this.secret = secret.getBytes(UTF_8);
    }

    public boolean admits(@Nullable String authorization) {
        return authorization != null
                && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                && MessageDigest.isEqual(
                        secret, authorization.substring(SCHEME.length()).getBytes(UTF_8));
    }
}
