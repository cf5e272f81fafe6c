package dev.drover.cli;

import static java.util.stream.Collectors.joining;

import dev.drover.control.ports.Faults;
import dev.drover.control.ports.Revocations;
import dev.drover.store.PostgresDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A data directory's file of revoked tokens' hashes. Servers that share a database keep theirs alike through it. */
final class RevokedTokens implements Revocations {
    private final Path file;
    private final Faults faults;
    private final Set<String> hashes = ConcurrentHashMap.newKeySet();

    /** Those that the database is not known to have. */
    private final Set<String> unshared = ConcurrentHashMap.newKeySet();

    RevokedTokens(Path file, Faults faults) throws IOException {
        this.file = file;
        this.faults = faults;
        if (Files.notExists(file)) {
            PrivateFiles.write(file, "");
        }
        hashes.addAll(Files.readAllLines(file));
        unshared.addAll(hashes);
    }

    @Override
    public boolean contains(String hash) {
        return hashes.contains(hash);
    }

    @Override
    public void add(String hash) {
        unshared.add(hash);
        keep(Set.of(hash));
    }

    /** They hold at once, even if the file cannot be written. */
    private synchronized void keep(Set<String> more) {
        if (hashes.addAll(more)) {
            try {
                PrivateFiles.write(
                        file, hashes.stream().map(hash -> hash + "\n").collect(joining()));
            } catch (IOException e) {
                faults.record("Recording a revoked token", "", e);
            }
        }
    }

    void shareWith(PostgresDatabase database) {
        Set<String> own = Set.copyOf(unshared);
        database.addRevoked(own);
        unshared.removeAll(own);
        keep(database.revokedUnless(hashes.size()));
    }
}
