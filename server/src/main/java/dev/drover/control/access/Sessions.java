package dev.drover.control.access;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Optional;

/** Browsers that have signed in. They are held in memory only, so that nothing stored can pass for one. */
public final class Sessions {
    private static final int MOST = 10_000;

    private final Cache<String, String> tickets = cache(Duration.ofMinutes(5));
    private final Cache<String, String> sessions = cache(Duration.ofHours(12));
    private final Gate gate;

    public Sessions(Gate gate) {
        this.gate = gate;
    }

    private static Cache<String, String> cache(Duration life) {
        return CacheBuilder.newBuilder()
                .expireAfterWrite(life)
                .maximumSize(MOST)
                .build();
    }

    /** What a browser exchanges, once, for a session. */
    public String ticket(Caller caller) {
        return issue(tickets, caller.tokenHash());
    }

    public Optional<String> redeem(String ticket) {
        return Optional.ofNullable(tickets.asMap().remove(Secrets.hash(ticket)))
                .map(tokenHash -> issue(sessions, tokenHash));
    }

    /** A part of the console's paths that only this session's browser knows. */
    public static String key(String session) {
        return Secrets.hash("path " + session).substring(0, 20);
    }

    /** A session lasts no longer than the token that it came from. */
    public Optional<Caller> caller(String session) {
        return Optional.ofNullable(sessions.getIfPresent(Secrets.hash(session))).flatMap(gate::holder);
    }

    private static String issue(Cache<String, String> issued, String tokenHash) {
        String secret = Secrets.fresh();
        issued.put(Secrets.hash(secret), tokenHash);
        return secret;
    }
}
