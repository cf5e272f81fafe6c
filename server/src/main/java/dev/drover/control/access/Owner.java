package dev.drover.control.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Optional;

/** A server, and the hashes of the tokens that come with its data directory. */
public record Owner(String host, String tokenHash, String readTokenHash) {
    public static Owner of(String host, String token) {
        return new Owner(host, Secrets.hash(token), Secrets.hash(readToken(token)));
    }

    /** For balancers and scrapers, which should not be able to start programs. It has no role. */
    public static String readToken(String token) {
        return Secrets.signed("read", token.getBytes(UTF_8));
    }

    Optional<Caller> caller(String hash) {
        if (hash.equals(tokenHash)) {
            return Optional.of(new Caller("owner@" + host, hash, Caller.SERVER.roles()));
        }
        return hash.equals(readTokenHash) ? Optional.of(new Caller("read@" + host, hash, Map.of())) : Optional.empty();
    }
}
