package dev.drover.control.ports;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The hashes of revoked tokens. They are kept outside the store, so that restoring a backup brings no token back. */
public interface Revocations {
    /** Any thread may ask. */
    boolean contains(String hash);

    void add(String hash);

    /** For a store that is never restored. */
    static Revocations inMemory() {
        Set<String> hashes = ConcurrentHashMap.newKeySet();
        return new Revocations() {
            @Override
            public boolean contains(String hash) {
                return hashes.contains(hash);
            }

            @Override
            public void add(String hash) {
                hashes.add(hash);
            }
        };
    }
}
