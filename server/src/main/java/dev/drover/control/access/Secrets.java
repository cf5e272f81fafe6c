package dev.drover.control.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Makes and hashes the secrets that callers present. */
public final class Secrets {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final String SCHEME = "Bearer ";
    private static final int BYTES = 32;

    private Secrets() {}

    public static String fresh() {
        byte[] secret = new byte[BYTES];
        RANDOM.nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }

    /** A fast hash will do, since nobody can search 256 random bits. */
    public static String hash(String secret) {
        return Hashing.sha256().hashString(secret, UTF_8).toString();
    }

    /** The token in an {@code authorization} header, or else empty text. */
    public static String presented(@Nullable String authorization) {
        return authorization != null && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? authorization.substring(SCHEME.length())
                : "";
    }

    public static String signed(String text, byte[] key) {
        return text + "." + Hashing.hmacSha256(key).hashString(text, UTF_8);
    }

    /** Takes no longer for a near miss. */
    public static boolean same(String one, String other) {
        return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
    }
}
